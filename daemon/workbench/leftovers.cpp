#include "workbench/leftovers.h"

#include <algorithm>

#include "output/game.h"
#include "support/path.h"

namespace wowlua::workbench {

std::string project_of(const Workbench& bench, const protocol::Request& request) {
  return join_path(bench.root(), manifest_name(request));
}

bool is_in_reach(const Install& install, const protocol::Request& request,
                 const std::string& game) {
  const auto is_its_flavor = [&](const std::string& name) {
    const std::optional<FlavorId> flavor = find_flavor(name);
    return flavor && (install.flavors & flavor_bit(*flavor)) != 0;
  };
  return install.game == game && wants_client(request, install.client) &&
         (request.choice.flavors.empty() ||
          std::ranges::any_of(request.choice.flavors, is_its_flavor));
}

bool is_leftover(const Install& install, const Workspace& workspace) {
  // A member that cannot be read has no name to compare, so it may be the one that was installed.
  return std::ranges::none_of(workspace.members, [&](const Member& member) {
    return member.is_addon &&
           (member.is_unreadable() ||
            (member.name == file_name(install.folder) && (member.flavors & install.flavors) != 0));
  });
}

bool is_our_link(const std::string& path, const std::string& dist) {
  return disk::link_status(path).kind == disk::Kind::Link && is_within(disk::read_link(path), dist);
}

bool remove_install(const std::string& folder, const std::string& dist, Workbench& bench,
                    const WriteOptions& options, Written& result) {
  if (!is_our_link(folder, dist))
    return bench.destinations.with_ledger_inside(folder).remove(options, result);
  disk::remove_file(folder);
  ++result.removed;
  return true;
}

}  // namespace wowlua::workbench
