#include "project/file_selector.h"

#include <algorithm>

#include "project/shipping.h"
#include "project/toc_file.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {

bool is_transient(std::string_view name) {
  constexpr std::string_view kEndings[] = {"~", ".tmp", ".swp", "___jb_tmp___", "___jb_old___"};
  return name.starts_with('.') || (name.starts_with('#') && name.ends_with('#')) ||
         name == "4913" || std::any_of(std::begin(kEndings), std::end(kEndings), [&](auto ending) {
           return name.ends_with(ending);
         });
}

bool is_source_name(std::string_view name) {
  return has_extension(name, ".lua") || has_extension(name, ".xml") ||
         (has_extension(name, ".wowlua") && !has_extension(name, ".test.wowlua"));
}

FileSelector::FileSelector(const FileRules& rules)
    : rules_(rules),
      assets_(rules.assets, {.ignore_case = true}),
      excluded_(rules.exclude_assets),
      plain_(rules.plain_copy) {}

Roles FileSelector::judge(const std::string& folder, const DirEntry& entry, bool all_assets) const {
  if (is_transient(entry.name)) return 0;
  const std::string path = join_path(folder, entry.name);
  return entry.folder ? judge_folder(path, all_assets) : judge_file(path, all_assets);
}

bool FileSelector::is_for_sources(const std::string& folder) const {
  const auto holds_it = [&](const std::string& outer) {
    return !outer.empty() && is_within(folder, outer);
  };
  return holds_it(rules_.libs_folder) || holds_it(rules_.source_folder.value_or(""));
}

// Only a pattern without wildcards at its end names a folder: `*.tga` takes in no `art.tga/`.
bool FileSelector::takes_whole(const std::string& folder) const {
  const std::vector<size_t> matches = assets_.matching(folder);
  return std::ranges::any_of(matches, [&](size_t index) {
    const std::string& pattern = rules_.assets[index];
    return pattern.find_first_of("*?{") == std::string::npos ||
           std::ranges::count(rules_.plain_copy, pattern) > 0;
  });
}

bool FileSelector::in_sources(std::string_view path) const {
  return rules_.source_folder && is_within(path, *rules_.source_folder);
}

bool FileSelector::is_library_top(std::string_view folder) const {
  return std::ranges::contains(rules_.libraries, folder) ||
         (!rules_.libs_folder.empty() && parent_path(folder) == rules_.libs_folder);
}

Roles FileSelector::judge_folder(const std::string& path, bool all_assets) const {
  if (equal_ignoring_case(path, rules_.out)) return 0;
  const bool to_sources = rules_.source_folder && is_within(*rules_.source_folder, path);
  if (path == "tests" && !rules_.addon_layout && !to_sources) return 0;
  Roles roles = to_sources || in_sources(path) ? kSource : 0;
  const auto lies_here = [&](const std::string& folder) { return is_within(folder, path); };
  if (!excluded_.matches(path) &&
      (all_assets || assets_.reaches_into(path) || assets_.matches(path) ||
       std::ranges::any_of(rules_.license_folders, lies_here))) {
    roles |= kAsset;
  }
  // A library that is loaded has its licence quoted, even if none of its assets are wanted.
  if (lies_here(rules_.libs_folder) || std::ranges::any_of(rules_.libraries, lies_here) ||
      is_library_top(path)) {
    roles |= kLicense;
  }
  if (!plain_.empty() && (roles || plain_.reaches_into(path) || plain_.covers(path))) {
    roles |= kPlainCopy;
  }
  return roles;
}

Roles FileSelector::judge_file(const std::string& path, bool all_assets) const {
  const bool in_root = !path.contains('/');
  if (in_root && is_bindings_file(path)) return kBindings;
  if (in_root && rules_.addon_layout &&
      (has_extension(path, ".toc") || path == "wowlua.json" || path == "wowlua.lock")) {
    return 0;
  }
  Roles roles = in_sources(path) && is_source_name(path) ? kSource : 0;
  const bool license = is_license_name(file_name(path));
  const std::string_view folder = parent_path(path);
  if ((all_assets || assets_.matches(path) ||
       (license && std::ranges::contains(rules_.license_folders, folder))) &&
      !excluded_.matches(path)) {
    roles |= kAsset;
  }
  // What a fetched library ignores is its own affair, and the author still owes it its notice.
  if (license && is_library_top(folder) &&
      (!excluded_.matches(path) || std::ranges::contains(rules_.libraries, folder))) {
    roles |= kLicense;
  }
  if (!plain_.empty() && (has_extension(path, ".lua") || has_extension(path, ".xml")) &&
      (plain_.covers(path) ||
       (in_sources(path) && plain_.covers(relative_path(path, *rules_.source_folder))))) {
    roles |= kPlainCopy;
  }
  return roles;
}

}  // namespace wowlua
