#pragma once

#include <string>
#include <vector>

#include "project/project.h"

namespace wowlua::link {

struct LibraryFile {
  std::string path;
  std::string license_header;
};

// The text of LICENSES.txt: a section for each library that has a file in `files` (sorted), from
// its licence files or else a header comment. Those with neither are named in one W4306. Our own
// sections follow, for what is built in among the `loaded` files.
std::string write_licenses(const Project& project, const std::vector<LibraryFile>& files,
                           const std::vector<std::string>& loaded, Snapshot& snapshot,
                           Diagnostics& diagnostics);

}  // namespace wowlua::link
