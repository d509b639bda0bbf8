#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <filesystem>

#include "disk/disk.h"
#include "support/diagnostic.h"
#include "support/path.h"

namespace wowlua::disk {
namespace {

constexpr size_t kLargestSource = size_t{256} << 20;
constexpr std::string_view kTemporary = ".wowlua-tmp-";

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

class Source {
 public:
  // Without waiting, in case it is a pipe.
  explicit Source(const std::string& path)
      : path_(path),
        descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)),
        error_(errno),
        handle_(descriptor_, path) {
    if (descriptor_ < 0 && !is_absent(error_)) fail("read", path, error_);
    struct stat raw {};
    if (descriptor_ >= 0 && fstat(descriptor_, &raw) == 0) status = convert(raw);
  }

  size_t read(char* buffer, size_t size) const {
    const ssize_t count = ::read(descriptor_, buffer, size);
    if (count < 0) fail("read", path_, errno);
    return static_cast<size_t>(count);
  }

  Status status;

 private:
  const std::string& path_;
  int descriptor_;
  int error_;
  Handle handle_;
};

}  // namespace

Status status(const std::string& path) {
  struct stat raw {};
  return stat(path.c_str(), &raw) == 0 ? convert(raw) : Status{};
}

Status link_status(const std::string& path) {
  struct stat raw {};
  return lstat(path.c_str(), &raw) == 0 ? convert(raw) : Status{};
}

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

std::optional<std::string> read_file(const std::string& path) {
  const Source source(path);
  if (source.status.kind != Kind::File) return std::nullopt;
  std::string bytes;
  size_t filled = 0;
  // One byte more than it should have, to see the end even if it has grown.
  for (size_t size = source.status.size + 1;; size *= 2) {
    if (size > kLargestSource + 1) {
      throw Failure{error("E4341", fmt::format("{} is over the limit of 256 MiB a file", path))};
    }
    bytes.resize(size);
    for (size_t count = 1; filled < size && count > 0; filled += count) {
      count = source.read(bytes.data() + filled, size - filled);
    }
    if (filled < size) break;
  }
  bytes.resize(filled);
  return bytes;
}

bool read_in_parts(const std::string& path, const std::function<void(std::string_view)>& take) {
  const Source source(path);
  if (source.status.kind != Kind::File) return false;
  std::array<char, size_t{128} << 10> buffer;
  while (const size_t count = source.read(buffer.data(), buffer.size()))
    take({buffer.data(), count});
  return true;
}

std::vector<DirEntry> list_folder(const std::string& path,
                                  const std::function<void(std::string_view)>& before_following) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (!folder && !is_absent(errno)) fail("list", path, errno);
  std::vector<DirEntry> entries;
  while (const dirent* raw = folder ? readdir(folder.get()) : nullptr) {
    const std::string_view name = raw->d_name;
    if (name == "." || name == "..") continue;
    if (raw->d_type == DT_REG || raw->d_type == DT_DIR) {
      entries.push_back({std::string(name), raw->d_type == DT_DIR});
      continue;
    }
    const std::string child = join_path(path, name);
    if (before_following && link_status(child).kind == Kind::Link) before_following(name);
    if (auto entry = folder_entry(child)) entries.push_back(std::move(*entry));
  }
  return entries;
}

Handle::~Handle() {
  if (descriptor_ >= 0) close(descriptor_);
}

void Handle::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0) fail("write", path_, errno);
    bytes.remove_prefix(static_cast<size_t>(count));
  }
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

void make_folders(const std::string& path, uint32_t umask) {
  if (status(path).kind == Kind::Folder) return;
  make_folders(std::string(parent_path(path)), umask);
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

std::string new_temporary_prefix() {
  static std::atomic<uint64_t> count = 0;
  return fmt::format("{}{}-{}-", kTemporary, getpid(), ++count);
}

bool is_temporary(std::string_view name) { return name.starts_with(kTemporary); }

void remove_file(const std::string& path) {
  if (unlink(path.c_str()) != 0 && !is_absent(errno)) fail("delete", path, errno);
}

bool remove_if_empty(const std::string& folder) { return rmdir(folder.c_str()) == 0; }

}  // namespace wowlua::disk
