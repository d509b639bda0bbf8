#include "output/game.h"

#include <algorithm>
#include <format>
#include <iterator>

#include "disk/disk.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::output {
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
  if (!request.game.wow.empty()) {
    std::string game = disk::absolute(request.game.wow, request.directory);
    if (is_folder(game)) return game;
    throw Failure{
        diagnose(E4342, std::format("the game folder {} does not exist", game), {}, kHelp)};
  }
  for (const std::string& game : usual_game_folders(request.user_home)) {
    if (is_folder(game)) return game;
  }
  throw Failure{diagnose(E4342, "cannot find World of Warcraft", {}, kHelp)};
}

bool wants_client(const protocol::Request& request, std::string_view client) {
  return request.game.clients.empty() ||
         std::ranges::any_of(request.game.clients,
                             [&](const std::string& wanted) { return is_client(client, wanted); });
}

std::vector<AddonsFolder> find_addon_folders(const protocol::Request& request,
                                             const project::LoadedProject& loaded,
                                             Diagnostics& notes) {
  const std::string game = find_game(request);
  const std::vector<DirEntry> clients = disk::list_folder(game);
  std::vector<AddonsFolder> folders;
  std::vector<std::string> without_client;
  std::vector<std::string> unmatched = request.game.clients;
  for (size_t i = 0; i < loaded.client_folders.size(); ++i) {
    bool found = false;
    for (const std::string& name : loaded.client_folders[i]) {
      if (!wants_client(request, name)) continue;
      const std::optional<std::string> client = spelling(clients, name);
      if (!client) continue;
      found = true;
      std::erase_if(unmatched, [&](const std::string& wanted) { return is_client(name, wanted); });
      // Players link several clients to one AddOns folder.
      std::string addons =
          disk::real_path(child(child(join_path(game, *client), "Interface"), "AddOns"));
      auto folder = std::ranges::find(folders, addons, &AddonsFolder::path);
      if (folder == folders.end()) folder = folders.insert(folder, {std::move(addons), *client});
      folder->flavors |= flavor_bit(loaded.project->flavors[i].id);
    }
    if (!found) without_client.emplace_back(flavor_name(loaded.project->flavors[i].id));
  }
  if (!unmatched.empty()) {
    notes.push_back(note(std::format("{} has no client `{}` for this addon's flavors", game,
                                     join(unmatched, "`, `"))));
  } else if (request.game.clients.empty() && !without_client.empty()) {
    notes.push_back(note(std::format("{} has no client for {}", game, join(without_client, ", "))));
    if (folders.empty()) notes.back().help = kHelp;
  }
  return folders;
}

std::set<std::string> outranking_tocs(std::string_view name, FlavorSet flavors,
                                      const std::vector<std::string>& ours,
                                      const std::vector<std::string>& theirs) {
  std::set<std::string> outranking;
  for (size_t id = 0; id < flavor_table().size(); ++id) {
    if ((flavors & flavor_bit(id)) == 0) continue;
    const Flavor& flavor = flavor_table()[id];
    const std::string with_dash = std::format("-{}", flavor.suffix.substr(1));
    std::vector<std::string_view> suffixes{flavor.suffix, with_dash};
    suffixes.insert(suffixes.end(), flavor.toc_suffixes);
    suffixes.emplace_back();
    std::vector<std::string> earlier;
    for (const std::string_view suffix : suffixes) {
      const std::string wanted = std::format("{}{}.toc", name, suffix);
      const auto is_it = [&](const std::string& toc) { return equal_ignoring_case(toc, wanted); };
      std::ranges::copy_if(theirs, std::back_inserter(earlier), is_it);
      if (std::ranges::none_of(ours, is_it)) continue;
      outranking.insert_range(earlier);
      break;
    }
  }
  return outranking;
}

}  // namespace wowlua::output
