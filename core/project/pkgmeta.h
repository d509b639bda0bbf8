#pragma once

#include <string>
#include <utility>
#include <vector>

#include "support/snapshot.h"

namespace wowlua {

// What the BigWigs packager's file says of the addon's own files.
struct Pkgmeta {
  std::string package_as;
  std::vector<std::string> ignore;  // as globs; one that matches a folder covers its files
  std::vector<std::string> plain_copy;
  std::vector<std::pair<std::string, std::string>> move_folders;  // both start with an addon's name
};

// Reads `.pkgmeta`, or else `pkgmeta.yaml`; empty if there is neither.
Pkgmeta read_pkgmeta(Snapshot& snapshot);

}  // namespace wowlua
