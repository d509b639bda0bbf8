#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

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
          raw.st_dev,
          raw.st_ino,
          static_cast<uint64_t>(raw.st_size),
          raw.st_nlink,
          nanoseconds(raw.st_mtim),
          nanoseconds(raw.st_ctim)};
}

int descriptor_of(Native native) { return static_cast<int>(native); }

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
  std::error_code link_loop;
  std::string real = std::filesystem::weakly_canonical(path, link_loop);
  if (link_loop) real = std::filesystem::path(path).lexically_normal();
  if (real.size() > 1 && real.ends_with('/')) real.pop_back();
  return real;
}

void each_entry(const std::string& folder, const Visit& visit) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  if (!listing && !is_absent(errno)) fail("list", folder, errno);
  while (const dirent* raw = listing ? readdir(listing.get()) : nullptr) {
    const std::string_view name = raw->d_name;
    if (name == "." || name == "..") continue;
    visit(name, raw->d_type == DT_REG   ? Kind::File
                : raw->d_type == DT_DIR ? Kind::Folder
                                        : link_status(join_path(folder, name)).kind);
  }
}

Handle::~Handle() {
  if (native_ >= 0) close(descriptor_of(native_));
}

Status Handle::status() const {
  struct stat raw{};
  return native_ >= 0 && fstat(descriptor_of(native_), &raw) == 0 ? convert(raw) : Status{};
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

void make_folder(const std::string& path, uint32_t umask) {
  if (mkdir(path.c_str(), 0700) == 0) {
    chmod(path.c_str(), 0777 & ~umask);
  } else if (const int reason = errno; status(path).kind != Kind::Folder) {
    fail("create the folder", path, reason);
  }
}

Handle lock_folder(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  flock(descriptor, LOCK_EX);  // some drives have no locks, and one writer needs none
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

bool rename(const std::string& from, const std::string& to) {
  return std::rename(from.c_str(), to.c_str()) == 0;
}

}  // namespace wowlua::disk
