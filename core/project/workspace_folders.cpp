#include <algorithm>

#include "project/files.h"
#include "project/manifest.h"
#include "project/root_tocs.h"
#include "project/workspace_reader.h"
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

Json read_manifest(Snapshot& tree, const std::string& path, Diagnostics& diagnostics) {
  try {
    const auto text = read_text(tree, path, "E4001");
    if (!text) return {};
    Report report{path, diagnostics};
    if (std::optional<Json> manifest = parse_manifest(*text, report)) return std::move(*manifest);
  } catch (const Failure& failure) {
    diagnostics.push_back(failure.diagnostic);
  }
  return Json::of(Json::Kind::Null);
}

std::string spell_as_on_disk(Snapshot& tree, const std::string& path) {
  std::string spelled;
  for (const std::string_view part : split(path, "/")) {
    spelled = join_path(spelled, part);
    spelled = find_folder(tree, spelled).value_or(spelled);
  }
  return spelled;
}

bool has_files(Snapshot& tree, const std::string& folder) {
  return !tree.list(folder, [](const DirEntry& entry) { return !is_transient(entry.name); })
              .empty();
}

GlobSet folder_globs(const Json& list) {
  std::vector<std::string> globs = list.texts();
  for (std::string& glob : globs) glob = normalize_path(glob);
  return GlobSet(globs);
}

bool is_listed(const Json& workspace, const std::string& folder) {
  return folder_globs(workspace["members"]).matches(folder) &&
         !folder_globs(workspace["exclude"]).covers(folder);
}

bool is_member_folder(Snapshot& snapshot, const std::string& path) {
  const std::string name = ProjectRequest().manifest;
  Diagnostics unused;
  const Json manifest = read_manifest(snapshot, name, unused);
  if (is_listed(manifest["workspace"], path) && snapshot.read(join_path(path, name))) {
    return true;
  }
  if (manifest && !manifest["compat"]["pkgmeta"].flag_or(false)) return false;
  const Pkgmeta pkgmeta = read_pkgmeta(snapshot);
  if (pkgmeta.move_folders.empty()) {
    return !pkgmeta.file.empty() && parent_path(path).empty() && list_tocs(snapshot, "").empty();
  }
  return std::ranges::any_of(pkgmeta.move_folders, [&](const Pkgmeta::Move& move) {
    return parent_path(move.to).empty() &&
           equal_ignoring_case(move.from.substr(move.from.find('/') + 1), path);
  });
}

}  // namespace wowlua
