#include <format>

#include "commands/handlers.h"
#include "output/litter.h"
#include "support/path.h"
#include "workbench/selection.h"

namespace wowlua::commands {

using namespace output;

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
  const std::string dist = bench.destinations.dist(out);
  const std::string ledgers = join_path(dist, kLedgers);
  Written work;
  for (const std::string& folder : ledgered_folders(dist)) {
    if (!addon.empty() && file_name(folder) != addon) continue;
    bench.destinations.in_dist(out, folder).remove(options, work);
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

}  // namespace

bool run_clean(Workbench& bench, Session& session) {
  const protocol::Request& request = session.request();
  const Hashed<Workspace> workspace = unfetched_workspace(bench, session);
  if (!workspace) return false;
  const workspace::Member& member = *select_members(*workspace, bench.root(), request)[0];
  LiveBuild& live = bench.builds.get(member, {}, request);
  if (workspace->missing.empty() && !load_or_report(live, session)) return false;
  const WriteOptions options = bench.destinations.write_options(request, *workspace, {&live});
  for (const std::string& out : output_folders(*workspace, bench, request)) {
    clean(out, request.choice.package.empty() ? "" : member.name, options, bench, session);
  }
  return true;
}

}  // namespace wowlua::commands
