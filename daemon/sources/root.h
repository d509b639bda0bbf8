#pragma once

#include <string>

#include "protocol.h"

namespace wowlua::sources {

// The nearest folder with a manifest, a TOC or a `.pkgmeta`, or the workspace that it is a member
// of. With none, it is the request's directory. Throws Failure.
class RootFinder {
 public:
  std::string find(const protocol::Request& request);

 private:
  bool is_project(const std::string& folder);

  std::string last_toc_;  // while it is there, its folder need not be listed
};

}  // namespace wowlua::sources
