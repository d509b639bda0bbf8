#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <type_traits>
#include <utility>

#include "disk/disk.h"
#include "support/path.h"

namespace wowlua::disk {
namespace {

bool is_absent(int error_number) {
  return error_number == ENOENT || error_number == ENOTDIR || error_number == ELOOP ||
         error_number == ENAMETOOLONG;
}

Status convert(const struct stat& raw) {
  const auto nanoseconds = [](timespec time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; };
  const Kind kind = S_ISREG(raw.st_mode)   ? Kind::File
                    : S_ISDIR(raw.st_mode) ? Kind::Folder
                    : S_ISLNK(raw.st_mode) ? Kind::Link
                                           : Kind::Other;
  return {kind,
          static_cast<std::make_unsigned_t<dev_t>>(raw.st_dev),  // signed on macOS
          raw.st_ino,
          static_cast<uint64_t>(raw.st_size),
          raw.st_nlink,
          nanoseconds(raw.st_mtim),
          nanoseconds(raw.st_ctim)};
}

int descriptor_of(system::Native native) { return static_cast<int>(native); }

}  // namespace

Status status(const std::string& path) {
  struct stat raw{};
  return stat(path.c_str(), &raw) == 0 ? convert(raw) : Status{};
}

Status link_status(const std::string& path) {
  struct stat raw{};
  return lstat(path.c_str(), &raw) == 0 ? convert(raw) : Status{};
}

bool is_absolute(const std::string& path) { return path.starts_with('/'); }

std::string absolute(const std::string& path, const std::string& directory) {
  return std::filesystem::path(directory) / path;
}

std::string real_path(const std::string& path) {
  // Every save asks, about folders that exist. For those, this takes half the system calls.
  std::error_code absent;
  std::string real = std::filesystem::canonical(path, absent);
  if (!absent) return real;
  std::error_code link_loop;
  real = std::filesystem::weakly_canonical(path, link_loop);
  if (link_loop) real = std::filesystem::path(path).lexically_normal();
  if (real.size() > 1 && real.ends_with('/')) real.pop_back();
  return real;
}

void each_entry(const std::string& folder, const Visit& visit) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  if (!listing && !is_absent(errno)) fail("list", folder, errno);
  while (listing) {
    errno = 0;  // nothing else tells the end from a failure
    const dirent* raw = readdir(listing.get());
    if (raw == nullptr && errno != 0 && !is_absent(errno)) fail("list", folder, errno);
    if (raw == nullptr) return;
    const std::string_view name = raw->d_name;
    if (name == "." || name == "..") continue;
    struct stat own{};
    if (raw->d_type == DT_REG || raw->d_type == DT_DIR) {
      visit(name, raw->d_type == DT_REG ? Kind::File : Kind::Folder);
    } else if (fstatat(dirfd(listing.get()), raw->d_name, &own, AT_SYMLINK_NOFOLLOW) == 0) {
      visit(name, convert(own).kind);
    } else if (!is_absent(errno)) {
      fail("list", folder, errno);
    }
  }
}

Handle::~Handle() {
  if (native_ >= 0) ::close(descriptor_of(native_));
}

Status Handle::status() const {
  if (native_ < 0) return {};
  struct stat raw{};
  if (fstat(descriptor_of(native_), &raw) != 0) fail("read", path_, errno);
  return convert(raw);
}

size_t Handle::read(char* buffer, size_t size) const {
  const ssize_t count = ::read(descriptor_of(native_), buffer, size);
  if (count < 0) fail("read", path_, errno);
  return static_cast<size_t>(count);
}

void Handle::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_of(native_), bytes.data(), bytes.size());
    if (count < 0) fail("write", path_, errno);
    bytes.remove_prefix(static_cast<size_t>(count));
  }
}

void Handle::sync() const {
  // EINVAL is from a drive that has no such thing.
  if (fsync(descriptor_of(native_)) != 0 && errno != EINVAL) fail("write", path_, errno);
}

void Handle::close() {
  if (::close(descriptor_of(std::exchange(native_, -1))) != 0 && errno != EINTR) {
    fail("write", path_, errno);
  }
}

Handle open_file(const std::string& path) {
  // Without waiting, in case it is a pipe.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0 && !is_absent(errno)) fail("read", path, errno);
  return {descriptor, path};
}

Handle create_file(const std::string& path, uint32_t umask) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0) fail("write in", std::string(parent_path(path)), errno);
  fchmod(descriptor, 0666 & ~umask);  // some drives have no modes to set
  return {descriptor, path};
}

Handle append_to_file(const std::string& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0) fail("write", path, errno);
  return {descriptor, path};
}

bool make_folder(const std::string& path, uint32_t umask) {
  if (mkdir(path.c_str(), 0700) == 0) {
    chmod(path.c_str(), 0777 & ~umask);
    return true;
  }
  if (const int reason = errno; status(path).kind != Kind::Folder) {
    fail("create the folder", path, reason);
  }
  return false;
}

void sync_folder(const std::string& path) {
  // One that we may not read, or on a drive that takes no writes, has no name from us.
  const int descriptor = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const Handle folder(descriptor, path);
  if (descriptor >= 0 && fsync(descriptor) != 0 && (errno == EIO || errno == ENOSPC)) {
    fail("write in", path, errno);
  }
}

Handle lock_folder(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  // Some drives have no locks, and one writer needs none.
  while (flock(descriptor, LOCK_EX) != 0 && errno == EINTR) {
  }
  return {descriptor, path};
}

void remove_file(const std::string& path) {
  if (unlink(path.c_str()) != 0 && !is_absent(errno)) fail("delete", path, errno);
}

bool remove_if_empty(const std::string& folder) { return rmdir(folder.c_str()) == 0; }

std::error_code make_link(const std::string& target, const std::string& link) {
  std::error_code failure;
  std::filesystem::create_symlink(target, link, failure);
  return failure;
}

std::string read_link(const std::string& link) {
  std::error_code no_link;
  return std::filesystem::read_symlink(link, no_link);
}

void replace(const std::string& temporary, const std::string& target) {
  if (std::rename(temporary.c_str(), target.c_str()) != 0) fail("replace", target, errno);
}

}  // namespace wowlua::disk
