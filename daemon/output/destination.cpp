#include "output/destination.h"

#include <algorithm>
#include <cerrno>
#include <format>
#include <functional>
#include <unordered_set>
#include <utility>

#include "output/game.h"
#include "output/litter.h"
#include "project/project.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::output {

using disk::Kind;

void Destination::write(const pipeline::Image& image, const WriteOptions& options,
                        Written& result) {
  constexpr int kAttempts = 3;
  if (due_.empty() && rivals_.empty()) return;
  Replacer replacer(disk_, folder_, ledger_, options.backups, result.notes);
  // While we wait for its lock, the folder may be deleted, or another put in its place.
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    disk::Status before = disk_.status(folder_);
    const bool foreign = !is_ours_or_free(before.kind);
    if (foreign) move_aside("", options, replacer);
    if (foreign || before.kind == disk::Kind::Missing) {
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

void Destination::update(const pipeline::Image& image, const WriteOptions& options,
                         Replacer& replacer, Written& result) {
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
    const disk::Kind kind = disk_.status(join_path(folder_, path)).kind;
    if (kind == disk::Kind::File) {
      disk_.remove_file(join_path(folder_, path));
    } else if (kind != disk::Kind::Missing) {
      replacer.move_aside(path);
    }
  }
  swept_ = true;
}

// All files are written before the first is put in place, so a full disk leaves the old set whole.
void Destination::put(const pipeline::Image& image, const std::vector<std::string>& paths,
                      const WriteOptions& options, Replacer& replacer) {
  std::vector<std::string> temporaries;
  for (const std::string& path : paths) {
    for (size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
      const std::string folder = path.substr(0, end);
      if (on_disk_[folder].kind == disk::Kind::Folder) continue;
      disk_.make_folder(join_path(folder_, folder), options.umask);
      monitor_.made(folder);
      on_disk_[folder].kind = disk::Kind::Folder;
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
      now = {disk::Kind::File, entries[i].second};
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

void Destination::take_away(const pipeline::Image& image, const std::vector<std::string>& paths,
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
    if (kind == disk::Kind::Folder) remove_bare(join_path(folder, name));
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
    return path == project::kInstallLedger || ledger_.files().contains(path) ||
           is_litter(file_name(path)) || disk::is_temporary(file_name(path));
  });
  if (only_ours) remove(options, result);
  return only_ours;
}

bool Destination::remove(const WriteOptions& options, Written& result) {
  const pipeline::Image nothing;
  collect(nothing);
  rivals_.clear();
  if (!is_ours_or_free(disk_.status(folder_).kind) || is_protected(options.guard)) return false;
  if (ledger_.exists()) write(nothing, options, result);
  disk_.remove_file(join_path(folder_, project::kInstallLedger));
  if (is_bare(disk_, folder_)) remove_bare(folder_);
  // A ledger that is kept elsewhere stays as long as its folder does, which is then still ours.
  if (disk_.status(folder_).kind == disk::Kind::Missing) ledger_.erase();
  return true;
}

// What follows finds the work, and changes nothing.

namespace {

bool is_ascii_path(std::string_view path) {
  return std::ranges::all_of(path, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
}

}  // namespace

bool Destination::is_toc(const std::string& path) { return has_extension(path, ".toc"); }

void Destination::collect(const pipeline::Image& image) {
  for (const std::string& path : monitor_.take_changes()) {
    on_disk_.erase(path);
    if (path.empty() || is_toc(path)) other_tocs_.reset();
    if (image.files.contains(path) || ledger_.files().contains(path)) due_.insert(path);
  }
  const bool new_ledger = ledger_.refresh();
  // Another process has written here, and its events may not have reached us yet.
  if (new_ledger) {
    std::erase_if(on_disk_, [](const auto& each) { return !each.second.saved; });
    other_tocs_.reset();
  }
  if (new_ledger || (version_ != image.version && version_ != image.previous_version) ||
      version_ == 0) {
    for (const auto& file : image.files) due_.insert(due_.end(), file.first);
    for (const auto& file : ledger_.files()) due_.insert(file.first);
    swept_ = swept_ && !new_ledger;
  } else if (version_ != image.version) {
    due_.insert_range(image.changed);
  }
  version_ = image.version;
}

bool Destination::is_ours_or_free(disk::Kind kind) const {
  if (kind != disk::Kind::Folder) return kind == disk::Kind::Missing;
  // In this order: if the files are those of another first build, its ledger was there before them.
  return ledger_.exists() || is_bare(disk_, folder_) || ledger_.is_stale();
}

bool Destination::is_protected(const Guard& guard) {
  const disk::Status now = disk::status(folder_);
  const bool known = now.kind == disk::Kind::Folder && now.is_same_file(vetted_);
  if (!known) real_folder_ = disk::real_path(folder_);
  if (known) return guard.is_protected_by_name(real_folder_);
  vetted_ = {};
  if (guard.is_protected(folder_)) return true;
  vetted_ = now;
  return false;
}

// The outermost folder of `path` that is missing, or is a file or a link instead. We never go
// through a link.
std::optional<std::string> Destination::blocked_at(const std::string& path) {
  for (size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
    std::string folder = path.substr(0, end);
    auto known = on_disk_.find(folder);
    if (known == on_disk_.end()) {
      monitor_.look(folder);
      known = on_disk_.emplace(folder, disk_.look(join_path(folder_, folder))).first;
    }
    if (known->second.kind != disk::Kind::Folder) return folder;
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
    found[i] = disk_.look(join_path(folder_, *unknown[i]));
  });
  for (size_t i = 0; i < unknown.size(); ++i) on_disk_[*unknown[i]] = found[i];
}

// The wait for the lock may have been long, and a folder may have become a link meanwhile.
bool Destination::has_changed_folder(const Work& work) const {
  std::unordered_set<std::string_view> seen;
  for (const auto* paths : {&work.writes, &work.removals}) {
    for (const std::string& path : *paths) {
      for (std::string_view folder = parent_path(path);
           !folder.empty() && seen.insert(folder).second; folder = parent_path(folder)) {
        const auto known = on_disk_.find(std::string(folder));
        if (known != on_disk_.end() &&
            known->second.kind != disk_.status(join_path(folder_, folder)).kind) {
          return true;
        }
      }
    }
  }
  return false;
}

Destination::Work Destination::plan(const pipeline::Image& image, const WriteOptions& options) {
  survey(options);
  Work work;
  std::unordered_set<std::string> leaving;
  bool other_letters = false;
  for (const std::string& path : due_) {
    if (image.files.contains(path) || !ledger_.files().contains(path)) continue;
    work.removals.push_back(path);
    if (blocked_at(path) || on_disk_.at(path).kind != disk::Kind::File) continue;
    leaving.insert(lowercase(path));
    other_letters = other_letters || !is_ascii_path(path);
  }
  // Where the disk ignores case, `a.lua` is in the way of `A.lua`, and looks just like it. Each
  // disk has its own idea of which names beyond ASCII are the same, so any two of them may be; and
  // a file that we never wrote under this name may be `Straße` seen as `STRASSE`.
  const auto may_be_leaving = [&](const std::string& path) {
    if (leaving.empty()) return false;
    if (leaving.contains(lowercase(path)) || (other_letters && !is_ascii_path(path))) return true;
    return (other_letters || !is_ascii_path(path)) && !ledger_.files().contains(path);
  };
  for (const std::string& path : due_) {
    const auto content = image.files.find(path);
    if (content == image.files.end()) continue;
    const std::string holder = blocked_at(path).value_or(path);
    const OnDisk& now = on_disk_.at(holder);
    if (now.kind == disk::Kind::File && may_be_leaving(holder)) {
      work.removals_first = true;
    } else if (holder == path && now.kind == disk::Kind::File && now.hash == content->second.hash) {
      if (!ledger_.wrote(path, now.hash)) work.unrecorded.emplace_back(path, now.hash);
      continue;
    } else if (now.kind == disk::Kind::Folder && holds_only_ours(holder)) {
      work.removals_first = true;
    } else if (now.kind != disk::Kind::Missing &&
               (holder != path || now.kind != disk::Kind::File)) {
      work.obstacles.insert(holder);
    }
    work.writes.push_back(path);
  }
  std::ranges::stable_partition(work.writes, std::not_fn(is_toc));
  return work;
}

// Whether the folder will be gone once our files in it are.
bool Destination::holds_only_ours(const std::string& folder) const {
  const auto inside = ledger_.files().lower_bound(folder + '/');
  if (inside == ledger_.files().end() || !is_within(inside->first, folder)) return false;
  return std::ranges::all_of(disk_.list(join_path(folder_, folder)), [&](const auto& entry) {
    const std::string path = join_path(folder, entry.first);
    if (entry.second == disk::Kind::Folder) return holds_only_ours(path);
    return entry.second == disk::Kind::File &&
           (ledger_.files().contains(path) || is_litter(entry.first));
  });
}

// The folder is listed again only after someone else has touched a TOC in it.
std::set<std::string> Destination::find_rivals(const pipeline::Image& image, FlavorSet readers) {
  if (readers == 0) return {};
  if (!other_tocs_) {
    monitor_.look("");
    std::vector<std::string> found;
    for (const auto& [name, kind] : disk_.list(folder_)) {
      if (is_toc(name) && !ledger_.files().contains(name)) found.push_back(name);
    }
    other_tocs_ = std::move(found);
  }
  if (other_tocs_->empty()) return {};
  std::vector<std::string> ours;
  for (const auto& [path, content] : image.files) {
    if (is_toc(path)) ours.push_back(path);
  }
  std::set<std::string> rivals = outranking_tocs(file_name(folder_), readers, ours, *other_tocs_);
  // One that has the name of one of ours, as the disk sees it, is replaced like any other file.
  std::erase_if(rivals, [&](const std::string& rival) {
    const disk::Status found = disk_.status(join_path(folder_, rival));
    return found.kind == disk::Kind::Missing || ledger_.files().contains(rival) ||
           std::ranges::any_of(ours, [&](const std::string& toc) {
             return equal_ignoring_case(toc, rival) &&
                    disk_.status(join_path(folder_, toc)).is_same_file(found);
           });
  });
  // Another process may have recorded and written it since we read the ledger.
  if (!rivals.empty() && ledger_.is_stale()) {
    collect(image);
    return find_rivals(image, readers);
  }
  return rivals;
}

std::vector<std::string> Destination::all_files() const {
  std::vector<std::string> files;
  for (std::vector<std::string> folders{""}; !folders.empty();) {
    const std::string folder = std::move(folders.back());
    folders.pop_back();
    for (const auto& [name, kind] : disk_.list(join_path(folder_, folder))) {
      const bool enters = kind == disk::Kind::Folder && !disk::is_temporary(name);
      (enters ? folders : files).push_back(join_path(folder, name));
    }
  }
  return files;
}

void Destination::check(const pipeline::Image& image, const WriteOptions& options,
                        FlavorSet readers) {
  collect(image);
  rivals_.clear();
  std::set<std::string> rivals = find_rivals(image, ledger_.exists() ? readers : 0);
  if (due_.empty() && rivals.empty()) return;
  if (is_protected(options.guard)) throw Failure{protected_error(folder_)};
  const disk::Kind kind = disk_.status(folder_).kind;
  if (!is_ours_or_free(kind)) return options.guard.allow_moving(folder_);
  if (kind == disk::Kind::Missing) require_way_to(folder_);
  if (!ledger_.exists()) return;
  for (const std::string& rival : rivals) {
    options.guard.allow_moving(join_path(folder_, rival),
                               "is the TOC that the game would read instead of this build's");
  }
  for (const std::string& path : plan(image, options).obstacles) {
    options.guard.allow_moving(join_path(folder_, path));
  }
  rivals_ = std::move(rivals);
}

}  // namespace wowlua::output
