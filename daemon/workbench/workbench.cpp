#include "workbench/workbench.h"

#include "support/path.h"

namespace wowlua::workbench {

Workbench::Workbench(const std::string& root, Shared& process, bool watching)
    : shared(process),
      watcher(watching ? std::make_unique<disk::Watcher>() : nullptr),
      trees(root, graph, watcher.get()),
      repositories(graph, trees),
      live_workspace(graph, trees, shared.home),
      builds(graph, trees, repositories, shared.cache),
      destinations(trees, watcher.get(), join_path(shared.home, "backups"), graph.for_each) {}

bool Workbench::catch_up() {
  if (watcher) watcher->drain();
  const bool moved = repositories.catch_up();
  return trees.catch_up() || moved;
}

void Workbench::serve(const Session& session) {
  builds.forget_old();
  repositories.use(session.request().environment);
  repositories.set_wanted([&session] { return session.is_open(); });
  graph.for_each = shared.workers.loop_for(session);
}

}  // namespace wowlua::workbench
