#pragma once

#include "commands/workbench.h"

namespace wowlua {

// Shows the daemon, the cache, how changes in the request's directory are found, and the game.
void run_doctor(const Shared& shared, Session& session);

}  // namespace wowlua
