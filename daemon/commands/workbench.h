#pragma once

#include <list>
#include <map>

#include "disk/project_files.h"
#include "output/destination.h"
#include "pipeline/build.h"
#include "server/loop.h"
#include "server/session.h"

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

// All that is remembered about one project between commands. For one thread at a time.
class Workbench {
 public:
  // Without `watching`, changes are found by sweeping.
  Workbench(const std::string& root, Shared& shared, bool watching);

  // Takes in what has happened on disk. Says whether any input may have changed.
  bool catch_up();
  // Work from now on is for this session: on its number of threads, and with its progress line.
  void serve(const Session& session);

  Build& build(const protocol::Request& request);
  // Throws Failure, or reports to `session` and gives null, if the project cannot be read.
  Hashed<LoadedProject> load(Session& session);
  Destination& destination(const std::string& folder, const std::string& ledger);
  // Of a folder in the project's output folder. Its ledger is kept outside it.
  Destination& in_dist(const Project& project, const std::string& path);
  std::string dist(const Project& project) const;
  WriteOptions write_options(const protocol::Request& request, const Build& build);

  const std::string& root() const { return files_.root(); }
  Shared& shared() { return shared_; }
  Inputs& inputs() { return inputs_; }
  Watcher* watcher() { return watcher_ ? &*watcher_ : nullptr; }
  Monitor::Urgency urgency() { return files_.monitor().urgency(); }

 private:
  Shared& shared_;
  std::optional<Watcher> watcher_;
  ProjectFiles files_;
  Graph graph_;
  Inputs inputs_;
  std::list<std::pair<Hash, Build>> builds_;  // most recently used first
  std::map<std::string, Destination> destinations_;
};

// In the output folder: the ledgers of its other folders, each at that folder's path.
constexpr std::string_view kLedgers = ".wowlua";
constexpr std::string_view kLedgerSuffix = ".ledger";
// Beside a profile's AddOn folders.
constexpr std::string_view kMaps = ".maps";
constexpr std::string_view kDistIgnore = "# Written by wowlua.\n*\n";

}  // namespace wowlua
