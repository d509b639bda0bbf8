#pragma once

#include <string>
#include <vector>

#include "project/project.h"
#include "protocol.h"

namespace wowlua {

// The folder that holds the clients. Throws Failure if there is none.
std::string find_game(const protocol::Request& request);

// `<game>/<client>/Interface/AddOns` for each installed client of the project's flavors that the
// request wants. They need not exist yet. Notes say which flavors have none. Throws Failure if
// there is no game.
std::vector<std::string> find_addon_folders(const protocol::Request& request,
                                            const LoadedProject& loaded, Diagnostics& notes);

// Where the game is on this system when nobody says.
std::vector<std::string> usual_game_folders(const std::string& user_home);

}  // namespace wowlua
