#include "output/destination.h"

#include <algorithm>
#include <cerrno>
#include <format>
#include <functional>
#include <utility>

#include "output/litter.h"
#include "project/project.h"
#include "support/path.h"

namespace wowlua {

using disk::Kind;

void Destination::write(const Image& image, const WriteOptions& options, Written& result) {
  constexpr int kAttempts = 3;
  if (due_.empty() && rivals_.empty()) return;
  Replacer replacer(disk_, folder_, ledger_, options.backups, result.notes);
  // While we wait for its lock, the folder may be deleted, or another put in its place.
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    disk::Status before = disk_.status(folder_);
    const bool foreign = !is_ours_or_free(before.kind);
    if (foreign) move_aside("", options, replacer);
    if (foreign || before.kind == Kind::Missing) {
      const bool made = disk_.make_folder(folder_, options.umask);
      before = disk_.status(folder_);
      if (made) vetted_ = before;
    }
    const disk::Handle lock = disk_.lock(folder_);
    collect(image);
    if (!disk_.status(folder_).is_same_file(before) || !is_ours_or_free(before.kind)) {
      on_disk_.clear();
      version_ = 0;
      continue;
    }
    try {
      return update(image, options, replacer, result);
    } catch (...) {
      // No event tells of our own renames, and it is not known how far they came.
      std::erase_if(on_disk_, [](const auto& each) { return !each.second.saved; });
      swept_ = false;
      throw;
    }
  }
  disk::fail("write in", folder_, EBUSY);
}

void Destination::update(const Image& image, const WriteOptions& options, Replacer& replacer,
                         Written& result) {
  if (!swept_) sweep(replacer);
  for (const std::string& rival : std::exchange(rivals_, {})) move_aside(rival, options, replacer);
  Work work = plan(image, options);
  if (has_changed_folder(work)) {
    on_disk_.clear();
    work = plan(image, options);
  }
  const auto clear_the_way = [&] {
    for (const std::string& path : work.obstacles) move_aside(path, options, replacer);
    if (!work.obstacles.empty()) work = plan(image, options);
  };
  clear_the_way();
  if (work.removals_first) {
    take_away(image, work.removals, replacer, result);
    on_disk_.clear();
    work = plan(image, options);
    clear_the_way();
    // Where the disk ignores case, their names are about to be those of the new files.
    work.removals.clear();
    Ledger::Entries entries;
    for (const auto& [path, hashes] : ledger_.files()) {
      if (!image.files.contains(path)) continue;
      for (const Hash hash : hashes) entries.emplace_back(path, hash);
    }
    ledger_.rewrite(entries, options.umask);
  }
  ledger_.add(work.unrecorded, options.umask);
  put(image, work.writes, options, replacer);
  result.written += work.writes.size();
  take_away(image, work.removals, replacer, result);
  if (!work.removals.empty() || ledger_.is_bloated()) {
    Ledger::Entries entries;
    for (const auto& [path, content] : image.files) {
      const auto known = on_disk_.find(path);
      const bool ours = known != on_disk_.end() && ledger_.wrote(path, known->second.hash);
      entries.emplace_back(path, ours ? known->second.hash : content.hash);
    }
    ledger_.rewrite(entries, options.umask);
  }
  // An asset that changed while it was copied may yet change back.
  due_.clear();
  for (const std::string& path : work.writes) {
    if (on_disk_[path].hash != image.files.at(path).hash) due_.insert(path);
  }
}

// We make no folder or link under a temporary name, so one that has it is what a rename displaced.
void Destination::sweep(Replacer& replacer) {
  for (const std::string& path : all_files()) {
    if (!disk::is_temporary(file_name(path))) continue;
    const Kind kind = disk_.status(join_path(folder_, path)).kind;
    if (kind == Kind::File) {
      disk_.remove_file(join_path(folder_, path));
    } else if (kind != Kind::Missing) {
      replacer.move_aside(path);
    }
  }
  swept_ = true;
}

