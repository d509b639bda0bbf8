#pragma once

#include "workbench/workbench.h"

// The function of each row in command_table.h that the daemon runs. Each reports to the session and
// says whether it succeeded, or throws Failure.
namespace wowlua::commands {

using namespace workbench;

#define SERVICE_COMMAND(function, ...) bool function(Shared& shared, Session& session);
#define PROJECT_COMMAND(function, ...) bool function(Workbench& bench, Session& session);
#include "command_table.h"

}  // namespace wowlua::commands
