#pragma once

#include "link/layout.h"
#include "link/map_file.h"
#include "link/toc.h"
#include "pipeline/units.h"

namespace wowlua {

// The AddOn folder, decided and checked.
struct Plan {
  Hashed<AddonLayout> layout;
  std::vector<Hashed<TocText>> tocs;  // of AddonLayout::tocs
  Blob licenses;
  Blob bindings;
  std::map<std::string, std::string> maps;  // the file that each map is of
  BuildRecord record;
};

struct Planned {
  Hashed<Plan> plan;  // null after an error
  Diagnostics diagnostics;
};

// The fourth stage, for use inside a node: gathers every file's verdict and lays out the addon.
Planned make_plan(const Stage& stage, Ordering& ordering, Units& units);

}  // namespace wowlua
