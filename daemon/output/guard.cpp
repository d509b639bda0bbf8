#include "output/guard.h"

#include <format>

#include "disk/disk.h"
#include "support/path.h"

namespace wowlua {

bool Guard::is_protected(const std::string& path) const {
  const std::string real = disk::real_path(path);
  return holds_sources(real) || (real + "/").contains("/.git/") ||
         disk::link_status(join_path(real, ".git")).kind != disk::Kind::Missing;
}

void Guard::allow_moving(const std::string& path) const {
  if (is_protected(path)) throw Failure{protected_error(path)};
  if (disk::link_status(path).kind == disk::Kind::Folder) {
    disk::walk(path, [&](std::string_view entry, disk::Kind kind) {
      if (file_name(entry) == ".git" ||
          (kind == disk::Kind::Link && is_protected(std::string(entry)))) {
        throw Failure{protected_error(path)};
      }
    });
  }
  if (force) return;
  throw Failure{error("E4331", std::format("{} is in the way, and wowlua did not write it", path),
                      {}, "--force moves it to the backups in wowlua's home folder first")};
}

Diagnostic protected_error(const std::string& path) {
  return error("E4331",
               std::format("{} is, holds or links to the sources or a git repository, so it is "
                           "never written",
                           path),
               {}, "keep the checkout outside the folder that is built into");
}

}  // namespace wowlua
