#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "output/destination.h"
#include "output/dist.h"
#include "workbench/builds.h"

namespace wowlua::workbench {

using namespace output;

// In the output folder: beside a profile's AddOn folders, and beside the profiles.
constexpr std::string_view kMaps = ".maps";
constexpr std::string_view kTargets = "targets";

// The folders that a project writes. Each is kept between commands, since it remembers what its
// files hold and so need not read them again. `out` is an output folder as the manifest names it.
class Destinations {
 public:
  Destinations(sources::Trees& trees, disk::Watcher* watcher, std::string backups,
               const ForEach& for_each)
      : trees_(trees), watcher_(watcher), backups_(std::move(backups)), for_each_(for_each) {}

  // A folder in the game, or that of `--out`.
  Destination& with_ledger_inside(const std::string& folder);
  // A folder in the output folder. Its ledger is kept outside it.
  Destination& in_dist(const std::string& out, const std::string& path);
  std::string ledger_in_dist(const std::string& out, const std::string& path) const;
  std::string dist(const std::string& out) const;  // as an absolute path
  // For writing `own`, while the sources of all of `builds` are protected.
  WriteOptions write_options(const protocol::Request& request, const Workspace& workspace,
                             const std::vector<LiveBuild*>& builds, const LiveBuild* own = nullptr);

 private:
  Destination& destination(const std::string& folder, const std::string& ledger);

  sources::Trees& trees_;
  disk::Watcher* watcher_;
  const std::string backups_;
  const ForEach& for_each_;
  std::map<std::string, Destination> destinations_;
};

}  // namespace wowlua::workbench
