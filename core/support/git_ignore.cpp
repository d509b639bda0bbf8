#include "support/git_ignore.h"

#include <algorithm>

#include "support/path.h"
#include "support/text.h"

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

std::optional<std::vector<std::string>> index_paths(std::string_view bytes, size_t hash_size) {
  constexpr size_t kStatSize = 40;
  constexpr size_t kLongestCounted = 0xFFF;
  constexpr size_t kExtended = 0x4000;
  const bool compressed = big_endian(bytes.substr(4, 4)) == 4;
  std::vector<std::string> paths;
  std::string path;
  for (size_t left = big_endian(bytes.substr(8, 4)), at = 12; left > 0; --left) {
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
    if (path.empty() || path.size() > 8 * kLongestCounted ||
        (flags & kLongestCounted) != std::min(path.size(), kLongestCounted)) {
      return std::nullopt;
    }
    paths.push_back(path);
    at = compressed ? end + 1 : start + (end - start + 8) / 8 * 8;
  }
  return paths;
}

}  // namespace

IgnoreRules::IgnoreRules(std::string folder, std::string_view text) : folder_(std::move(folder)) {
  for (text = without_bom(text); !text.empty();) {
    std::string_view line = take_line(text);
    while (line.ends_with(' ') && !line.ends_with("\\ ")) line.remove_suffix(1);
    if (line.empty() || line[0] == '#') continue;
    const bool negated = line[0] == '!';
    if (negated) line.remove_prefix(1);
    const bool folders_only = line.ends_with('/');
    if (folders_only) line.remove_suffix(1);
    const bool anchored = line.find('/') != std::string_view::npos;
    if (line.starts_with('/')) line.remove_prefix(1);
    rules_.push_back({Glob(line, {.git = true}), negated, folders_only, anchored});
  }
}

std::optional<bool> IgnoreRules::ignores(std::string_view path, bool is_folder) const {
  if (!folder_.empty()) path.remove_prefix(folder_.size() + 1);
  const std::string_view name = file_name(path);
  for (auto rule = rules_.rbegin(); rule != rules_.rend(); ++rule) {
    if ((is_folder || !rule->folders_only) && rule->glob.matches(rule->anchored ? path : name)) {
      return !rule->negated;
    }
  }
  return std::nullopt;
}

std::vector<std::string> read_git_index(std::string_view bytes) {
  if (bytes.size() < 12 || !bytes.starts_with("DIRC")) return {};
  // The index does not name its hash; with the wrong size, the paths' lengths do not add up.
  for (const size_t hash_size : {20U, 32U}) {
    if (auto paths = index_paths(bytes, hash_size)) {
      if (!std::is_sorted(paths->begin(), paths->end())) break;
      return std::move(*paths);
    }
  }
  return {};
}

}  // namespace wowlua
