#pragma once

#include "output/installs.h"
#include "workbench/selection.h"

// What a project has put into the game, and how it is taken out again.
namespace wowlua::workbench {

// What the record of installs calls this project.
std::string project_of(const Workbench& bench, const protocol::Request& request);

// Whether the install is in a game client that the request is about, by `--wow`, `--client` and
// `--flavor`. `game` is a real path.
bool is_in_reach(const Install& install, const protocol::Request& request, const std::string& game);
// Whether the project no longer has that addon, or no longer has it for that client.
bool is_leftover(const Install& install, const Workspace& workspace);

// Whether `path` is a link that `dev --link` made for this project.
bool is_our_link(const std::string& path, const std::string& dist);
// Deletes our link, or what we wrote in the folder. False if it is not ours.
bool remove_install(const std::string& folder, const std::string& dist, Workbench& bench,
                    const WriteOptions& options, Written& result);

}  // namespace wowlua::workbench
