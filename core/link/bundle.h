#pragma once

#include <string>
#include <vector>

#include "link/map_file.h"

namespace wowlua::link {

// One of the files that a bundle joins.
struct BundleMember {
  std::string id;  // names it in error messages
  MappedText text;
  const std::vector<std::string>* generated_names = nullptr;  // its globals that start with `__wl`
};

// What goes around the members' texts, which are not copied: member `i` stands at `cuts[i]`.
struct BundleFrame {
  std::string text;
  std::vector<size_t> cuts;
  size_t build_id_at = 0;
};

// Wraps each member in a function that gets the addon's `...`, and whose error, as in a file of its
// own, stops nothing else. Sets the line and column of each member's text.
BundleFrame frame_bundle(std::vector<BundleMember>& members);

}  // namespace wowlua::link
