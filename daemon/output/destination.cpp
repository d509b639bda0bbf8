#include "output/destination.h"

#include <algorithm>
#include <format>

#include "project/project.h"
#include "support/path.h"

namespace wowlua {

using disk::Kind;

void Destination::write(const Image& image, const WriteOptions& options, Written& result) {
  if (due_.empty()) return;
  Backups backups(options.backups, file_name(folder_));
  if (!is_ours_or_free()) move_aside("", options, backups, result);
  disk::make_folders(folder_, options.umask);
  const disk::Handle lock = disk::lock_folder(folder_);
  collect(image);
  if (!std::exchange(swept_, true)) {
    for (const std::string& path : all_files()) {
      if (disk::is_temporary(file_name(path))) disk::remove_file(join_path(folder_, path));
    }
  }
  Work work = plan(image, options);
  for (const std::string& path : work.obstacles) move_aside(path, options, backups, result);
  if (!work.obstacles.empty()) work = plan(image, options);

  ledger_.add(work.unrecorded, options.umask);
  take_away(work.early_removals, backups, result);
  if (!work.early_removals.empty()) {
    on_disk_.clear();
    survey(options);
  }
  put(image, work.writes, options, backups, result);
  take_away(work.removals, backups, result);
  if (!work.removals.empty() || !work.early_removals.empty() || ledger_.is_bloated()) {
    Ledger::Entries entries;
    for (const auto& [path, content] : image.files) {
      const auto known = on_disk_.find(path);
      entries.emplace_back(path, known == on_disk_.end() ? content.hash : known->second.hash);
    }
    ledger_.rewrite(entries, options.umask);
  }
  // An asset that changed while it was copied may yet change back.
  due_.clear();
  for (const std::string& path : work.writes) {
    if (on_disk_[path].hash != image.files.at(path).hash) due_.insert(path);
  }
}

// All files are written before the first is put in place, so a full disk leaves the old set whole.
void Destination::put(const Image& image, const std::vector<std::string>& paths,
                      const WriteOptions& options, Backups& backups, Written& result) {
  std::vector<std::string> temporaries;
  for (const std::string& path : paths) {
    for (size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
      const std::string folder = path.substr(0, end);
      if (on_disk_[folder].kind == Kind::Folder) continue;
      disk::make_folders(join_path(folder_, folder), options.umask);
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
      entries[i] = {paths[i], write_content(temporaries[i], image.files.at(paths[i]),
                                            options.source_of, options.umask)};
    });
    for (const std::string& path : paths) save_if_edited(path, backups, result);
    ledger_.add(entries, options.umask);
    const auto place = [&](size_t i) {
      OnDisk& now = on_disk_.at(paths[i]);
      disk::replace(temporaries[i], join_path(folder_, paths[i]), now.kind == Kind::File);
      now = {Kind::File, entries[i].second};
      monitor_.replaced(paths[i]);
    };
    const auto before_tocs = static_cast<size_t>(std::ranges::count_if(paths, std::not_fn(is_toc)));
    from_both_ends(before_tocs, place);
    for (size_t i = before_tocs; i < paths.size(); ++i) place(i);
    result.written += paths.size();
  } catch (...) {
    for (const std::string& temporary : temporaries) disk::discard(temporary);
    throw;
  }
}

void Destination::save_if_edited(const std::string& path, Backups& backups, Written& result) {
  OnDisk& now = on_disk_[path];
  if (now.kind != Kind::File || now.saved || ledger_.wrote(path, now.hash)) return;
  const std::string absolute = join_path(folder_, path);
  result.notes.push_back(note(std::format("{} was changed by someone else; that version is now {}",
                                          absolute, backups.copy(absolute, path))));
  now.saved = true;
}

void Destination::take_away(const std::vector<std::string>& paths, Backups& backups,
                            Written& result) {
  for (const std::string& path : paths) {
    const std::optional<std::string> blocked = blocked_at(path);
    if (!blocked && on_disk_[path].kind == Kind::File) {
      save_if_edited(path, backups, result);
      disk::remove_file(join_path(folder_, path));
      ++result.removed;
    }
    on_disk_.erase(path);
    for (std::string folder(parent_path(blocked.value_or(path)));
         !folder.empty() && disk::remove_if_empty(join_path(folder_, folder));
         folder = std::string(parent_path(folder))) {
      on_disk_.erase(folder);
    }
  }
}

void Destination::move_aside(const std::string& path, const WriteOptions& options, Backups& backups,
                             Written& result) {
  const std::string absolute = join_path(folder_, path);
  options.guard.allow_moving(absolute);
  result.notes.push_back(
      note(std::format("moved {} to {}", absolute, backups.move(absolute, path))));
  on_disk_.clear();
}

std::vector<std::string> Destination::all_files() const {
  std::vector<std::string> files;
  for (std::vector<std::string> folders{""}; !folders.empty();) {
    const std::string folder = std::move(folders.back());
    folders.pop_back();
    for (const DirEntry& entry : disk::list_folder(join_path(folder_, folder))) {
      (entry.folder && !entry.link ? folders : files).push_back(join_path(folder, entry.name));
    }
  }
  return files;
}

bool Destination::make_way(const WriteOptions& options, Written& result) {
  collect({});
  if (!is_ours_or_free()) {
    Backups backups(options.backups, file_name(folder_));
    move_aside("", options, backups, result);
    return true;
  }
  for (const std::string& path : all_files()) {
    if (path != kInstallLedger && !ledger_.files().contains(path)) return false;
  }
  if (!remove(options, result)) disk::remove_if_empty(folder_);
  return true;
}

bool Destination::remove(const WriteOptions& options, Written& result) {
  const Image nothing;
  collect(nothing);
  if (!ledger_.exists() || !is_ours_or_free() || options.guard.is_protected(folder_)) return false;
  write(nothing, options, result);
  // A ledger that is kept elsewhere stays as long as its folder does, which is then still ours.
  disk::remove_file(join_path(folder_, kInstallLedger));
  disk::remove_if_empty(folder_);
  if (disk::link_status(folder_).kind == Kind::Missing) ledger_.erase();
  return true;
}

}  // namespace wowlua
