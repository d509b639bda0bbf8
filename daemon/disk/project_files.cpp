#include "disk/project_files.h"

#include <algorithm>

#include "codec.h"
#include "project/project.h"
#include "support/path.h"

namespace wowlua::disk {

// An editor may empty a file between the look for changes and the read. For as long as it has the
// file open, what was read before stands.
template <class Value, class Read>
Value ProjectFiles::read_finished(const std::string& path,
                                  std::unordered_map<std::string, Value>& earlier,
                                  bool (*is_empty)(const Value&), const Read& read) {
  monitor_.look_closely(path);
  Value value = read(join_path(root_, path));
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = earlier.try_emplace(path, value);
  Value& last = entry->second;
  if (!is_new && is_empty(value) && !is_empty(last)) {
    if (monitor_.await_writer(path)) return last;
    value = read(join_path(root_, path));  // the writer may have finished just now
  }
  return last = std::move(value);
}

Blob ProjectFiles::read(const std::string& path) {
  return read_finished<Blob>(
      path, last_bytes_, [](const Blob& bytes) { return bytes && bytes->empty(); },
      [](const std::string& absolute) {
        std::optional<std::string> bytes = disk::read_file(absolute);
        return bytes ? hashed(std::move(*bytes)) : Blob{};
      });
}

Hash ProjectFiles::hash(const std::string& path) {
  static const Hash kOfNothing = Hasher().finish();
  return read_finished<Hash>(
      path, last_hashes_, [](const Hash& hash) { return hash == kOfNothing; }, disk::hash_file);
}

std::vector<DirEntry> ProjectFiles::list(const std::string& folder) {
  monitor_.look(folder);
  std::vector<DirEntry> entries =
      disk::list_folder(join_path(root_, folder), [&](std::string_view name) {
        const std::string link = join_path(folder, name);
        monitor_.look(link);
        const std::lock_guard lock(mutex_);
        links_.insert(link);
      });
  // An output inside the project must not become its input.
  const auto is_ledger = [](const DirEntry& entry) {
    return entry.name == project::kInstallLedger;
  };
  if (!folder.empty() && std::ranges::any_of(entries, is_ledger)) {
    std::erase_if(entries, std::not_fn(is_ledger));
  }
  return entries;
}

std::optional<DirEntry> ProjectFiles::entry(const std::string& path) {
  // A link that is still there has to go on being swept, whether or not it leads anywhere.
  const std::string absolute = join_path(root_, path);
  if (disk::link_status(absolute).kind == disk::Kind::Link) monitor_.look(path);
  return disk::folder_entry(absolute);
}

bool ProjectFiles::lies_in(const std::string& real_path,
                           const std::function<bool(const std::string&)>& has_input) {
  // `entrance` is a path in the project that really is `target`.
  const auto reaches = [&](const std::string& entrance, const std::string& target) {
    if (is_within(target, real_path)) return entrance.empty() || has_input(entrance);
    return is_within(real_path, target) &&
           has_input(join_path(entrance, relative_path(real_path, target)));
  };
  return reaches("", root_) || std::ranges::any_of(links_, [&](const auto& link) {
           return reaches(link, disk::real_path(join_path(root_, link)));
         });
}

}  // namespace wowlua::disk
