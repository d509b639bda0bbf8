#pragma once

#include "project/project.h"

// What `init` finds out about the files that an addon reaches.
namespace wowlua {

bool reaches_any(Snapshot& snapshot, const Project& project, const std::vector<std::string>& globs);
// What was inferred, and what is left out.
std::string summarize(Snapshot& snapshot, const Project& project);
// An absent file does not stop init: it may be a library that has not been fetched yet.
void check_entries(Snapshot& snapshot, const LoadedProject& loaded, const Project& project,
                   Diagnostics& diagnostics);

}  // namespace wowlua
