#include "output/litter.h"

#include <algorithm>

#include "flavors.h"
#include "support/path.h"

namespace wowlua::output {

using disk::Kind;

bool is_litter(std::string_view name) {
  // On a drive that has no room for a file's attributes, macOS keeps them in `._<name>`.
  return name.starts_with("._") ||
         is_one_of(name, {".DS_Store", "Thumbs.db", "ehthumbs.db", "desktop.ini"});
}

bool is_bare(WriterDisk& disk, const std::string& folder) {
  return std::ranges::all_of(disk.list(folder), [&](const auto& entry) {
    const auto& [name, kind] = entry;
    if (kind == disk::Kind::Folder) return is_bare(disk, join_path(folder, name));
    return kind == disk::Kind::File && (is_litter(name) || disk::is_temporary(name));
  });
}

bool remove_if_only_litter(WriterDisk& disk, const std::string& folder) {
  if (disk.status(folder).kind != disk::Kind::Folder) return false;
  const WriterDisk::Listing entries = disk.list(folder);
  const bool only_litter = std::ranges::all_of(entries, [](const auto& entry) {
    return entry.second == disk::Kind::File && is_litter(entry.first);
  });
  if (!only_litter) return false;
  // Explorer may be holding one, which is no reason to fail.
  for (const auto& [name, kind] : entries) disk.discard(join_path(folder, name));
  return disk.remove_if_empty(folder);
}

}  // namespace wowlua::output
