#include "output/content.h"

#include "disk/disk.h"

namespace wowlua {
namespace {

// The system takes one large write in half the time of many small ones.
void write_pieces(const disk::Handle& file, const std::vector<Piece>& pieces) {
  constexpr size_t kEnough = size_t{512} << 10;
  thread_local std::string gathered;
  gathered.clear();
  for (const Piece& piece : pieces) {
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

Hash write_content(const std::string& path, const Content& content, const SourceOf& source_of,
                   uint32_t umask) {
  disk::Handle file = disk::create_file(path, umask);
  write_pieces(file, content.pieces);
  const Hash hash =
      content.copy_of.empty() ? content.hash : write_copy(file, source_of(content.copy_of));
  file.close();
  return hash;
}

}  // namespace wowlua
