#include "output/ledger.h"

#include <algorithm>

#include "support/diagnostic.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::output {
namespace {

constexpr std::string_view kTitle = "wowlua ledger ";
constexpr std::string_view kVersion = "1";
constexpr size_t kHashDigits = 32;
constexpr size_t kSpareLines = 1024;

// A file's name may hold a line break, but never a zero byte.
std::string swap_bytes(std::string_view text, char from, char to) {
  std::string result(text);
  std::ranges::replace(result, from, to);
  return result;
}

std::string format(const Ledger::Entries& entries) {
  std::string text;
  for (const auto& [path, hash] : entries) {
    text.append(to_hex(hash)).append(" ").append(swap_bytes(path, '\n', '\0')).append("\n");
  }
  return text;
}

bool stays_inside(std::string_view path) {
  const std::vector<std::string_view> names = split(path, "/");
  return !names.empty() && !path.starts_with('/') && std::ranges::count(names, "..") == 0;
}

}  // namespace

bool Ledger::refresh() {
  const disk::Status now = disk_.status(path_);
  if (now == seen_) return false;
  const std::string text = disk_.read(path_).value_or("");
  const std::vector<std::string_view> lines = split(text, "\n");
  const bool titled = text.starts_with(kTitle) && text.contains('\n');
  if (titled && trim(lines[0].substr(kTitle.size())) != kVersion) {
    throw Failure{diagnose(E4331, path_ + " was written by a newer wowlua", {}, "update wowlua")};
  }
  seen_ = now;
  torn_ = !titled || !text.ends_with('\n');
  files_.clear();
  lines_ = lines.size();
  for (size_t i = 1; titled && i < lines.size() - (torn_ ? 1 : 0); ++i) {
    const std::optional<Hash> hash = from_hex(lines[i].substr(0, kHashDigits));
    const std::string_view path = lines[i].substr(std::min(kHashDigits + 1, lines[i].size()));
    if (hash && stays_inside(path)) files_[swap_bytes(path, '\0', '\n')].push_back(*hash);
  }
  return true;
}

bool Ledger::wrote(const std::string& path, Hash hash) const {
  const auto found = files_.find(path);
  return found != files_.end() && std::ranges::count(found->second, hash) > 0;
}

void Ledger::add(const Entries& entries, uint32_t umask) {
  if (!exists() || torn_) {
    Entries all = entries;
    for (const auto& [path, hashes] : files_) {
      for (const Hash hash : hashes) all.emplace_back(path, hash);
    }
    return rewrite(all, umask);
  }
  if (entries.empty()) return;
  disk_.append(path_, format(entries));
  seen_ = disk_.status(path_);
  lines_ += entries.size();
  for (const auto& [path, hash] : entries) files_[path].push_back(hash);
}

bool Ledger::is_bloated() const { return lines_ > 2 * files_.size() + kSpareLines; }

void Ledger::rewrite(const Entries& entries, uint32_t umask) {
  disk_.write(path_, std::string(kTitle).append(kVersion) + "\n" + format(entries), umask);
  seen_ = disk_.status(path_);
  torn_ = false;
  lines_ = entries.size();
  files_.clear();
  for (const auto& [path, hash] : entries) files_[path].push_back(hash);
}

void Ledger::erase() {
  disk_.remove_file(path_);
  refresh();
}

}  // namespace wowlua::output
