#include "workbench/destinations.h"

#include <algorithm>
#include <format>
#include <set>

#include "support/path.h"

namespace wowlua::workbench {

Destination& Destinations::destination(const std::string& folder, const std::string& ledger) {
  return destinations_.try_emplace(folder + '\n' + ledger, folder, ledger, watcher_).first->second;
}

Destination& Destinations::with_ledger_inside(const std::string& folder) {
  return destination(folder, join_path(folder, kInstallLedger));
}

std::string Destinations::dist(const std::string& out) const {
  return join_path(trees_.root(), out);
}

std::string Destinations::ledger_in_dist(const std::string& out, const std::string& path) const {
  return std::format("{}/{}/{}{}", dist(out), kLedgers, path, kLedgerSuffix);
}

Destination& Destinations::in_dist(const std::string& out, const std::string& path) {
  return destination(join_path(dist(out), path), ledger_in_dist(out, path));
}

WriteOptions Destinations::write_options(const protocol::Request& request,
                                         const Workspace& workspace,
                                         const std::vector<LiveBuild*>& builds,
                                         const LiveBuild* own) {
  const auto holds_sources = [this, &workspace, builds](const std::string& real_path) {
    const auto holds_member = [&](const Member& member) {
      return is_within(trees_.absolute(member.base, member.folder), real_path);
    };
    const auto holds_inputs = [&](const LiveBuild* live) {
      const sources::AddonFiles& files = live->view->files;
      return files.lies_in(real_path, live->build.input_paths()) ||
             files.lies_in(real_path, live->build.load()->unbuilt);
    };
    return std::ranges::any_of(workspace.members, holds_member) ||
           std::ranges::any_of(builds, holds_inputs);
  };
  const auto source_folders = [this, &workspace, builds] {
    std::set<std::string> folders;
    for (const Member& member : workspace.members) {
      folders.insert(trees_.absolute(member.base, member.folder));
    }
    for (const LiveBuild* live : builds) {
      const Hashed<LoadedProject> loaded = live->build.load();
      std::set<std::string_view> seen;
      for (const auto* paths : {&live->build.input_paths(), &loaded->unbuilt}) {
        for (const std::string& path : *paths) {
          if (!seen.insert(parent_path(path)).second) continue;
          folders.emplace(parent_path(live->view->files.absolute(path)));
        }
      }
    }
    return folders;
  };
  return {{holds_sources, source_folders, request.writing.force},
          [own](const std::string& path) { return own->view->files.absolute(path); },
          backups_,
          request.umask,
          for_each_};
}

}  // namespace wowlua::workbench
