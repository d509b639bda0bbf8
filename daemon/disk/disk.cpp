#include "disk/disk.h"

#include <fmt/core.h>

#include <system_error>

#include "support/diagnostic.h"
#include "support/path.h"

namespace wowlua::disk {

void fail(std::string_view verb, const std::string& path, int error_number) {
  // A temporary file's name would tell the user nothing, and it is gone by the time they look.
  const std::string shown =
      is_temporary(file_name(path)) ? fmt::format("a file in {}", parent_path(path)) : path;
  throw Failure{error("E4340", fmt::format("cannot {} {}: {}", verb, shown,
                                           std::generic_category().message(error_number)))};
}

Hash hash_file(const std::string& path) {
  Hasher hasher;
  const bool found = read_in_parts(path, [&](std::string_view part) { hasher.add(part); });
  return found ? hasher.finish() : Hash{};
}

std::optional<DirEntry> folder_entry(const std::string& path) {
  const Kind own = link_status(path).kind;
  const Kind kind = own == Kind::Link ? status(path).kind : own;
  if (kind != Kind::File && kind != Kind::Folder) return std::nullopt;
  return DirEntry{std::string(file_name(path)), kind == Kind::Folder, own == Kind::Link};
}

void write_file(const std::string& path, std::string_view bytes, uint32_t umask) {
  make_folders(std::string(parent_path(path)), umask);
  const std::string temporary = join_path(parent_path(path), new_temporary_prefix());
  try {
    create_file(temporary, umask).write(bytes);
    replace(temporary, path, false);
  } catch (const Failure&) {
    remove_file(temporary);
    throw;
  }
}

}  // namespace wowlua::disk
