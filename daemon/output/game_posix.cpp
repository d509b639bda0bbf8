#include "output/game.h"
#include "support/path.h"

namespace wowlua::output {

std::vector<std::string> usual_game_folders(const std::string& user_home) {
  std::vector<std::string> folders = {"/Applications/World of Warcraft"};
  for (const char* prefix : {"Games/battlenet", "Games/battle-net", ".wine"}) {
    folders.push_back(join_path(user_home, prefix) +
                      "/drive_c/Program Files (x86)/World of Warcraft");
  }
  // Under WSL.
  folders.emplace_back("/mnt/c/Program Files (x86)/World of Warcraft");
  folders.emplace_back("/mnt/c/Program Files/World of Warcraft");
  return folders;
}

}  // namespace wowlua::output
