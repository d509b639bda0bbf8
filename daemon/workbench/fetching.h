#pragma once

#include "workbench/workbench.h"

// The first step of a command: reading which addons the project has, and fetching their libraries.
namespace wowlua::workbench {

// Each reports to `session`, and gives null after an error. The first fetches what is missing.
Hashed<Workspace> fetched_workspace(Workbench& bench, Session& session);
Hashed<Workspace> unfetched_workspace(Workbench& bench, Session& session);
// Reports what fails, or may not be done. The workspace is then to be read again.
bool fetch_libraries(const std::vector<Fetch>& libraries, Workbench& bench, Session& session);

}  // namespace wowlua::workbench
