#include "output/game.h"

#include <algorithm>
#include <format>

#include "disk/disk.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

constexpr const char* kHelp =
    "give the folder that holds `_retail_` or `_classic_` with --wow, or set WOWLUA_WOW_PATH";

bool is_folder(const std::string& path) { return disk::status(path).kind == disk::Kind::Folder; }

// The game ignores letter case, so a second spelling beside `Addons` would hide one of the two.
std::optional<std::string> spelling(const std::vector<DirEntry>& entries, std::string_view name) {
  std::optional<std::string> found;
  for (const DirEntry& entry : entries) {
    if (entry.folder && equal_ignoring_case(entry.name, name) && found != name) found = entry.name;
  }
  return found;
}

std::string child(const std::string& folder, const std::string& name) {
  if (std::string exact = join_path(folder, name); is_folder(exact)) return exact;
  return join_path(folder, spelling(disk::list_folder(folder), name).value_or(name));
}

std::string_view without_underscores(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  return name.substr(0, name.find_last_not_of('_') + 1);
}

bool is_client(std::string_view folder, std::string_view name) {
  return equal_ignoring_case(without_underscores(folder), without_underscores(name));
}

}  // namespace

std::string find_game(const protocol::Request& request) {
  if (!request.wow.empty()) {
    std::string game = disk::absolute(request.wow, request.directory);
    if (is_folder(game)) return game;
    throw Failure{
        error("E4342", std::format("the game folder {} does not exist", game), {}, kHelp)};
  }
  for (const std::string& game : usual_game_folders(request.user_home)) {
    if (is_folder(game)) return game;
  }
  throw Failure{error("E4342", "cannot find World of Warcraft", {}, kHelp)};
}

std::vector<std::string> find_addon_folders(const protocol::Request& request,
                                            const LoadedProject& loaded, Diagnostics& notes) {
  const std::string game = find_game(request);
  const std::vector<DirEntry> clients = disk::list_folder(game);
  std::vector<std::string> folders;
  std::vector<std::string> without_client;
  std::vector<std::string> unmatched = request.clients;
  for (size_t i = 0; i < loaded.client_folders.size(); ++i) {
    bool found = false;
    for (const std::string& name : loaded.client_folders[i]) {
      const auto names_it = [&](const std::string& wanted) { return is_client(name, wanted); };
      if (!request.clients.empty() && std::ranges::none_of(request.clients, names_it)) {
        continue;
      }
      const std::optional<std::string> client = spelling(clients, name);
      if (!client) continue;
      found = true;
      std::erase_if(unmatched, names_it);
      // Players link several clients to one AddOns folder.
      std::string addons =
          disk::real_path(child(child(join_path(game, *client), "Interface"), "AddOns"));
      if (std::ranges::count(folders, addons) == 0) folders.push_back(std::move(addons));
    }
    if (!found) without_client.emplace_back(flavor_name(loaded.project->flavors[i].id));
  }
  if (!unmatched.empty()) {
    notes.push_back(note(std::format("{} has no client `{}` for this addon's flavors", game,
                                     join(unmatched, "`, `"))));
  } else if (request.clients.empty() && !without_client.empty()) {
    notes.push_back(note(std::format("{} has no client for {}", game, join(without_client, ", "))));
    if (folders.empty()) notes.back().help = kHelp;
  }
  return folders;
}

}  // namespace wowlua
