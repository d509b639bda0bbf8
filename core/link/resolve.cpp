#include "link/resolve.h"

#include "project/references.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::link {
namespace {

// The disk's letter case for each name of `written` that holds no variable.
std::string spell_like(std::string_view written, std::string_view on_disk) {
  const std::vector<std::string_view> ours = split(written, "/");
  const std::vector<std::string_view> theirs = split(on_disk, "/");
  std::string result;
  for (size_t i = 0; i < ours.size(); ++i) {
    const bool same = i < theirs.size() && equal_ignoring_case(ours[i], theirs[i]);
    result = join_path(result, same ? theirs[i] : ours[i]);
  }
  return result;
}

}  // namespace

Resolved Resolver::resolve_at(const toc::LoadEntry& entry, FlavorId flavor) {
  Resolved result{{entry.path, entry.conditions}};
  for (const toc::Expansion& expansion : toc::expand_variables(entry, flavor)) {
    const auto [found, is_new] = found_.try_emplace(expansion.path);
    if (is_new) found->second = snapshot_.find(expansion.path);
    if (found->second) {
      result.reference.files.push_back(*found->second);
      result.other_case = result.other_case || *found->second != expansion.path;
    } else if (expansion.required) {
      result.missing.push_back(expansion.path);
    }
  }
  if (!result.reference.files.empty())
    result.reference.path = spell_like(entry.path, result.reference.files[0]);
  return result;
}

Resolved Resolver::resolve(const toc::LoadEntry& entry, FlavorId flavor, std::string_view xml) {
  const std::vector<std::string> paths = project::reference_paths(project_, entry.path, xml);
  if (leaves_root(paths[0])) return {{paths[0], entry.conditions}};
  Resolved result = resolve_at({paths[0], entry.conditions}, flavor);
  for (size_t i = 1; i < paths.size() && result.reference.files.empty(); ++i) {
    Resolved again = resolve_at({paths[i], entry.conditions}, flavor);
    if (!again.reference.files.empty()) return again;
  }
  return result;
}

std::optional<std::string> Resolver::respell(std::string_view written, std::string_view target,
                                             std::string_view xml) const {
  const std::string_view folder = parent_path(xml);
  if (equal_ignoring_case(project::path_in_addon(project_.name, folder, written), target) ||
      equal_ignoring_case(project::path_in_addon(project_.name, "", written), target)) {
    return std::nullopt;
  }
  return with_backslashes(relative_path(target, folder));
}

}  // namespace wowlua::link
