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

}  // namespace

Hash write_content(const std::string& path, const Content& content, const SourceOf& source_of,
                   uint32_t umask) {
  const disk::Handle file = disk::create_file(path, umask);
  write_pieces(file, content.pieces);
  if (content.copy_of.empty()) return content.hash;
  Hasher hasher;
  const std::string source = source_of(content.copy_of);
  const bool found = disk::read_in_parts(source, [&](std::string_view part) {
    hasher.add(part);
    file.write(part);
  });
  if (!found) disk::fail("read", source, ENOENT);
  return hasher.finish();
}

}  // namespace wowlua
