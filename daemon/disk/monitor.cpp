#include "disk/monitor.h"

#include <chrono>
#include <utility>

#include "support/diagnostic.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::disk {
namespace {

// FAT keeps times to two seconds.
constexpr std::chrono::nanoseconds kYoung = std::chrono::seconds(3);
constexpr int kFilesAtATime = 16;

bool is_young(const disk::Status& status) {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  return std::max(status.modified_ns, status.changed_ns) > (now - kYoung).count();
}

// A sum, as the order of a listing means nothing.
size_t hash_listing(const std::string& folder) try {
  size_t sum = 1;
  disk::each_entry(folder, [&](std::string_view name, disk::Kind kind) {
    sum += std::hash<std::string_view>()(name) * (2 * static_cast<size_t>(kind) + 1);
  });
  return sum;
} catch (const Failure&) {
  return 0;
}

}  // namespace

Monitor::~Monitor() {
  forget("");
  if (watcher_ != nullptr) watcher_->leave(*this);
}

void Monitor::look(const std::string& path) { look(path, false); }

void Monitor::look_closely(const std::string& path) { look(path, true); }

// The system calls are made without the lock, or the threads of a cold build would take turns.
void Monitor::look(const std::string& path, bool closely) {
  std::unique_lock lock(mutex_);
  const auto found = known_.find(path);
  if (found != known_.end() && (found->second.close || !closely)) return;
  if (path.empty() || !enter(std::string(parent_path(path))).watched_folder) {
    enter(path);
    return;
  }
  lock.unlock();
  const disk::Status own = disk::link_status(join_path(root_, path));
  lock.lock();
  Known& known = enter(path, own);
  if (!closely || std::exchange(known.close, true) || own.kind != disk::Kind::File) return;
  if (own.names > 1) {
    swept_[path] = stamp(path, false);
  } else if (Watcher::kWatchesFiles) {
    if (waiting_.empty()) watcher_->put_off(*this);
    waiting_[path] = own;
  }
}

bool Monitor::watch_some_files() {
  for (int count = 0; count < kFilesAtATime && !waiting_.empty(); ++count) {
    auto file = waiting_.extract(waiting_.begin());
    const std::string absolute = join_path(root_, file.key());
    const auto watch = known_.at(file.key()).watch =
        watcher_->add_file(absolute, *this, file.key());
    if (!watch) {
      unwatched_.insert(std::move(file));
    } else if (disk::link_status(absolute) != file.mapped()) {
      // It is looked at once the watch stands, so that a new name cannot slip in between.
      replaced_.insert(file.key());
    }
  }
  return !waiting_.empty();
}

void Monitor::replacing(const std::string& path) {
  const std::lock_guard lock(mutex_);
  enter(path, disk::Status{});
  // If the new file is deleted before the next sweep, the path would seem never to have changed.
  if (const auto found = swept_.find(path); found != swept_.end()) found->second.young = true;
}

void Monitor::replaced(const std::string& path) {
  {
    const std::lock_guard lock(mutex_);
    Known& known = known_.at(path);
    if (swept_.contains(path)) return;
    waiting_.erase(path);
    unwatched_.erase(path);
    // That watch has gone with the old file.
    if (const auto watch = std::exchange(known.watch, {})) watcher_->remove(*watch, *this, path);
    known = {};
  }
  look_closely(path);
}

void Monitor::made(const std::string& folder) {
  // While it was missing, the paths in it had to be swept. Forgetting them lets a watch take over,
  // but must not count as a change.
  std::set<std::string> changed = std::exchange(changed_, {});
  forget(folder);
  changed_ = std::move(changed);
  look(folder);
}

bool Monitor::await_writer(const std::string& path) {
  if (watcher_ == nullptr || !Watcher::is_being_written(join_path(root_, path))) return false;
  const std::lock_guard lock(mutex_);
  unfinished_.insert(path);
  return true;
}

Monitor::Known& Monitor::enter(const std::string& path, const std::optional<disk::Status>& seen) {
  if (const auto found = known_.find(path); found != known_.end()) return found->second;
  const bool parent_watched = !path.empty() && enter(std::string(parent_path(path))).watched_folder;
  if (Watcher::kIgnoresCase) spellings_[lowercase(path)].insert(path);
  const std::string absolute = join_path(root_, path);
  const disk::Status own = seen ? *seen : disk::link_status(absolute);
  const bool link = own.kind == disk::Kind::Link;
  const bool folder = (link ? disk::status(absolute) : own).kind == disk::Kind::Folder;
  // The stamp comes first: if the folder is replaced in between, the sweep sees it.
  const bool sweep = !parent_watched || link || (!folder && own.names > 1);
  if (sweep) swept_[path] = stamp(path, true);
  const auto watch =
      folder && watcher_ != nullptr ? watcher_->add(absolute, *this, path) : std::nullopt;
  if (folder && !watch) swept_[path] = stamp(path, false);
  if (!folder && sweep) swept_[path].identity_only = false;
  return known_[path] = {watch, watch.has_value(), folder || sweep};
}

