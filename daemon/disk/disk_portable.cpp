#include <cerrno>
#include <cstdio>

#include "disk/disk.h"

namespace wowlua::disk {

bool exchange(const std::string& /*one*/, const std::string& /*other*/) { return false; }

bool rename(const std::string& from, const std::string& to) {
  if (link_status(to).kind != Kind::Missing) return false;
  if (std::rename(from.c_str(), to.c_str()) == 0) return true;
  if (errno != ENOENT && errno != EXDEV) fail("move", from, errno);
  return false;
}

// It makes no difference, as all drives are swept.
Drive drive_of(const std::string& /*folder*/) { return Drive::Local; }

}  // namespace wowlua::disk
