#pragma once

#include <string>
#include <vector>

#include "project/project.h"

namespace wowlua::init {

struct InitResult {
  // The path and text of each file to create: lock, TOC data, and last the manifest. None of them
  // exists. Empty after an error.
  std::vector<std::pair<std::string, std::string>> files;
  std::string summary;  // what was inferred, and what is left out
  Diagnostics diagnostics;
};

// Writes down what load_project() infers from the folder's TOC files, so that it loads the same
// Project afterwards. `request.target` says whether it has a `nolib` package.
InitResult init_project(manifest::SourceTree& tree, const project::ProjectRequest& request);

}  // namespace wowlua::init
