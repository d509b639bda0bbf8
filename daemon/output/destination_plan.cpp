// The part of Destination that finds the work, and changes nothing.
#include <algorithm>
#include <unordered_set>

#include "output/destination.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {

using disk::Kind;

bool Destination::is_toc(const std::string& path) { return has_extension(path, ".toc"); }

void Destination::collect(const Image& image) {
  for (const std::string& path : monitor_.take_changes()) {
    on_disk_.erase(path);
    if (image.files.contains(path) || ledger_.files().contains(path)) due_.insert(path);
  }
  const bool new_ledger = ledger_.refresh();
  if (new_ledger || (version_ != image.version && version_ != image.previous_version) ||
      version_ == 0) {
    for (const auto& file : image.files) due_.insert(due_.end(), file.first);
    for (const auto& file : ledger_.files()) due_.insert(file.first);
    swept_ = swept_ && !new_ledger;
  } else if (version_ != image.version) {
    due_.insert(image.changed.begin(), image.changed.end());
  }
  version_ = image.version;
}

bool Destination::is_ours_or_free() const {
  const Kind kind = disk::link_status(folder_).kind;
  if (kind != Kind::Folder) return kind == Kind::Missing;
  if (ledger_.exists()) return true;
  const std::vector<DirEntry> entries = disk::list_folder(folder_);
  return std::ranges::all_of(entries,
                             [](const DirEntry& entry) { return disk::is_temporary(entry.name); });
}

// The outermost folder of `path` that is missing, or is a file or a link instead. We never go
// through a link.
std::optional<std::string> Destination::blocked_at(const std::string& path) {
  for (size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
    const auto [folder, is_new] = on_disk_.try_emplace(path.substr(0, end));
    if (is_new) {
      monitor_.look(folder->first);
      const std::string absolute = join_path(folder_, folder->first);
      folder->second.kind = disk::link_status(absolute).kind;
      if (folder->second.kind == Kind::File) folder->second.hash = disk::hash_file(absolute);
    }
    if (folder->second.kind != Kind::Folder) return folder->first;
  }
  return std::nullopt;
}

// Files are compared by their bytes, never by their times.
void Destination::survey(const WriteOptions& options) {
  std::vector<const std::string*> unknown;
  for (const std::string& path : due_) {
    if (!blocked_at(path) && !on_disk_.contains(path)) unknown.push_back(&path);
  }
  std::vector<OnDisk> found(unknown.size());
  options.for_each("", unknown.size(), [&](size_t i) {
    monitor_.look_closely(*unknown[i]);
    const std::string absolute = join_path(folder_, *unknown[i]);
    found[i].kind = disk::link_status(absolute).kind;
    if (found[i].kind == Kind::File) found[i].hash = disk::hash_file(absolute);
  });
  for (size_t i = 0; i < unknown.size(); ++i) on_disk_[*unknown[i]] = found[i];
}

Destination::Work Destination::plan(const Image& image, const WriteOptions& options) {
  survey(options);
  Work work;
  // Where the disk ignores case, `a.lua` is in the way of `A.lua`, and looks just like it.
  std::unordered_set<std::string> leaving;
  for (const std::string& path : due_) {
    if (image.files.contains(path) || !ledger_.files().contains(path)) continue;
    work.removals.push_back(path);
    leaving.insert(lowercase(path));
  }
  bool clash = false;
  for (const std::string& path : due_) {
    const auto content = image.files.find(path);
    if (content == image.files.end()) continue;
    const std::string holder = blocked_at(path).value_or(path);
    const OnDisk& now = on_disk_.at(holder);
    if (!leaving.empty() && leaving.contains(lowercase(holder)) && now.kind == Kind::File) {
      clash = true;
    } else if (holder == path && now.kind == Kind::File && now.hash == content->second.hash) {
      if (!ledger_.wrote(path, now.hash)) work.unrecorded.emplace_back(path, now.hash);
      continue;
    } else if (now.kind != Kind::Missing && (holder != path || now.kind != Kind::File)) {
      const bool ours = now.kind == Kind::Folder && holds_only_ours(holder);
      clash = clash || ours;
      if (!ours) work.obstacles.insert(holder);
    }
    work.writes.push_back(path);
  }
  if (clash) work.early_removals = std::exchange(work.removals, {});
  std::ranges::stable_partition(work.writes, std::not_fn(is_toc));
  return work;
}

// Whether the folder will be gone once our files in it are.
bool Destination::holds_only_ours(const std::string& folder) const {
  const auto leads_to_ours = [&](const std::string& path) {
    const auto inside = ledger_.files().lower_bound(path + '/');
    return inside != ledger_.files().end() && is_within(inside->first, path);
  };
  bool ours = leads_to_ours(folder);
  disk::walk(join_path(folder_, folder), [&](std::string_view absolute, Kind kind) {
    const std::string path = relative_path(absolute, folder_);
    ours = ours && (kind == Kind::Folder ? leads_to_ours(path)
                                         : kind == Kind::File && ledger_.files().contains(path));
  });
  return ours;
}

void Destination::check(const Image& image, const WriteOptions& options) {
  collect(image);
  if (due_.empty()) return;
  if (options.guard.is_protected(folder_)) throw Failure{protected_error(folder_)};
  if (!is_ours_or_free()) return options.guard.allow_moving(folder_);
  if (!ledger_.exists()) return;
  for (const std::string& path : plan(image, options).obstacles) {
    options.guard.allow_moving(join_path(folder_, path));
  }
}

}  // namespace wowlua
