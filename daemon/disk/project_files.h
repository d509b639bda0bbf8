#pragma once

#include <mutex>
#include <set>
#include <unordered_map>

#include "disk/monitor.h"
#include "pipeline/inputs.h"

namespace wowlua::disk {

// The disk below a project's root. All that is read through it is monitored.
class ProjectFiles final : public pipeline::Files {
 public:
  ProjectFiles(const std::string& root, Watcher* watcher)
      : root_(root), monitor_(root, watcher, Monitor::Role::Sources) {}

  Blob read(const std::string& path) override;
  Hash hash(const std::string& path) override;
  std::vector<DirEntry> list(const std::string& folder) override;
  // What list() would say of one path.
  std::optional<DirEntry> entry(const std::string& path);

  // Whether the folder at `real_path` holds the root or an input, links resolved. `has_input` tells
  // whether a path of ours is or holds one.
  bool lies_in(const std::string& real_path,
               const std::function<bool(const std::string&)>& has_input);

  const std::string& root() const { return root_; }
  Monitor& monitor() { return monitor_; }

 private:
  template <class Value, class Read>
  Value read_finished(const std::string& path, std::unordered_map<std::string, Value>& earlier,
                      bool (*is_empty)(const Value&), const Read& read);

  const std::string root_;
  Monitor monitor_;
  std::mutex mutex_;
  std::set<std::string> links_;  // all that listings have shown
  // What each file was when it was last read.
  std::unordered_map<std::string, Blob> last_bytes_;
  std::unordered_map<std::string, Hash> last_hashes_;
};

// For one look at a folder, on the calling thread.
class PlainFolder {
 public:
  explicit PlainFolder(const std::string& folder) : files_(folder, nullptr) {}

  pipeline::Inputs& inputs() { return inputs_; }

 private:
  Graph graph_{[](std::string_view, size_t count, const std::function<void(size_t)>& work) {
    for (size_t index = 0; index < count; ++index) work(index);
  }};
  ProjectFiles files_;
  pipeline::Inputs inputs_{graph_, files_};
};

}  // namespace wowlua::disk
