#pragma once

#include <string>

#include "lower/analysis.h"

namespace wowlua::lowering {

// The Lua for an analysis that found no error. Adds to `analysis.lowered` the prologue, and the
// slices of the runtime that the text needs.
std::string emit(Analysis& analysis);

}  // namespace wowlua::lowering
