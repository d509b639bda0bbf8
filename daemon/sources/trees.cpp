#include "sources/trees.h"

#include "support/path.h"

namespace wowlua::sources {

Trees::Opened& Trees::open(const std::string& base) {
  const std::lock_guard lock(mutex_);
  return opened_.try_emplace(base, base.empty() ? root_ : base, graph_, watcher_).first->second;
}

std::string Trees::absolute(const std::string& base, const std::string& path) const {
  return join_path(base.empty() ? root_ : base, path);
}

std::pair<std::string, std::string> Trees::place_of(const std::string& folder) const {
  if (is_within(folder, root_)) return {"", relative_path(folder, root_)};
  return {folder, ""};
}

bool Trees::catch_up() {
  bool any = false;
  for (auto& each : opened_) {
    Opened& tree = each.second;
    for (const std::string& path : tree.files.monitor().take_changes()) {
      tree.inputs.changed(path, [&] { return tree.files.entry(path); });
      any = true;
    }
  }
  return any;
}

disk::Monitor::Urgency Trees::urgency() {
  disk::Monitor::Urgency result = disk::Monitor::Urgency::None;
  for (auto& [base, tree] : opened_) result = std::max(result, tree.files.monitor().urgency());
  return result;
}

uint64_t Trees::edits() const {
  uint64_t count = 0;
  for (const auto& [base, tree] : opened_) count += tree.inputs.edits();
  return count;
}

}  // namespace wowlua::sources
