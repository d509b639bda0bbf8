#include "support/git_index.h"

#include <algorithm>
#include <format>
#include <optional>

namespace wowlua {
namespace {

size_t big_endian(std::string_view bytes) {
  size_t value = 0;
  for (const char c : bytes) value = value << 8 | static_cast<unsigned char>(c);
  return value;
}

// Version 4 starts each path with how many bytes to drop from the one before.
std::optional<size_t> take_count(std::string_view bytes, size_t& at) {
  size_t value = 0;
  for (const size_t end = std::min(at + 3, bytes.size()); at < end; ++value) {
    const auto next = static_cast<unsigned char>(bytes[at++]);
    value = value << 7 | (next & 127U);
    if (next < 128) return value;
  }
  return std::nullopt;
}

struct Index {
  std::vector<std::string> paths;
  std::string shared;   // the file that has the rest, if it is split
  std::string removed;  // a bitmap of the entries there that no longer count
};

void read_link(std::string_view extensions, size_t hash_size, Index& index) {
  for (size_t at = 0; at + 8 + hash_size < extensions.size();
       at += 8 + big_endian(extensions.substr(at + 4, 4))) {
    if (extensions.substr(at, 4) != "link") continue;
    index.shared = "sharedindex.";
    for (const char c : extensions.substr(at + 8, hash_size))
      index.shared += std::format("{:02x}", static_cast<unsigned char>(c));
    const std::string_view body =
        extensions.substr(at + 8, big_endian(extensions.substr(at + 4, 4)));
    index.removed = body.substr(std::min(hash_size, body.size()));
    return;
  }
}

// The bitmap is in git's EWAH form: after two counts come 64-bit words. A marker word gives a run
// of words whose bits are all alike, and the number of plain words that follow it.
void drop_removed(std::string_view bitmap, std::vector<std::string>& paths) {
  if (bitmap.size() < 8) return;
  const std::string_view words = bitmap.substr(8, 8 * big_endian(bitmap.substr(4, 4)));
  size_t position = 0;
  size_t plain = 0;
  for (size_t at = 0; at + 8 <= words.size(); at += 8) {
    const size_t word = big_endian(words.substr(at, 8));
    const size_t bits = plain > 0 ? 64 : 64 * ((word >> 1) & 0xFFFFFFFF);
    for (size_t bit = 0; bit < bits && position < paths.size(); ++bit, ++position) {
      if (((plain > 0 ? word >> bit : word) & 1) != 0) paths[position].clear();
    }
    plain = plain > 0 ? plain - 1 : word >> 33;
  }
  std::erase(paths, "");
}

std::optional<Index> parse_index(std::string_view bytes, size_t hash_size) {
  constexpr size_t kStatSize = 40;
  constexpr size_t kLongestCounted = 0xFFF;
  constexpr size_t kExtended = 0x4000;
  const bool compressed = big_endian(bytes.substr(4, 4)) == 4;
  std::vector<std::string> paths;
  std::string path;
  size_t at = 12;
  for (size_t left = big_endian(bytes.substr(8, 4)); left > 0; --left) {
    const size_t start = at;
    at += kStatSize + hash_size + 2;
    if (at > bytes.size()) return std::nullopt;
    const size_t flags = big_endian(bytes.substr(at - 2, 2));
    if (flags & kExtended) at += 2;
    const std::optional<size_t> dropped = compressed ? take_count(bytes, at) : path.size();
    const size_t end = bytes.find('\0', at);
    if (!dropped || *dropped > path.size() || end == std::string_view::npos) return std::nullopt;
    path.resize(path.size() - *dropped);
    path += bytes.substr(at, end - at);
    if (path.size() > 8 * kLongestCounted ||
        (flags & kLongestCounted) != std::min(path.size(), kLongestCounted)) {
      return std::nullopt;
    }
    // A split index leaves out the paths that the shared one has.
    if (!path.empty()) paths.push_back(path);
    at = compressed ? end + 1 : start + (end - start + 8) / 8 * 8;
  }
  if (!std::ranges::is_sorted(paths)) return std::nullopt;
  Index index{std::move(paths)};
  read_link(bytes.substr(std::min(at, bytes.size())), hash_size, index);
  return index;
}

Index read_index(const std::shared_ptr<const std::string>& bytes) {
  if (!bytes || bytes->size() < 12 || !bytes->starts_with("DIRC")) return {};
  // The index does not name its hash; with the wrong size, the paths' lengths do not add up.
  for (const size_t hash_size : {20U, 32U}) {
    std::optional<Index> index = parse_index(*bytes, hash_size);
    if (index && !(index->paths.empty() && index->shared.empty())) return std::move(*index);
  }
  return {};
}

}  // namespace

std::vector<std::string> read_git_index(const ReadGitFile& read) {
  Index own = read_index(read("index"));
  if (own.shared.empty()) return std::move(own.paths);
  std::vector<std::string> shared = read_index(read(own.shared)).paths;
  drop_removed(own.removed, shared);
  std::vector<std::string> all;
  std::ranges::set_union(own.paths, shared, std::back_inserter(all));
  return all;
}

}  // namespace wowlua
