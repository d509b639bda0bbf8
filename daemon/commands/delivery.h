#pragma once

#include "commands/workbench.h"

namespace wowlua {

struct Delivered {
  Written work;
  std::string folder;                  // the build's own, absolute
  std::vector<std::string> installed;  // in the game
  Diagnostics standing;                // notes that the next build would repeat
};

// Puts a successful build everywhere that the request wants it: its folder, its maps' and, for
// `install` and `dev`, the game's. Every place is checked before the first is written.
void deliver(Workbench& bench, const protocol::Request& request, Build& build, Delivered& result);

// Whether `path` is a link that `dev --link` made for this project.
bool is_our_link(const std::string& path, const std::string& dist);

}  // namespace wowlua
