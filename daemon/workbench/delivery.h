#pragma once

#include "workbench/selection.h"

namespace wowlua::workbench {

// Whether builds go into the game as well.
enum class Installing : uint8_t {
  No,
  Once,  // it fails if there is no game client to install to, or one cannot be written
  // For an author at work, who still wants to hear of mistakes: a game client that is missing, or
  // whose folder holds the sources, is passed over.
  Continually,
};

struct Delivered {
  Installing installing = Installing::No;
  Written work;
  std::vector<std::string> folders;    // each cell's own, absolute
  std::vector<std::string> installed;  // in the game
  std::set<std::string> renewed;       // those of them that have changed
  Diagnostics standing;                // notes that the next build would repeat
};

// Puts successful builds everywhere that the request wants them: their folders, their maps' and,
// when installing, the game's, from which it also takes what the project no longer builds.
// Every place is checked before the first is written.
void deliver(Workbench& bench, Session& session, const Selection& selection, Delivered& result);

}  // namespace wowlua::workbench
