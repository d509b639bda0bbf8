#include "sources/root.h"

#include <algorithm>

#include "command.h"
#include "disk/project_files.h"
#include "support/path.h"
#include "workspace/workspace.h"

namespace wowlua::sources {

using namespace workspace;

namespace {

constexpr std::string_view kDescriptions[] = {"wowlua.json", ".pkgmeta", "pkgmeta.yaml"};

bool exists(const std::string& folder, std::string_view name) {
  return disk::link_status(join_path(folder, name)).kind != disk::Kind::Missing;
}

bool is_described(const std::string& folder) {
  return std::ranges::any_of(kDescriptions, std::bind_front(exists, folder));
}

bool claims(const std::string& folder, const std::string& member) {
  if (!is_described(folder)) return false;
  return is_member_folder(disk::PlainFolder(folder).inputs(), relative_path(member, folder));
}

// No workspace reaches into another repository.
std::string workspace_of(const std::string& project) try {
  for (std::string folder = project; folder != parent_path(folder) && !exists(folder, ".git");) {
    folder = std::string(parent_path(folder));
    if (!folder.empty() && claims(folder, project)) return folder;
  }
  return project;
} catch (const Failure&) {
  return project;
}

}  // namespace

bool RootFinder::is_project(const std::string& folder) {
  if (parent_path(last_toc_) == folder && disk::status(last_toc_).kind == disk::Kind::File)
    return true;
  if (is_described(folder)) return true;
  for (const DirEntry& entry : disk::list_folder(folder)) {
    if (entry.folder || !has_extension(entry.name, ".toc")) continue;
    last_toc_ = join_path(folder, entry.name);
    return true;
  }
  return false;
}

std::string RootFinder::find(const protocol::Request& request) {
  if (!request.manifest.empty()) {
    const std::string manifest = disk::absolute(request.manifest, request.directory);
    if (disk::status(manifest).kind != disk::Kind::File) disk::fail("read", manifest, ENOENT);
    const std::string folder = disk::real_path(std::string(parent_path(manifest)));
    return file_name(manifest) == kDescriptions[0] ? workspace_of(folder) : folder;
  }
  std::string directory = disk::real_path(request.directory);
  if (find_command(request.command)->has(Command::kInThisFolder)) return directory;
  try {
    for (std::string folder = directory; folder != parent_path(folder);
         folder = std::string(parent_path(folder))) {
      if (is_project(folder)) return workspace_of(folder);
    }
  } catch (const Failure&) {
    // A folder that may not be listed ends the search.
  }
  return directory;
}

}  // namespace wowlua::sources
