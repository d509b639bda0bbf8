#include <cerrno>

#include "disk/disk.h"

namespace wowlua::disk {

void replace(const std::string& temporary, const std::string& target, bool /*target_is_file*/) {
  if (!rename(temporary, target)) fail("replace", target, errno);
}

// It makes no difference, as all drives are swept.
Drive drive_of(const std::string& /*folder*/) { return Drive::Local; }

}  // namespace wowlua::disk
