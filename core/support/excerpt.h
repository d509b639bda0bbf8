#pragma once

#include "support/diagnostic.h"
#include "support/snapshot.h"

namespace wowlua {

// The line that a diagnostic points at, or of a long line the part around its column.
struct Excerpt {
  std::string text;
  uint32_t column = 0;  // where it starts; 0 if there is none
};

struct Findings {
  Diagnostics diagnostics;
  std::vector<Excerpt> excerpts;  // one for each
};

Findings with_excerpts(Diagnostics diagnostics, Snapshot& snapshot);

}  // namespace wowlua
