#pragma once

#include <string>

#include "protocol.h"

namespace wowlua {

// The nearest folder with a manifest, a TOC or a `.pkgmeta`, or the workspace that it is a member
// of. With none, it is the request's directory. Throws Failure.
std::string find_root(const protocol::Request& request);

}  // namespace wowlua
