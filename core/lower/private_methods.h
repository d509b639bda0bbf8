#pragma once

#include "lower/analysis.h"

namespace wowlua::lowering {

// One file's share in deciding which methods `rename-private` may rename.
MethodUse find_method_use(const Analysis& analysis);

}  // namespace wowlua::lowering
