#include <format>
#include <map>

#include "commands/handlers.h"
#include "output/game.h"
#include "support/path.h"
#include "workbench/leftovers.h"

namespace wowlua::commands {

using namespace output;

namespace {

// False if it is not ours.
bool uninstall(const std::string& folder, const std::string& dist, const WriteOptions& options,
               Workbench& bench, Session& session) {
  Written work;
  if (!remove_install(folder, dist, bench, options, work)) {
    Diagnostic stays = diagnose(E4331, std::format("{} stays, as wowlua did not write it", folder));
    stays.severity = Severity::Warning;  // the other folders are still removed
    session.report(stays);
    return false;
  }
  session.status("Removed", folder);
  if (disk::link_status(folder).kind != disk::Kind::Missing) {
    session.report(note(std::format("{} keeps the files that wowlua did not write", folder)));
  }
  session.report(work.notes);
  return true;
}

}  // namespace

bool run_uninstall(Workbench& bench, Session& session) {
  const Selection selection = select_builds(bench, session);
  if (!selection.workspace) return false;
  const std::vector<LiveBuild*> builds = selection.builds();
  const protocol::Request& request = session.request();
  const Workspace& workspace = *selection.workspace;
  const WriteOptions options = bench.destinations.write_options(request, workspace, builds);
  const std::string game = disk::real_path(find_game(request));
  std::vector<Install> recorded = read_installs(bench.shared.home, project_of(bench, request));
  std::erase_if(recorded, [&](const Install& each) { return !is_in_reach(each, request, game); });

  bool loads = true;
  std::map<std::string, std::string> folders;  // with the output folder that each may link to
  std::vector<std::string> names;
  for (LiveBuild* live : builds) {
    const Hashed<project::LoadedProject> loaded = load_or_report(*live, session);
    loads = loads && loaded;
    if (!loaded) continue;
    const std::string& name = names.emplace_back(loaded->project->name);
    const std::string dist = bench.destinations.dist(loaded->project->out);
    Diagnostics absent_clients;
    for (const AddonsFolder& addons : find_addon_folders(request, *loaded, absent_clients)) {
      folders.emplace(join_path(addons.path, name), dist);
    }
    // The project may have had other addons, or this one other flavors, when it was installed.
    for (const Install& each : recorded) {
      if (file_name(each.folder) == name || (selection.whole && is_leftover(each, workspace))) {
        folders.emplace(each.folder, dist);
      }
    }
  }
  bool refused = false;
  bool found = false;
  for (const auto& [folder, dist] : folders) {
    if (disk::link_status(folder).kind == disk::Kind::Missing) continue;
    found = true;
    std::erase(names, file_name(folder));
    refused = !uninstall(folder, dist, options, bench, session) || refused;
  }
  if (!found || builds.size() > 1) {
    for (const std::string& name : names) session.report(note(name + " is not installed"));
  }
  std::erase_if(recorded, [&](const Install& each) { return !folders.contains(each.folder); });
  change_installs(bench.shared.home, {}, recorded);
  return loads && !(refused && request.compiling.deny_warnings);
}

}  // namespace wowlua::commands
