#include "link/resolve.h"

#include "project/output_path.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

constexpr std::string_view kAddOns = "Interface/AddOns/";

std::string follow(std::string_view folder, std::string_view path) {
  if (starts_with_ignoring_case(path, kAddOns)) return join_path("..", path.substr(kAddOns.size()));
  return normalize_path(join_path(folder, path.substr(path.starts_with('/') ? 1 : 0)));
}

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

// A path may leave the AddOn folder and come back into it by name.
std::string Resolver::in_addon(std::string_view folder, std::string_view path) const {
  const std::string target = follow(folder, path);
  const std::string self = "../" + project_.name + "/";
  return starts_with_ignoring_case(target, self) ? target.substr(self.size()) : target;
}

std::string Resolver::in_project(std::string_view folder, std::string_view path) const {
  const std::string target = follow(folder, path);
  return leaves_root(target) ? source_path(project_, in_addon("", target)) : target;
}

Resolved Resolver::resolve_at(const LoadEntry& entry, FlavorId flavor) {
  Resolved result{{entry.path, entry.conditions}};
  for (const Expansion& expansion : expand_variables(entry, flavor)) {
    const auto [found, is_new] = found_.try_emplace(expansion.path);
    if (is_new) found->second = snapshot_.find(expansion.path);
    if (found->second) {
      result.link.files.push_back(*found->second);
      result.other_case = result.other_case || *found->second != expansion.path;
    } else if (expansion.required) {
      result.missing.push_back(expansion.path);
    }
  }
  if (!result.link.files.empty()) result.link.path = spell_like(entry.path, result.link.files[0]);
  return result;
}

Resolved Resolver::resolve(const LoadEntry& entry, FlavorId flavor, std::string_view xml) {
  LoadEntry beside{in_project(parent_path(xml), entry.path), entry.conditions};
  if (leaves_root(beside.path)) return {{std::move(beside.path), entry.conditions}};
  Resolved result = resolve_at(beside, flavor);
  if (!result.link.files.empty()) return result;
  // An author may name a module by what it is compiled to.
  if (has_extension(entry.path, ".lua")) {
    const std::string module = entry.path.substr(0, entry.path.rfind('.')) + ".wowlua";
    Resolved again = resolve_at({in_project(parent_path(xml), module), entry.conditions}, flavor);
    if (!again.link.files.empty()) return again;
  }
  if (xml.empty()) return result;
  // The client tries again from the addon's root, which an author may take the sources to be.
  for (const std::string_view root : {std::string_view(project_.source_folder), {}}) {
    Resolved again = resolve_at({in_project(root, entry.path), entry.conditions}, flavor);
    if (!again.link.files.empty()) return again;
  }
  return result;
}

std::optional<std::string> Resolver::respell(std::string_view written, std::string_view target,
                                             std::string_view xml) const {
  const std::string_view folder = parent_path(xml);
  if (equal_ignoring_case(in_addon(folder, written), target) ||
      equal_ignoring_case(in_addon("", written), target)) {
    return std::nullopt;
  }
  return with_backslashes(relative_path(target, folder));
}

}  // namespace wowlua
