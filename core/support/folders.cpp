#include "support/folders.h"

#include <algorithm>

#include "support/diagnostic.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {

std::shared_ptr<const std::string> Subfolder::read(const std::string& path) {
  return tree_.read(join_path(folder_, path));
}

std::vector<DirEntry> Subfolder::list(const std::string& folder, Filter keep) {
  return tree_.list(join_path(folder_, folder), std::move(keep));
}

std::optional<std::string> Subfolder::find(const std::string& path) {
  std::optional<std::string> found = tree_.find(join_path(folder_, path));
  if (found && !folder_.empty()) found->erase(0, folder_.size() + 1);
  return found;
}

std::shared_ptr<const std::string> read_text(Snapshot& snapshot, const std::string& path,
                                             Code code) {
  std::shared_ptr<const std::string> bytes = snapshot.read(path);
  if (bytes && (is_utf16(*bytes) || bytes->find('\0') < 2)) {
    throw Failure{diagnose(code, "this file is saved as UTF-16", {path, 1, 1}, "save it as UTF-8")};
  }
  return bytes;
}

bool is_transient(std::string_view name) {
  constexpr std::string_view kEndings[] = {"~", ".tmp", ".swp", "___jb_tmp___", "___jb_old___"};
  return name.starts_with('.') || (name.starts_with('#') && name.ends_with('#')) ||
         name == "4913" || std::any_of(std::begin(kEndings), std::end(kEndings), [&](auto ending) {
           return name.ends_with(ending);
         });
}

bool has_files(Snapshot& tree, const std::string& folder) {
  return !tree.list(folder, [](const DirEntry& entry) { return !is_transient(entry.name); })
              .empty();
}

std::optional<std::string> find_folder(Snapshot& snapshot, const std::string& path) {
  std::string found;
  for (const std::string_view part : split(path, "/")) {
    const std::vector<DirEntry> entries =
        snapshot.list(found, [name = std::string(part)](const DirEntry& entry) {
          return entry.folder && equal_ignoring_case(entry.name, name);
        });
    if (entries.empty()) return std::nullopt;
    const bool exact = std::ranges::contains(entries, part, &DirEntry::name);
    found = join_path(found, exact ? part : entries[0].name);
  }
  return found;
}

std::string spell_as_on_disk(Snapshot& tree, const std::string& path) {
  std::string spelled;
  for (const std::string_view part : split(path, "/")) {
    spelled = join_path(spelled, part);
    spelled = find_folder(tree, spelled).value_or(spelled);
  }
  return spelled;
}

bool is_within_any_case(std::string_view path, std::string_view folder) {
  return starts_with_ignoring_case(path, folder) && is_within(path, path.substr(0, folder.size()));
}

}  // namespace wowlua
