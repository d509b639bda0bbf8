#include <fmt/core.h>

#include <filesystem>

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

}  // namespace

bool run_clean(Workbench& bench, Session& session) {
  const Hashed<LoadedProject> loaded = bench.load(session);
  if (!loaded) return false;
  const std::string dist = bench.dist(*loaded->project);
  const std::string ledgers = join_path(dist, kLedgers);
  std::vector<std::string> folders;
  if (disk::link_status(ledgers).kind == disk::Kind::Folder) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(ledgers)) {
      const std::string path = relative_path(entry.path().string(), ledgers);
      if (path.ends_with(kLedgerSuffix)) folders.push_back(path.substr(0, path.rfind('.')));
    }
  }
  const WriteOptions options =
      bench.write_options(session.request(), bench.build(session.request()));
  Written work;
  for (const std::string& folder : folders) {
    bench.in_dist(*loaded->project, folder).remove(options, work);
    remove_empty_folders(join_path(dist, parent_path(folder)), dist);
    remove_empty_folders(join_path(ledgers, parent_path(folder)), ledgers);
  }
  const std::string ignore = join_path(dist, ".gitignore");
  if (disk::list_folder(dist).size() == 1 && disk::read_file(ignore) == kDistIgnore) {
    disk::remove_file(ignore);
    disk::remove_if_empty(dist);
  }
  session.report(work.notes);
  if (!disk::list_folder(dist).empty()) {
    session.report(note(fmt::format("{} keeps the files that wowlua did not write", dist)));
  }
  session.status("Removed", fmt::format("{} files from {}", work.removed, loaded->project->out));
  return true;
}

bool run_uninstall(Workbench& bench, Session& session) {
  const protocol::Request& request = session.request();
  const Hashed<LoadedProject> loaded = bench.load(session);
  if (!loaded) return false;
  const WriteOptions options = bench.write_options(request, bench.build(request));
  Written work;
  Diagnostics absent_clients;
  bool found = false;
  bool refused = false;
  for (const std::string& addons : find_addon_folders(request, *loaded, absent_clients)) {
    const std::string folder = join_path(addons, loaded->project->name);
    if (disk::link_status(folder).kind == disk::Kind::Missing) continue;
    found = true;
    if (is_our_link(folder, bench.dist(*loaded->project))) {
      disk::remove_file(folder);
    } else if (!bench.destination(folder, join_path(folder, kInstallLedger))
                    .remove(options, work)) {
      refused = true;
      session.report(warning("E4331", fmt::format("{} stays, as wowlua did not write it", folder)));
      continue;
    }
    session.status("Removed", folder);
    if (disk::link_status(folder).kind != disk::Kind::Missing) {
      session.report(note(fmt::format("{} keeps the files that wowlua did not write", folder)));
    }
  }
  session.report(work.notes);
  if (!found) session.report(note(loaded->project->name + " is not installed"));
  return !(refused && request.deny_warnings);
}

}  // namespace wowlua
