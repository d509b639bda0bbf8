#pragma once

#include <map>

#include "disk/project_files.h"

namespace wowlua::sources {

// The folders that a project reads: its own, and those of its libraries and repositories that lie
// elsewhere. Each is named by its `base`: empty for the project's own, or else its absolute path. A
// tree is watched from its first use, and has one Inputs, so all builds share what is read.
class Trees {
 public:
  Trees(std::string root, Graph& graph, disk::Watcher* watcher)
      : root_(std::move(root)), graph_(graph), watcher_(watcher) {}

  // These are thread-safe.
  pipeline::Inputs& inputs(const std::string& base) { return open(base).inputs; }
  disk::ProjectFiles& files(const std::string& base) { return open(base).files; }
  Graph& graph() const { return graph_; }
  const std::string& root() const { return root_; }
  std::string absolute(const std::string& base, const std::string& path = "") const;
  // The base and the path of an absolute folder.
  std::pair<std::string, std::string> place_of(const std::string& folder) const;

  // Takes in what has happened on disk. Says whether any input may have changed.
  bool catch_up();
  disk::Monitor::Urgency urgency();
  // As Inputs::edits().
  uint64_t edits() const;

 private:
  struct Opened {
    Opened(const std::string& folder, Graph& graph, disk::Watcher* watcher)
        : files(folder, watcher), inputs(graph, files) {}

    disk::ProjectFiles files;
    pipeline::Inputs inputs;
  };

  Opened& open(const std::string& base);

  const std::string root_;
  Graph& graph_;
  disk::Watcher* watcher_;
  std::mutex mutex_;
  std::map<std::string, Opened> opened_;
};

}  // namespace wowlua::sources
