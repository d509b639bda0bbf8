#pragma once

#include "commands/commands.h"
#include "commands/selection.h"

namespace wowlua {

struct Delivered {
  Written work;
  std::vector<std::string> folders;    // each cell's own, absolute
  std::vector<std::string> installed;  // in the game
  std::set<std::string> renewed;       // those of them that have changed
  Diagnostics standing;                // notes that the next build would repeat
};

// Puts successful builds everywhere that the request wants them: their folders, their maps' and,
// for `install` and `dev`, the game's, from which it also takes what the project no longer builds.
// Every place is checked before the first is written.
void deliver(Workbench& bench, const protocol::Request& request, const Selection& selection,
             WatchState& state, Delivered& result);

}  // namespace wowlua
