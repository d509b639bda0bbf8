#pragma once

#include <map>

#include "output/destination.h"
#include "output/dist.h"
#include "pipeline/build.h"
#include "session/session.h"
#include "system/workers.h"
#include "workspace/addon_files.h"
#include "workspace/live_workspace.h"

namespace wowlua {

class Store;

// What all projects of one process share.
struct Shared {
  std::string home;
  Store* store;  // null with --no-cache
  Cache& cache;
  Workers& workers;
  bool is_daemon = true;
};

// One addon's tree, which all its builds read.
struct AddonView {
  AddonView(Graph& graph, Trees& trees, Repositories& repositories, const Member& member,
            const std::string& manifest)
      : files(trees, repositories, member, manifest), inputs(graph, files) {}

  AddonFiles files;
  Inputs inputs;
};

struct LiveBuild {
  LiveBuild(Graph& graph, std::shared_ptr<AddonView> addon, Cache& cache, ProjectRequest request)
      : view(std::move(addon)), build(graph, view->inputs, cache, std::move(request)) {}

  std::shared_ptr<AddonView> view;
  Build build;
  bool is_new = true;
  uint64_t used = 0;
  std::pair<uint64_t, uint64_t> size;  // an image's version, and its bytes
};

// All that is remembered about one project between commands. For one thread at a time.
class Workbench {
 public:
  // Without `watching`, changes are found by sweeping.
  Workbench(const std::string& root, Shared& shared, bool watching);

  // Takes in what has happened on disk. Says whether any input may have changed.
  bool catch_up();
  // Forgets what came of failures that no event would tell the end of. Says whether there were any.
  bool retry() { return graph_.retry(); }
  // Work from now on is for this session: on its number of threads, and with its progress line.
  // Builds that were given out before may be gone afterwards.
  void serve(const Session& session);

  // Each reports to `session`, and gives null after an error. The first fetches what is missing.
  Hashed<Workspace> workspace(Session& session);
  Hashed<Workspace> unfetched_workspace(Session& session);
  // Reports what fails, or may not be done. The workspace is then to be read again.
  bool fetch(const std::vector<Fetch>& libraries, Session& session);
  LiveWorkspace& libraries() { return workspace_; }
  std::string folder_name(const Member& member) const;
  // `wanted` needs only what the command decides.
  LiveBuild& build(const Member& member, ProjectRequest wanted, const protocol::Request& request);

  // Of a folder in the game, or of `--out`.
  Destination& with_ledger_inside(const std::string& folder);
  // Of a folder in the output folder `out`. Its ledger is kept outside it.
  Destination& in_dist(const std::string& out, const std::string& path);
  std::string ledger_in_dist(const std::string& out, const std::string& path) const;
  std::string dist(const std::string& out) const;
  // For writing `own`, while the sources of all of `builds` are protected.
  WriteOptions write_options(const protocol::Request& request, const Workspace& workspace,
                             const std::vector<LiveBuild*>& builds, const LiveBuild* own);

  const std::string& root() const { return trees_.root(); }
  Shared& shared() { return shared_; }
  Repositories& repositories() { return repositories_; }
  Trees& trees() { return trees_; }
  const ForEach& for_each() const { return graph_.for_each; }
  Watcher* watcher() { return watcher_ ? &*watcher_ : nullptr; }
  Monitor::Urgency urgency() { return trees_.urgency(); }

 private:
  void forget_old_builds();
  Destination& destination(const std::string& folder, const std::string& ledger);

  Shared& shared_;
  std::optional<Watcher> watcher_;
  Graph graph_;
  Trees trees_;
  Repositories repositories_;
  LiveWorkspace workspace_;
  std::unordered_map<Hash, std::weak_ptr<AddonView>> views_;
  std::unordered_map<Hash, LiveBuild> builds_;
  uint64_t round_ = 0;  // counts the commands that have needed a new build
  bool has_new_builds_ = false;
  std::map<std::string, Destination> destinations_;
};

// The file name of the root's manifest.
std::string manifest_name(const protocol::Request& request);

// Beside a profile's AddOn folders.
constexpr std::string_view kMaps = ".maps";
constexpr std::string_view kTargets = "targets";

}  // namespace wowlua
