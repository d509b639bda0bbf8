#pragma once

#include <string>
#include <vector>

#include "support/remote.h"
#include "support/snapshot.h"

namespace wowlua::packager {

// What `.pkgmeta` says. It is the file of the BigWigs packager, which most existing addons are
// released with, so it is read as that script reads it and not as YAML.
struct Pkgmeta {
  struct External {
    std::string folder;
    Remote remote;
    bool mercurial = false;
    uint32_t line = 0;
  };
  struct Move {
    std::string from;  // both start with an addon's name
    std::string to;
    uint32_t line = 0;
  };

  std::string file;  // empty if there is none
  std::string package_as;
  std::vector<std::string> ignore;  // as globs; one that matches a folder covers its files
  std::vector<std::string> plain_copy;
  std::vector<External> externals;
  std::vector<Move> move_folders;
  bool nolib = false;
  std::vector<std::string> unused_keys;
};

// Reads the `.pkgmeta` of a folder, or else its `pkgmeta.yaml`.
Pkgmeta read_pkgmeta(Snapshot& snapshot, const std::string& folder = "");

}  // namespace wowlua::packager
