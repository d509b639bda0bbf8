// The part of Destination that finds the work, and changes nothing.
#include <algorithm>
#include <unordered_set>
#include <utility>

#include "output/destination.h"
#include "output/game.h"
#include "output/litter.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {

using disk::Kind;

namespace {

bool is_ascii_path(std::string_view path) {
  return std::ranges::all_of(path, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
}

}  // namespace

bool Destination::is_toc(const std::string& path) { return has_extension(path, ".toc"); }

void Destination::collect(const Image& image) {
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
    due_.insert(image.changed.begin(), image.changed.end());
  }
  version_ = image.version;
}

bool Destination::is_ours_or_free(Kind kind) const {
  if (kind != Kind::Folder) return kind == Kind::Missing;
  // In this order: if the files are those of another first build, its ledger was there before them.
  return ledger_.exists() || is_bare(disk_, folder_) || ledger_.is_stale();
}

bool Destination::is_protected(const Guard& guard) {
  const disk::Status now = disk::status(folder_);
  const bool known = now.kind == Kind::Folder && now.is_same_file(vetted_);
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
    if (known->second.kind != Kind::Folder) return folder;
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

Destination::Work Destination::plan(const Image& image, const WriteOptions& options) {
  survey(options);
  Work work;
  std::unordered_set<std::string> leaving;
  bool other_letters = false;
  for (const std::string& path : due_) {
    if (image.files.contains(path) || !ledger_.files().contains(path)) continue;
    work.removals.push_back(path);
    if (blocked_at(path) || on_disk_.at(path).kind != Kind::File) continue;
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
    if (now.kind == Kind::File && may_be_leaving(holder)) {
      work.removals_first = true;
    } else if (holder == path && now.kind == Kind::File && now.hash == content->second.hash) {
      if (!ledger_.wrote(path, now.hash)) work.unrecorded.emplace_back(path, now.hash);
      continue;
    } else if (now.kind == Kind::Folder && holds_only_ours(holder)) {
      work.removals_first = true;
    } else if (now.kind != Kind::Missing && (holder != path || now.kind != Kind::File)) {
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
    if (entry.second == Kind::Folder) return holds_only_ours(path);
    return entry.second == Kind::File && (ledger_.files().contains(path) || is_litter(entry.first));
  });
}

// The folder is listed again only after someone else has touched a TOC in it.
std::set<std::string> Destination::find_rivals(const Image& image, FlavorSet readers) {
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
    return found.kind == Kind::Missing || ledger_.files().contains(rival) ||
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
      const bool enters = kind == Kind::Folder && !disk::is_temporary(name);
      (enters ? folders : files).push_back(join_path(folder, name));
    }
  }
  return files;
}

void Destination::check(const Image& image, const WriteOptions& options, FlavorSet readers) {
  collect(image);
  rivals_.clear();
  std::set<std::string> rivals = find_rivals(image, ledger_.exists() ? readers : 0);
  if (due_.empty() && rivals.empty()) return;
  if (is_protected(options.guard)) throw Failure{protected_error(folder_)};
  const Kind kind = disk_.status(folder_).kind;
  if (!is_ours_or_free(kind)) return options.guard.allow_moving(folder_);
  if (kind == Kind::Missing) require_way_to(folder_);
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

}  // namespace wowlua
