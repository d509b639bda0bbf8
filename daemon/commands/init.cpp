#include "init/init.h"

#include <algorithm>

#include "commands/handlers.h"
#include "support/path.h"
#include "workbench/selection.h"

namespace wowlua::commands {
namespace {

// For a repository whose root is no addon: it has the lock, and `.pkgmeta` goes on naming the
// members.
constexpr std::string_view kWorkspaceManifest = R"({
  "workspace": {},
  "compat": {
    "pkgmeta": true,
    "packager-keywords": true
  }
}
)";

}  // namespace

bool run_init(Workbench& bench, Session& session) {
  const protocol::Request& request = session.request();
  const Hashed<Workspace> workspace = fetched_workspace(bench, session);
  if (!workspace) return false;
  const std::string manifest = manifest::kManifestFile;
  if (workspace->has_manifest) {
    throw Failure{diagnose(E4002, manifest + " already exists", {manifest},
                           "edit it, or delete it to start again")};
  }
  std::vector<std::pair<std::string, std::string>> files;
  std::string summary;
  bool has_root = false;
  for (const workspace::Member& member : workspace->members) {
    if (!member.base.empty() || !member.membership.inferred) continue;
    LiveBuild& live = bench.builds.get(member, {}, request);
    const init::InitResult result = init::init_project(
        live.view->inputs,
        {.folder_name = bench.builds.folder_name(member),
         .target = {.nolib = std::ranges::any_of(member.targets, &project::PublishTarget::nolib)},
         .membership = member.membership});
    report_from(live, with_excerpts(result.diagnostics, live.view->inputs), session);
    if (has_errors(result.diagnostics)) return false;
    summary += (summary.empty() ? "" : "\n") + result.summary;
    has_root = has_root || member.folder.empty();
    for (const auto& [path, text] : result.files) {
      if (member.folder.empty() || path != manifest::kLockFile)
        files.emplace_back(join_path(member.folder, path), text);
    }
  }
  if (!has_root) files.emplace_back(manifest, kWorkspaceManifest);
  if (request.writing.dry_run) {
    session.reply(protocol::Output{summary});
    return true;
  }
  for (const auto& [path, text] : files) {
    disk::write_file(join_path(bench.root(), path), text, request.umask);
    session.status("Created", path);
  }
  // The pins that were kept in wowlua's home now belong beside the manifest.
  if (!workspace->remotes.empty() &&
      !disk::read_file(join_path(bench.root(), manifest::kLockFile))) {
    bench.live_workspace.adopt_pins(workspace->remotes);
    bench.catch_up();
    bench.live_workspace.write_lock(*bench.live_workspace.read(manifest), request.umask);
    session.status("Created", manifest::kLockFile);
  }
  return true;
}

}  // namespace wowlua::commands
