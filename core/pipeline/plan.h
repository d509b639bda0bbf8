#pragma once

#include "link/layout.h"
#include "link/map_file.h"
#include "link/toc.h"
#include "pipeline/units.h"

namespace wowlua::pipeline {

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

// Gathers every file's verdict and lays out the addon. It reads no file's text, so an ordinary edit
// does not run it again. For use inside a node.
Planned make_plan(const Stage& stage, Ordering& ordering, Units& units);

}  // namespace wowlua::pipeline