// All files are written before the first is put in place, so a full disk leaves the old set whole.
void Destination::put(const Image& image, const std::vector<std::string>& paths,
                      const WriteOptions& options, Replacer& replacer) {
  std::vector<std::string> temporaries;
  for (const std::string& path : paths) {
    for (size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
      const std::string folder = path.substr(0, end);
      if (on_disk_[folder].kind == Kind::Folder) continue;
      disk_.make_folder(join_path(folder_, folder), options.umask);
      monitor_.made(folder);
      on_disk_[folder].kind = Kind::Folder;
    }
    temporaries.push_back(std::format("{}/{}{}", join_path(folder_, parent_path(path)),
                                      temporary_prefix_, temporaries.size()));
    monitor_.replacing(path);
  }
  // Only one thread at a time can add to a folder, so they start from both ends of the list.
  const auto from_both_ends = [&](size_t count, const std::function<void(size_t)>& work) {
    options.for_each("", count, [&](size_t i) { work(i % 2 == 0 ? i / 2 : count - 1 - i / 2); });
  };
  Ledger::Entries entries(paths.size());
  try {
    from_both_ends(paths.size(), [&](size_t i) {
      entries[i] = {paths[i], disk_.create(temporaries[i], image.files.at(paths[i]),
                                           options.source_of, options.umask)};
    });
    for (const std::string& path : paths) replacer.save_if_edited(path, on_disk_[path]);
    ledger_.add(entries, options.umask);
    const auto place = [&](size_t i) {
      OnDisk& now = on_disk_.at(paths[i]);
      replacer.put(std::exchange(temporaries[i], {}), paths[i], now);
      now = {Kind::File, entries[i].second};
      monitor_.replaced(paths[i]);
    };
    const auto before_tocs = static_cast<size_t>(std::ranges::count_if(paths, std::not_fn(is_toc)));
    from_both_ends(before_tocs, place);
    for (size_t i = before_tocs; i < paths.size(); ++i) place(i);
  } catch (...) {
    for (const std::string& temporary : temporaries) {
      if (!temporary.empty()) disk_.discard(temporary);
    }
    throw;
  }
}

void Destination::take_away(const Image& image, const std::vector<std::string>& paths,
                            Replacer& replacer, Written& result) {
  std::set<std::string, std::greater<>> folders;  // each before those that hold it
  for (const std::string& path : paths) {
    const std::optional<std::string> blocked = blocked_at(path);
    if (!blocked) {
      const std::string temporary =
          std::format("{}/{}old", join_path(folder_, parent_path(path)), temporary_prefix_);
      replacer.save_if_edited(path, on_disk_[path]);
      if (replacer.take_away(temporary, path, on_disk_[path])) ++result.removed;
    }
    on_disk_.erase(path);
    std::string folder = blocked.value_or(path);
    do folder = std::string(parent_path(folder));
    while (!folder.empty() && folders.insert(folder).second);
  }
  for (const std::string& folder : folders) {
    // An addon may ship a file that has the name of litter.
    const auto next = image.files.lower_bound(folder + '/');
    if (next != image.files.end() && is_within(next->first, folder)) continue;
    if (remove_if_only_litter(disk_, join_path(folder_, folder))) on_disk_.erase(folder);
  }
}

void Destination::move_aside(const std::string& path, const WriteOptions& options,
                             Replacer& replacer) {
  options.guard.allow_moving(join_path(folder_, path));
  on_disk_.clear();
  other_tocs_.reset();
  replacer.move_aside(path);
}

void Destination::remove_bare(const std::string& folder) {
  for (const auto& [name, kind] : disk_.list(folder)) {
    if (kind == Kind::Folder) remove_bare(join_path(folder, name));
  }
  remove_if_only_litter(disk_, folder);
}

bool Destination::make_way(const WriteOptions& options, Written& result) {
  collect({});
  if (!is_ours_or_free(disk_.status(folder_).kind)) {
    Replacer replacer(disk_, folder_, ledger_, options.backups, result.notes);
    move_aside("", options, replacer);
    return true;
  }
  const bool only_ours = std::ranges::all_of(all_files(), [&](const std::string& path) {
    return path == kInstallLedger || ledger_.files().contains(path) || is_litter(file_name(path)) ||
           disk::is_temporary(file_name(path));
  });
  if (only_ours) remove(options, result);
  return only_ours;
}

bool Destination::remove(const WriteOptions& options, Written& result) {
  const Image nothing;
  collect(nothing);
  rivals_.clear();
  if (!is_ours_or_free(disk_.status(folder_).kind) || is_protected(options.guard)) return false;
  if (ledger_.exists()) write(nothing, options, result);
  disk_.remove_file(join_path(folder_, kInstallLedger));
  if (is_bare(disk_, folder_)) remove_bare(folder_);
  // A ledger that is kept elsewhere stays as long as its folder does, which is then still ours.
  if (disk_.status(folder_).kind == Kind::Missing) ledger_.erase();
  return true;
}

}  // namespace wowlua
