#pragma once

#include "link/layout.h"
#include "link/toc.h"
#include "pipeline/units.h"

namespace wowlua {

// The AddOn folder, decided and checked.
struct Plan {
  Hashed<AddonLayout> layout;
  std::vector<Hashed<TocText>> tocs;  // of AddonLayout::tocs
  Blob licenses;
  std::vector<std::string> with_map;  // sorted; the Lua sources whose lines have moved
};

struct Planned {
  Hashed<Plan> plan;  // null after an error
  Diagnostics diagnostics;
};

// The third stage, for use inside a node: gathers every file's verdict and lays out the addon.
Planned make_plan(const Stage& stage, Sources& sources, Units& units);

}  // namespace wowlua
