#include <algorithm>
#include <format>
#include <map>

#include "commands/commands.h"
#include "commands/leftovers.h"
#include "output/game.h"
#include "output/litter.h"
#include "support/path.h"

namespace wowlua {
namespace {

void remove_empty_folders(const std::string& from, const std::string& up_to) {
  for (std::string folder = from; is_within(folder, up_to);
       folder = std::string(parent_path(folder))) {
    remove_if_only_litter(WriterDisk::system(), folder);
  }
}

// With the name of an `addon`, only its folders and maps.
void clean(const std::string& out, const std::string& addon, const WriteOptions& options,
           Workbench& bench, Session& session) {
  const std::string dist = bench.dist(out);
  const std::string ledgers = join_path(dist, kLedgers);
  Written work;
  for (const std::string& folder : ledgered_folders(dist)) {
    if (!addon.empty() && file_name(folder) != addon) continue;
    bench.in_dist(out, folder).remove(options, work);
    remove_empty_folders(join_path(dist, parent_path(folder)), dist);
    remove_empty_folders(join_path(ledgers, parent_path(folder)), ledgers);
  }
  remove_if_unused(dist);
  session.report(work.notes);
  if (addon.empty() && !disk::list_folder(dist).empty()) {
    session.report(note(std::format("{} keeps the files that wowlua did not write", dist)));
  }
  session.status("Removed", std::format("{} files from {}", work.removed, out));
}

// False if it is not ours.
bool uninstall(const std::string& folder, const std::string& dist, const WriteOptions& options,
               Workbench& bench, Session& session) {
  Written work;
  if (!remove_install(folder, dist, bench, options, work)) {
    session.report(warning("E4331", std::format("{} stays, as wowlua did not write it", folder)));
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

bool run_clean(Workbench& bench, Session& session) {
  const protocol::Request& request = session.request();
  const Hashed<Workspace> workspace = bench.unfetched_workspace(session);
  if (!workspace) return false;
  const Member& member = *select_members(*workspace, bench.root(), request)[0];
  LiveBuild& live = bench.build(member, {}, request);
  if (workspace->missing.empty() && !load_or_report(live, session)) return false;
  const WriteOptions options = bench.write_options(request, *workspace, {&live}, nullptr);
  for (const std::string& out : output_folders(*workspace, bench, request)) {
    clean(out, request.package.empty() ? "" : member.name, options, bench, session);
  }
  return true;
}

bool run_uninstall(Workbench& bench, Session& session) {
  const Selection selection = select_builds(bench, session);
  if (!selection.workspace) return false;
  const std::vector<LiveBuild*> builds = selection.builds();
  const protocol::Request& request = session.request();
  const Workspace& workspace = *selection.workspace;
  const WriteOptions options = bench.write_options(request, workspace, builds, nullptr);
  const std::string game = disk::real_path(find_game(request));
  std::vector<Install> recorded = read_installs(bench.shared().home, project_of(bench, request));
  std::erase_if(recorded, [&](const Install& each) { return !is_in_reach(each, request, game); });

  bool loads = true;
  std::map<std::string, std::string> folders;  // with the output folder that each may link to
  std::vector<std::string> names;
  for (LiveBuild* live : builds) {
    const Hashed<LoadedProject> loaded = load_or_report(*live, session);
    loads = loads && loaded;
    if (!loaded) continue;
    const std::string& name = names.emplace_back(loaded->project->name);
    const std::string dist = bench.dist(loaded->project->out);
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
  change_installs(bench.shared().home, {}, recorded);
  return loads && !(refused && request.deny_warnings);
}

}  // namespace wowlua
