#include "output/guard.h"

#include <cerrno>
#include <format>
#include <utility>

#include "disk/disk.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

// The folders that hold the sources, at any depth, under whichever names.
class SourceFolders {
 public:
  explicit SourceFolders(const std::set<std::string>& innermost) {
    std::set<std::string_view> seen;
    for (std::string_view folder : innermost) {
      for (; seen.insert(folder).second; folder = parent_path(folder)) {
        const disk::Status found = disk::status(std::string(folder));
        // Some network drives give all their files the number 0.
        if (found.inode != 0) identities_.emplace(found.device, found.inode);
      }
    }
  }

  bool contains(const std::string& path) const {
    const disk::Status found = disk::status(path);
    return identities_.contains({found.device, found.inode});
  }

 private:
  std::set<std::pair<uint64_t, uint64_t>> identities_;
};

}  // namespace

bool Guard::is_protected_by_name(const std::string& path) const {
  const std::string real = disk::real_path(path);
  return holds_sources(real) || lowercase(real + "/").contains("/.git/") ||
         disk::link_status(join_path(real, ".git")).kind != disk::Kind::Missing;
}

bool Guard::is_protected(const std::string& path) const {
  return is_protected_by_name(path) || (disk::status(path).kind == disk::Kind::Folder &&
                                        SourceFolders(source_folders()).contains(path));
}

void Guard::allow_moving(const std::string& path, std::string_view why) const {
  const SourceFolders sources(source_folders());
  if (is_protected_by_name(path) || sources.contains(path)) throw Failure{protected_error(path)};
  if (disk::link_status(path).kind == disk::Kind::Folder) {
    disk::walk(path, [&](std::string_view entry, disk::Kind kind) {
      if (file_name(entry) == ".git" ||
          (kind != disk::Kind::File && sources.contains(std::string(entry))) ||
          (kind == disk::Kind::Link && is_protected_by_name(std::string(entry)))) {
        throw Failure{protected_error(path)};
      }
    });
  }
  if (force) return;
  throw Failure{error("E4331", std::format("{} {}, and wowlua did not write it", path, why), {},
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
  return error("E4331",
               std::format("{} is, holds or links to the sources or a git repository, so it is "
                           "never written",
                           path),
               {}, "keep the checkout outside the folder that is built into");
}

}  // namespace wowlua
