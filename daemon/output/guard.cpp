#include "output/guard.h"

#include <cerrno>
#include <format>

#include "disk/disk.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::output {

bool Guard::is_source_folder(const std::string& path) const {
  const disk::Status found = disk::status(path);
  // Some network drives give all their files the number 0.
  if (found.kind != disk::Kind::Folder || found.inode == 0) return false;
  if (!source_identities) {
    const std::set<std::string> innermost = source_folders();
    auto& identities = source_identities.emplace();
    std::set<std::string_view> seen;
    for (std::string_view folder : innermost) {
      for (; seen.insert(folder).second; folder = parent_path(folder)) {
        const disk::Status each = disk::status(std::string(folder));
        identities.emplace(each.device, each.inode);
      }
    }
  }
  return source_identities->contains({found.device, found.inode});
}

bool Guard::is_protected_by_name(const std::string& real_path) const {
  return holds_sources(real_path) || lowercase(real_path + "/").contains("/.git/") ||
         disk::link_status(join_path(real_path, ".git")).kind != disk::Kind::Missing;
}

bool Guard::is_protected(const std::string& path) const {
  return is_protected_by_name(disk::real_path(path)) || is_source_folder(path);
}

void Guard::allow_moving(const std::string& path, std::string_view why) const {
  if (is_protected(path)) throw Failure{protected_error(path)};
  if (disk::link_status(path).kind == disk::Kind::Folder) {
    disk::walk(path, [&](std::string_view entry, disk::Kind kind) {
      if (file_name(entry) == ".git" ||
          (kind == disk::Kind::Folder && is_source_folder(std::string(entry))) ||
          (kind == disk::Kind::Link && is_protected(std::string(entry)))) {
        throw Failure{protected_error(path)};
      }
    });
  }
  if (force) return;
  throw Failure{diagnose(E4331, std::format("{} {}, and wowlua did not write it", path, why), {},
                         "--force moves it to the backups in wowlua's home folder first")};
}

void require_way_to(const std::string& folder) {
  for (std::string part = folder; part != parent_path(part);
       part = std::string(parent_path(part))) {
    const disk::Kind kind = disk::status(part).kind;
    if (kind == disk::Kind::Folder) return;
    if (kind != disk::Kind::Missing) disk::fail("create the folder", part, EEXIST);
  }
}

Diagnostic protected_error(const std::string& path) {
  return diagnose(E4331,
                  std::format("{} is, holds or links to the sources or a git repository, so it is "
                              "never written",
                              path),
                  {}, "keep the checkout outside the folder that is built into");
}

}  // namespace wowlua::output
