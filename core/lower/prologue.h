#pragma once

#include <cstdint>

#include "support/diagnostic.h"
#include "support/source_map.h"

namespace wowlua::lower {

// The declarations that lowering puts ahead of a file's code, on the same line. Counts from 0.
struct Prologue {
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t length = 0;

  // These take it off the columns that were counted in the lowered text.
  void discount(Place& place) const;
  Mappings discounted(const Mappings& mappings) const;
};

}  // namespace wowlua::lower
