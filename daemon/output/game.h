#pragma once

#include <set>
#include <string>
#include <vector>

#include "project/project.h"
#include "protocol.h"

namespace wowlua::output {

// The folder that holds the clients. Throws Failure if there is none.
std::string find_game(const protocol::Request& request);

// Where one of the game's clients looks for addons.
struct AddonsFolder {
  std::string path;  // `<game>/<client>/Interface/AddOns`, resolved; it need not exist yet
  std::string client;
  FlavorSet flavors = 0;  // several, if players have linked clients to one folder
};

// One for each installed client of the project's flavors that the request wants. Notes say which
// flavors have none. Throws Failure if there is no game.
std::vector<AddonsFolder> find_addon_folders(const protocol::Request& request,
                                             const project::LoadedProject& loaded,
                                             Diagnostics& notes);
// Whether `--client` admits the client in the folder of this name.
bool wants_client(const protocol::Request& request, std::string_view client);

// Those of the TOC files `theirs` that a client of one of `flavors` would read instead of one of
// `ours`, were they all in the AddOn folder `name`.
std::set<std::string> outranking_tocs(std::string_view name, FlavorSet flavors,
                                      const std::vector<std::string>& ours,
                                      const std::vector<std::string>& theirs);

// Where the game is on this system when nobody says.
std::vector<std::string> usual_game_folders(const std::string& user_home);

}  // namespace wowlua::output
