#include <fcntl.h>

#include <cerrno>
#include <cstdio>

#include "disk/disk.h"

namespace wowlua::disk {

void replace(const std::string& temporary, const std::string& target, bool target_is_file) {
  // ext4 flushes a file that is renamed over another, but not one that is swapped with it. What a
  // power cut may then leave empty, the next process finds by its hash.
  if (target_is_file &&
      renameat2(AT_FDCWD, temporary.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) == 0) {
    remove_file(temporary);
  } else if (std::rename(temporary.c_str(), target.c_str()) != 0) {
    fail("replace", target, errno);
  }
}

}  // namespace wowlua::disk
