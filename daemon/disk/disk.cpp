#include "disk/disk.h"

#include <array>
#include <atomic>
#include <format>

#include "own_process.h"
#include "support/diagnostic.h"
#include "support/path.h"

namespace wowlua::disk {
namespace {

constexpr size_t kLargestSource = size_t{256} << 20;
constexpr std::string_view kTemporary = ".wowlua-tmp-";
constexpr uint32_t kPrivate = 077;

void copy_entry(const std::string& from, const std::string& to) {
  const Kind kind = link_status(from).kind;
  if (kind == Kind::Folder) {
    make_folder(to, kPrivate);
    each_entry(from, [&](std::string_view name, Kind) {
      copy_entry(join_path(from, name), join_path(to, name));
    });
    sync_folder(to);
  } else if (kind != Kind::Link) {
    Handle copy = create_file(to, kPrivate);
    const bool found = read_in_parts(from, [&](std::string_view part) { copy.write(part); });
    if (!found && kind != Kind::Other) fail("read", from, ENOENT);
    copy.sync();
    copy.close();
  } else if (const std::error_code failure = make_link(read_link(from), to)) {
    fail("copy", from, failure);
  }
}

}  // namespace

void fail(std::string_view verb, const std::string& path, int error_number) {
  fail(verb, path, std::error_code(error_number, std::generic_category()));
}

void fail(std::string_view verb, const std::string& path, std::error_code reason) {
  // A temporary file's name would tell the user nothing, and it is gone by the time they look.
  const std::string shown =
      is_temporary(file_name(path)) ? std::format("a file in {}", parent_path(path)) : path;
  throw Failure{diagnose(E4340, std::format("cannot {} {}: {}", verb, shown, reason.message()))};
}

std::optional<std::string> read_file(const std::string& path) {
  const Handle source = open_file(path);
  const Status found = source.status();
  if (found.kind != Kind::File) return std::nullopt;
  std::string bytes;
  size_t filled = 0;
  // One byte more than it should have, to see the end even if it has grown.
  for (size_t size = found.size + 1;; size *= 2) {
    if (size > kLargestSource + 1) {
      throw Failure{diagnose(E4341, std::format("{} is over the limit of 256 MiB a file", path))};
    }
    bytes.resize(size);
    for (size_t count = 1; filled < size && count > 0; filled += count) {
      count = source.read(bytes.data() + filled, size - filled);
    }
    if (filled < size) break;
  }
  bytes.resize(filled);
  return bytes;
}

bool read_in_parts(const std::string& path, const std::function<void(std::string_view)>& take) {
  const Handle source = open_file(path);
  const Status found = source.status();
  if (found.kind != Kind::File) return false;
  std::array<char, size_t{128} << 10> buffer;
  uint64_t total = 0;
  while (const size_t count = source.read(buffer.data(), buffer.size())) {
    take({buffer.data(), count});
    total += count;
    // A short read that ends where the file should has shown the end, and saves asking again.
    if (count < buffer.size() && total == found.size) break;
  }
  return true;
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

std::vector<DirEntry> list_folder(const std::string& path,
                                  const std::function<void(std::string_view)>& before_following) {
  std::vector<DirEntry> entries;
  each_entry(path, [&](std::string_view name, Kind kind) {
    if (kind == Kind::File || kind == Kind::Folder) {
      entries.push_back({std::string(name), kind == Kind::Folder});
    } else if (kind == Kind::Link) {
      if (before_following) before_following(name);
      if (auto entry = folder_entry(join_path(path, name))) entries.push_back(std::move(*entry));
    }
  });
  return entries;
}

void walk(const std::string& folder, const Visit& visit) {
  each_entry(folder, [&](std::string_view name, Kind kind) {
    const std::string path = join_path(folder, name);
    visit(path, kind);
    if (kind == Kind::Folder) walk(path, visit);
  });
}

void make_folders(const std::string& path, uint32_t umask) {
  if (path.empty() || status(path).kind == Kind::Folder) return;
  if (parent_path(path) != path) make_folders(std::string(parent_path(path)), umask);
  make_folder(path, umask);
}

std::string new_temporary_prefix() {
  static std::atomic<uint64_t> count = 0;
  return std::format("{}{}-{}-", kTemporary, system::process_id(), ++count);
}

bool is_temporary(std::string_view name) { return name.starts_with(kTemporary); }

void write_file(const std::string& path, std::string_view bytes, uint32_t umask) {
  make_folders(std::string(parent_path(path)), umask);
  const std::string temporary = join_path(parent_path(path), new_temporary_prefix());
  try {
    Handle file = create_file(temporary, umask);
    file.write(bytes);
    file.close();
    replace(temporary, path);
  } catch (const Failure&) {
    discard(temporary);
    throw;
  }
}

void copy_tree(const std::string& from, const std::string& to) {
  if (link_status(to).kind != Kind::Missing) fail("write", to, EEXIST);
  try {
    copy_entry(from, to);
  } catch (const Failure&) {
    discard(to);  // or a part would pass for the whole
    throw;
  }
  // The folders on the way to it may be just as new.
  for (std::string_view inner = to; parent_path(inner) != inner; inner = parent_path(inner)) {
    sync_folder(std::string(parent_path(inner)));
  }
}

void remove_tree(const std::string& path) {
  if (link_status(path).kind != Kind::Folder) return remove_file(path);
  each_entry(path, [&](std::string_view name, Kind) { remove_tree(join_path(path, name)); });
  if (!remove_if_empty(path)) fail("delete", path, ENOTEMPTY);
}

void discard(const std::string& path) try { remove_tree(path); } catch (const Failure&) {
  return;
}

void move_tree(const std::string& from, const std::string& to) {
  if (!rename(from, to)) fail("create the folder", to, EEXIST);
}

}  // namespace wowlua::disk
