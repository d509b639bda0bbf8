#include <fcntl.h>
#include <sys/vfs.h>

#include <cerrno>
#include <cstdio>

#include "disk/disk.h"

namespace wowlua::disk {

// ext4 flushes a file that is renamed over another, but not one that is swapped with it. What a
// power cut may then leave empty, the next process finds by its hash.
bool exchange(const std::string& one, const std::string& other) {
  return renameat2(AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), RENAME_EXCHANGE) == 0;
}

bool rename(const std::string& from, const std::string& to) {
  int result = renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE);
  // NFS and the drives of WSL take no flags.
  if (result != 0 && (errno == EINVAL || errno == ENOSYS)) {
    if (link_status(to).kind != Kind::Missing) return false;
    result = std::rename(from.c_str(), to.c_str());
  }
  if (result != 0 && errno != ENOENT && errno != EEXIST && errno != EXDEV)
    fail("move", from, errno);
  return result == 0;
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
