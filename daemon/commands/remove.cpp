#include <format>

#include "commands/commands.h"
#include "commands/delivery.h"
#include "output/game.h"
#include "support/path.h"

namespace wowlua {
namespace {

void remove_empty_folders(const std::string& from, const std::string& up_to) {
  for (std::string folder = from; is_within(folder, up_to);
       folder = std::string(parent_path(folder))) {
    disk::remove_if_empty(folder);
  }
}

// With the name of an `addon`, only its folders and maps.
void clean(const std::string& out, const std::string& addon, const WriteOptions& options,
           Workbench& bench, Session& session) {
  const std::string dist = bench.dist(out);
  const std::string ledgers = join_path(dist, kLedgers);
  std::vector<std::string> folders;
  if (disk::link_status(ledgers).kind == disk::Kind::Folder) {
    disk::walk(ledgers, [&](std::string_view entry, disk::Kind) {
      const std::string path = relative_path(entry, ledgers);
      if (path.ends_with(kLedgerSuffix)) folders.push_back(path.substr(0, path.rfind('.')));
    });
  }
  Written work;
  for (const std::string& folder : folders) {
    if (!addon.empty() && file_name(folder) != addon) continue;
    bench.in_dist(out, folder).remove(options, work);
    remove_empty_folders(join_path(dist, parent_path(folder)), dist);
    remove_empty_folders(join_path(ledgers, parent_path(folder)), ledgers);
  }
  const std::string ignore = join_path(dist, ".gitignore");
  if (disk::list_folder(dist).size() == 1 && disk::read_file(ignore) == kDistIgnore) {
    disk::remove_file(ignore);
    disk::remove_if_empty(dist);
  }
  session.report(work.notes);
  if (addon.empty() && !disk::list_folder(dist).empty()) {
    session.report(note(std::format("{} keeps the files that wowlua did not write", dist)));
  }
  session.status("Removed", std::format("{} files from {}", work.removed, out));
}

bool uninstall(LiveBuild& live, const WriteOptions& options, Workbench& bench, Session& session) {
  const protocol::Request& request = session.request();
  const Hashed<LoadedProject> loaded = load_or_report(live, session);
  if (!loaded) return false;
  Written work;
  Diagnostics absent_clients;
  bool found = false;
  bool refused = false;
  for (const std::string& addons : find_addon_folders(request, *loaded, absent_clients)) {
    const std::string folder = join_path(addons, loaded->project->name);
    if (disk::link_status(folder).kind == disk::Kind::Missing) continue;
    found = true;
    if (is_our_link(folder, bench.dist(loaded->project->out))) {
      disk::remove_file(folder);
    } else if (!bench.destination(folder, join_path(folder, kInstallLedger))
                    .remove(options, work)) {
      refused = true;
      session.report(warning("E4331", std::format("{} stays, as wowlua did not write it", folder)));
      continue;
    }
    session.status("Removed", folder);
    if (disk::link_status(folder).kind != disk::Kind::Missing) {
      session.report(note(std::format("{} keeps the files that wowlua did not write", folder)));
    }
  }
  session.report(work.notes);
  if (!found) session.report(note(loaded->project->name + " is not installed"));
  return !(refused && request.deny_warnings);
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
  const WriteOptions options =
      bench.write_options(session.request(), *selection.workspace, builds, nullptr);
  bool done = true;
  for (LiveBuild* live : builds) done = uninstall(*live, options, bench, session) && done;
  return done;
}

}  // namespace wowlua
