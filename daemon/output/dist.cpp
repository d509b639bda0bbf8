#include "output/dist.h"

#include <algorithm>
#include <format>
#include <optional>

#include "output/ledger.h"
#include "output/litter.h"
#include "support/path.h"

namespace wowlua::output {
namespace {

constexpr std::string_view kIgnoreFile = ".gitignore";
constexpr std::string_view kIgnoreOfFirstRelease = "# Written by wowlua.\n*\n";

// The first line has a checksum of the others, which tells whether someone has edited them.
std::string signed_rules(std::string_view rules) {
  return std::format("# Written by wowlua ({:.8}), which leaves it alone once you edit it.\n{}",
                     to_hex(hash_bytes(rules)), rules);
}

bool is_our_ignore_file(std::string_view text) {
  return text == kIgnoreOfFirstRelease || text == signed_rules(text.substr(text.find('\n') + 1));
}

std::string rule_for(std::string_view path) {
  std::string rule = "/";
  for (const char c : path) {
    if (std::string_view("\\*?[ ").contains(c)) rule += '\\';
    rule += c == '\n' || c == '\r' ? '?' : c;
  }
  return rule + (parent_path(path) == kPackages && path.ends_with(".zip") ? "\n" : "/*\n");
}

}  // namespace

std::vector<std::string> ledgered_folders(const std::string& dist) {
  const std::string ledgers = join_path(dist, kLedgers);
  std::vector<std::string> folders;
  if (disk::link_status(ledgers).kind != disk::Kind::Folder) return folders;
  disk::walk(ledgers, [&](std::string_view entry, disk::Kind kind) {
    const std::string path = relative_path(entry, ledgers);
    if (kind == disk::Kind::File && path.ends_with(kLedgerSuffix) && !is_litter(file_name(path))) {
      folders.push_back(path.substr(0, path.size() - kLedgerSuffix.size()));
    }
  });
  std::ranges::sort(folders);
  return folders;
}

void ignore_outputs(const std::string& dist, const std::vector<std::string>& written,
                    uint32_t umask) {
  const std::string path = join_path(dist, kIgnoreFile);
  const std::optional<std::string> old = disk::read_file(path);
  const auto is_named = [&](const std::string& each) {
    return old->contains('\n' + rule_for(each));
  };
  if (old ? std::ranges::all_of(written, is_named) || !is_our_ignore_file(*old)
          : disk::link_status(path).kind != disk::Kind::Missing) {
    return;
  }
  // Of two processes, the later one then sees the ledgers of both.
  const disk::Handle lock = disk::lock_folder(dist);
  std::string rules = std::format("/{}\n{}", kIgnoreFile, rule_for(kLedgers));
  for (const std::string& folder : ledgered_folders(dist)) {
    if (folder != kPackages) {
      rules += rule_for(folder);
      continue;
    }
    Ledger zips(std::format("{}/{}/{}{}", dist, kLedgers, kPackages, kLedgerSuffix));
    zips.refresh();
    for (const auto& [name, hashes] : zips.files()) rules += rule_for(join_path(kPackages, name));
  }
  const std::string text = signed_rules(rules);
  if (text != old) disk::write_file(path, text, umask);
}

void remove_if_unused(const std::string& dist) {
  const std::string path = join_path(dist, kIgnoreFile);
  const auto is_spare = [](const DirEntry& entry) {
    return !entry.folder && (entry.name == kIgnoreFile || is_litter(entry.name));
  };
  if (!is_our_ignore_file(disk::read_file(path).value_or("")) ||
      !std::ranges::all_of(disk::list_folder(dist), is_spare)) {
    return;
  }
  disk::remove_file(path);
  remove_if_only_litter(WriterDisk::system(), dist);
}

}  // namespace wowlua::output
