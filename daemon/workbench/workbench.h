#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "session/workers.h"
#include "sources/live_workspace.h"
#include "store.h"
#include "workbench/builds.h"
#include "workbench/destinations.h"

namespace wowlua::workbench {

// What all projects of one process share.
struct Shared {
  std::string home;
  bool is_daemon = true;
  std::string endpoint;          // a daemon's
  std::unique_ptr<Store> store;  // null with --no-cache
  // These two are for the server's thread, on which the commands of the service run.
  std::function<std::vector<std::string>()> project_roots;
  std::function<void()> forget_idle_projects;
  Cache cache{store.get()};
  session::Workers workers{std::thread::hardware_concurrency()};
};

// All that the daemon remembers about one project between commands, which is what makes the second
// build quick. It only holds the parts together. The work is done by the steps in this folder:
// fetching, selection, compile, delivery and packages, which a Round puts in order.
//
// It is for one thread at a time. Before each command, catch_up() and serve() must be called.
struct Workbench {
  // Without `watching`, changes are found by comparing each file's status with the one before.
  Workbench(const std::string& root, Shared& process, bool watching);

  // Takes in what has happened on disk. Says whether any input may have changed.
  bool catch_up();
  // Work from now on is for this session: with its threads, progress line and environment, and no
  // longer than its client waits. Builds that were given out before may be gone afterwards.
  void serve(const Session& session);

  const std::string& root() const { return trees.root(); }

  Shared& shared;
  const std::unique_ptr<disk::Watcher> watcher;  // may be null
  Graph graph;
  sources::Trees trees;
  sources::Repositories repositories;
  sources::LiveWorkspace live_workspace;
  Builds builds;
  Destinations destinations;
};

}  // namespace wowlua::workbench

namespace wowlua {
using workbench::Workbench;
}
