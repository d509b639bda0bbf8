#include "output/writer_disk.h"

#include <cerrno>

#include "support/diagnostic.h"
#include "support/path.h"

namespace wowlua::output {
namespace {

// The system takes one large write in half the time of many small ones.
void write_pieces(const disk::Handle& file, const std::vector<pipeline::Piece>& pieces) {
  constexpr size_t kEnough = size_t{512} << 10;
  thread_local std::string gathered;
  gathered.clear();
  for (const pipeline::Piece& piece : pieces) {
    const bool alone = pieces.size() == 1 || piece.bytes().size() > kEnough;
    if (!alone) gathered += piece.bytes();
    if (!alone && gathered.size() < kEnough) continue;
    file.write(gathered);
    gathered.clear();
    if (alone) file.write(piece.bytes());
  }
  file.write(gathered);
}

Hash write_copy(const disk::Handle& file, const std::string& source) {
  Hasher hasher;
  const bool found = disk::read_in_parts(source, [&](std::string_view part) {
    hasher.add(part);
    file.write(part);
  });
  if (!found) disk::fail("read", source, ENOENT);
  return hasher.finish();
}

}  // namespace

WriterDisk& WriterDisk::system() {
  static WriterDisk real;
  return real;
}

WriterDisk::Listing WriterDisk::list(const std::string& folder) {
  Listing entries;
  disk::each_entry(
      folder, [&](std::string_view name, disk::Kind kind) { entries.emplace_back(name, kind); });
  return entries;
}

bool WriterDisk::make_folder(const std::string& path, uint32_t umask) {
  disk::make_folders(std::string(parent_path(path)), umask);
  return disk::make_folder(path, umask);
}

Hash WriterDisk::create(const std::string& path, const pipeline::Content& content,
                        const SourceOf& source_of, uint32_t umask) {
  disk::Handle file = disk::create_file(path, umask);
  write_pieces(file, content.pieces);
  const Hash hash =
      content.copy_of.empty() ? content.hash : write_copy(file, source_of(content.copy_of));
  file.close();
  return hash;
}

void WriterDisk::append(const std::string& path, std::string_view bytes) {
  disk::Handle file = disk::append_to_file(path);
  file.write(bytes);
  file.close();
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

}  // namespace wowlua::output