Monitor::Stamp Monitor::stamp(const std::string& path, bool identity_only) const {
  const std::string absolute = join_path(root_, path);
  Stamp stamp{.status = probe_(absolute), .identity_only = identity_only};
  stamp.young = is_young(stamp.status);
  // With no watcher there is only one build, so no later listing to compare with.
  if (stamp.status.kind == disk::Kind::Folder && !identity_only && role_ == Role::Sources &&
      watcher_ != nullptr) {
    stamp.listing = hash_listing(absolute);
  }
  return stamp;
}

// Drops `folder` and all below it, which count as changed and are entered afresh when next read.
void Monitor::forget(const std::string& folder) {
  changed_.insert(folder);
  const auto drop = [this](auto first, auto last) {
    for (auto each = first; each != last; ++each) {
      if (const auto watch = each->second.watch) watcher_->remove(*watch, *this, each->first);
      swept_.erase(each->first);
      waiting_.erase(each->first);
      unwatched_.erase(each->first);
      if (Watcher::kIgnoresCase) spellings_[lowercase(each->first)].erase(each->first);
      changed_.insert(each->first);
    }
    known_.erase(first, last);
  };
  if (folder.empty()) return drop(known_.begin(), known_.end());
  drop(known_.lower_bound(folder), known_.upper_bound(folder));
  drop(known_.lower_bound(folder + '/'), known_.lower_bound(folder + char{'/' + 1}));
}

void Monitor::on_event(const std::string& path, Watcher::Event event) {
  take_in(path, event);
  const auto found = Watcher::kIgnoresCase ? spellings_.find(lowercase(path)) : spellings_.end();
  if (found == spellings_.end()) return;
  for (const std::string& spelling : std::set(found->second)) {
    if (spelling != path) take_in(spelling, event);
  }
}

void Monitor::take_in(const std::string& path, Watcher::Event event) {
  using enum Watcher::Event;
  const auto found = known_.find(path);
  const bool known = found != known_.end();
  const bool watched_folder = known && found->second.watched_folder;
  // A folder that we may no longer enter is as good as gone, with all that it holds.
  if (watched_folder && event == Touched &&
      disk::status(join_path(root_, path) + "/.").kind != disk::Kind::Folder)
    event = FolderGone;
  if (watched_folder && (event == NewFolder || event == Touched)) {
    changed_.insert(path);  // its watch is still good, so what it holds need not be forgotten
    return;
  }
  if (watched_folder && event == FolderGone) return forget(path);
  replaced_.insert(path);
  if (!known || event == Touched || event == FolderGone) return;
  open_.erase(path);
  unfinished_.erase(path);
  removed_.erase(path);
  if (event == Writing) open_.insert(path);
  if (event == Removed) removed_.insert(path);
  saved_ = saved_ || event == Saved;
}

Monitor::Urgency Monitor::urgency() const {
  if (!open_.empty()) return Urgency::Writing;
  if (saved_ && removed_.empty()) return Urgency::Saved;
  return changed_.empty() && replaced_.empty() ? Urgency::None : Urgency::Unsettled;
}

// An editor has emptied the file and has not closed it, or is still filling it. A program may keep
// a finished file open, so only a watch waits for one that has content, and not for long.
bool Monitor::is_unfinished(const std::string& path) const {
  if (role_ != Role::Sources || watcher_ == nullptr) return false;
  const std::string absolute = join_path(root_, path);
  const disk::Status now = disk::status(absolute);
  const bool can_wait = watcher_->occasion() != Watcher::Occasion::Command;
  return now.kind == disk::Kind::File && (now.size == 0 || (can_wait && is_young(now))) &&
         Watcher::is_being_written(absolute);
}

std::set<std::string> Monitor::take_changes() {
  for (auto& [path, before] : swept_) {
    const Stamp now = stamp(path, before.identity_only);
    if (!now.status.is_same_file(before.status)) {
      replaced_.insert(path);
    } else if (!before.identity_only &&
               (before.young || now.status != before.status || now.listing != before.listing)) {
      changed_.insert(path);
      if (now.status.size == 0 && before.status.size > 0) open_.insert(path);
      before = now;
    }
  }
  const auto compare = [this](const std::map<std::string, disk::Status>& files) {
    for (const auto& [path, before] : files) {
      if (disk::link_status(join_path(root_, path)) != before) replaced_.insert(path);
    }
  };
  compare(waiting_);
  if (!unwatched_.empty() && watcher_->occasion() != Watcher::Occasion::Save) compare(unwatched_);

  // Not every system tells that a file was closed, so these are looked at each time.
  for (const std::string& path : std::exchange(unfinished_, {})) {
    open_.insert(path);
    replaced_.insert(path);
  }
  for (const std::string& path : open_) {
    if (!is_unfinished(path)) continue;
    unfinished_.insert(path);
    changed_.erase(path);
    replaced_.erase(path);
  }
  // What is there now may be a link or a folder, which are followed differently.
  for (const std::string& path : std::exchange(replaced_, {})) forget(path);
  open_.clear();
  removed_.clear();
  saved_ = false;
  return std::exchange(changed_, {});
}

}  // namespace wowlua::disk
