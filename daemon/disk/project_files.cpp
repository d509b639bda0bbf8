#include "disk/project_files.h"

#include <algorithm>

#include "codec.h"
#include "project/project.h"
#include "support/path.h"

namespace wowlua {

Blob ProjectFiles::read(const std::string& path) {
  monitor_.look_closely(path);
  std::optional<std::string> bytes = disk::read_file(join_path(root_, path));
  return bytes ? hashed(std::move(*bytes)) : Blob{};
}

Hash ProjectFiles::hash(const std::string& path) {
  monitor_.look_closely(path);
  return disk::hash_file(join_path(root_, path));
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
  const auto is_ledger = [](const DirEntry& entry) { return entry.name == kInstallLedger; };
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

}  // namespace wowlua
