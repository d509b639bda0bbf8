#include <fcntl.h>
#include <sys/vfs.h>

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

Drive drive_of(const std::string& folder) {
  struct statfs drive{};
  if (statfs(folder.c_str(), &drive) != 0) return Drive::Local;
  switch (static_cast<uint32_t>(drive.f_type)) {
    case 0x01021997:  // 9P, in WSL 2
    case 0x53464846:  // WSL 1
      return Drive::Wsl;
    case 0x00006969:  // NFS
    case 0x0000517B:  // SMB
    case 0xFE534D42:  // SMB 2
    case 0xFF534D42:  // CIFS
    case 0x65735546:  // FUSE: sshfs, virtiofs
    case 0x786F4256:  // VirtualBox shared folders
    case 0x00C36400:  // Ceph
    case 0x5346414F:  // AFS
      return Drive::Remote;
    default: return Drive::Local;
  }
}

}  // namespace wowlua::disk
