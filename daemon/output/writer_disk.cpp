#include "output/writer_disk.h"

#include "support/diagnostic.h"
#include "support/path.h"

namespace wowlua {

WriterDisk& WriterDisk::system() {
  static WriterDisk real;
  return real;
}

disk::Status WriterDisk::status(const std::string& path) { return disk::link_status(path); }

Hash WriterDisk::hash(const std::string& path) { return disk::hash_file(path); }

std::optional<std::string> WriterDisk::read(const std::string& path) {
  return disk::read_file(path);
}

WriterDisk::Listing WriterDisk::list(const std::string& folder) {
  Listing entries;
  disk::each_entry(
      folder, [&](std::string_view name, disk::Kind kind) { entries.emplace_back(name, kind); });
  return entries;
}

disk::Handle WriterDisk::lock(const std::string& folder) { return disk::lock_folder(folder); }

bool WriterDisk::make_folder(const std::string& path, uint32_t umask) {
  disk::make_folders(std::string(parent_path(path)), umask);
  return disk::make_folder(path, umask);
}

Hash WriterDisk::create(const std::string& path, const Content& content, const SourceOf& source_of,
                        uint32_t umask) {
  return write_content(path, content, source_of, umask);
}

void WriterDisk::write(const std::string& path, std::string_view bytes, uint32_t umask) {
  disk::write_file(path, bytes, umask);
}

void WriterDisk::append(const std::string& path, std::string_view bytes) {
  disk::Handle file = disk::append_to_file(path);
  file.write(bytes);
  file.close();
}

void WriterDisk::copy_tree(const std::string& from, const std::string& to) {
  disk::copy_tree(from, to);
}

bool WriterDisk::rename(const std::string& from, const std::string& to) {
  return disk::rename(from, to);
}

bool WriterDisk::exchange(const std::string& one, const std::string& other) {
  return disk::exchange(one, other);
}

void WriterDisk::replace(const std::string& temporary, const std::string& target) {
  disk::replace(temporary, target);
}

void WriterDisk::remove_file(const std::string& path) { disk::remove_file(path); }

bool WriterDisk::remove_if_empty(const std::string& folder) {
  return disk::remove_if_empty(folder);
}

OnDisk WriterDisk::look(const std::string& path) {
  const disk::Kind kind = status(path).kind;
  return {kind, kind == disk::Kind::File ? hash(path) : Hash{}};
}

void WriterDisk::discard(const std::string& temporary) try {
  remove_file(temporary);
} catch (const Failure&) {
  return;
}

}  // namespace wowlua
