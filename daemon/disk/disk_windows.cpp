#include <algorithm>
#include <cstddef>
#include <cstring>
#include <format>
#include <utility>
#include <vector>

#include "disk/disk.h"
#include "native_windows.h"
#include "support/diagnostic.h"
#include "support/path.h"

namespace wowlua::disk {
namespace {

using namespace system::windows;

constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr size_t kLargestTransfer = size_t{1} << 30;

bool is_absent(DWORD code) {
  return code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND || code == ERROR_DIRECTORY ||
         code == ERROR_INVALID_NAME || code == ERROR_CANT_RESOLVE_FILENAME ||
         code == ERROR_FILENAME_EXCED_RANGE || code == ERROR_DELETE_PENDING ||
         code == ERROR_BAD_NET_NAME || code == ERROR_BAD_PATHNAME;
}

// A file that is being deleted, or replaced while it is open, only says that access is denied.
bool may_be_held(DWORD code) {
  return code == ERROR_SHARING_VIOLATION || code == ERROR_LOCK_VIOLATION ||
         code == ERROR_USER_MAPPED_FILE || code == ERROR_ACCESS_DENIED;
}

// Virus scanners, indexers and editors hold a file for a moment after it has changed.
template <class Attempt>
bool patiently(const Attempt& attempt) {
  constexpr DWORD kLongestPauseMs = 300;  // about two seconds in all
  for (DWORD pause = 1; !attempt(); pause += pause / 8 + 1) {
    if (!may_be_held(GetLastError()) || pause > kLongestPauseMs) return false;
    Sleep(pause);
  }
  return true;
}

[[noreturn]] void fail_now(std::string_view verb, const std::string& path) {
  if (!may_be_held(GetLastError())) fail(verb, path, last_error());
  throw Failure{diagnose(E4340, std::format("cannot {} {}: {}", verb, path, last_error().message()),
                         {}, "another program may have it open")};
}

// Files that OneDrive manages are reparse points too, but stand for no other name.
Kind kind_of(DWORD attributes, DWORD tag) {
  if ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && IsReparseTagNameSurrogate(tag) != 0) {
    return Kind::Link;
  }
  return (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? Kind::Folder : Kind::File;
}

Status status_of(HANDLE file) {
  BY_HANDLE_FILE_INFORMATION identity{};
  FILE_BASIC_INFO basic{};
  FILE_ATTRIBUTE_TAG_INFO reparse{};
  if (file == nullptr || GetFileInformationByHandle(file, &identity) == 0 ||
      GetFileInformationByHandleEx(file, FileBasicInfo, &basic, sizeof basic) == 0) {
    return {};
  }
  if ((basic.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0) {
    GetFileInformationByHandleEx(file, FileAttributeTagInfo, &reparse, sizeof reparse);
  }
  const auto joined = [](uint64_t high, DWORD low) { return high << 32 | low; };
  const auto nanoseconds = [](LARGE_INTEGER time) {
    constexpr int64_t kTicksTo1970 = 116'444'736'000'000'000;
    return std::clamp<int64_t>(time.QuadPart - kTicksTo1970, 0, INT64_MAX / 100) * 100;
  };
  return {kind_of(basic.FileAttributes, reparse.ReparseTag),
          identity.dwVolumeSerialNumber,
          joined(identity.nFileIndexHigh, identity.nFileIndexLow),
          joined(identity.nFileSizeHigh, identity.nFileSizeLow),
          identity.nNumberOfLinks,
          nanoseconds(basic.LastWriteTime),
          nanoseconds(basic.ChangeTime)};
}

system::Native open(const std::string& path, DWORD access, DWORD disposition) {
  HANDLE file = nullptr;
  patiently([&, name = long_path(path)] {
    file = CreateFileW(name.c_str(), access, kShareAll, nullptr, disposition,
                       FILE_FLAG_BACKUP_SEMANTICS, nullptr);
    return file != INVALID_HANDLE_VALUE;
  });
  return release(own(file));
}

// Windows neither deletes nor replaces a read-only file, where other systems ask only its folder.
template <class Attempt>
bool even_if_read_only(const std::wstring& name, const Attempt& attempt) {
  return attempt() || patiently([&] {
           const DWORD attributes = GetFileAttributesW(name.c_str());
           if (attributes != INVALID_FILE_ATTRIBUTES &&
               (attributes & FILE_ATTRIBUTE_READONLY) != 0) {
             SetFileAttributesW(name.c_str(), attributes & ~DWORD{FILE_ATTRIBUTE_READONLY});
           }
           return attempt();
         });
}

// Unlike MoveFileExW, this replaces a file that others have open, if they share its deletion. Only
// some volumes can, NTFS among them, and only newer headers have its names.
bool replace_as_on_posix(const std::string& temporary, const std::wstring& target) {
  constexpr int kFileRenameInfoEx = 22;
  constexpr DWORD kReplaceWithPosixSemantics = 0x1 | 0x2;
  const size_t name_bytes = target.size() * sizeof(wchar_t);
  std::vector<FILE_RENAME_INFO> request(2 + name_bytes / sizeof(FILE_RENAME_INFO));
  request[0].FileNameLength = static_cast<DWORD>(name_bytes);
  auto* bytes = reinterpret_cast<char*>(request.data());
  std::memcpy(bytes, &kReplaceWithPosixSemantics, sizeof(DWORD));
  std::memcpy(bytes + offsetof(FILE_RENAME_INFO, FileName), target.c_str(),
              name_bytes + sizeof(wchar_t));
  const Owned file = open_shared(temporary, DELETE, FILE_FLAG_OPEN_REPARSE_POINT);
  return file && SetFileInformationByHandle(
                     file.get(), static_cast<FILE_INFO_BY_HANDLE_CLASS>(kFileRenameInfoEx), bytes,
                     static_cast<DWORD>(request.size() * sizeof(FILE_RENAME_INFO))) != 0;
}

}  // namespace

Status status(const std::string& path) {
  return status_of(open_shared(path, FILE_READ_ATTRIBUTES).get());
}

Status link_status(const std::string& path) {
  return status_of(open_shared(path, FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT).get());
}

void each_entry(const std::string& folder, const Visit& visit) {
  WIN32_FIND_DATAW entry;
  HANDLE first =
      FindFirstFileExW(long_path(join_path(folder, "*")).c_str(), FindExInfoBasic, &entry,
                       FindExSearchNameMatch, nullptr, FIND_FIRST_EX_LARGE_FETCH);
  if (first == INVALID_HANDLE_VALUE) {
    const std::error_code reason = last_error();
    if (status(folder).kind == Kind::Folder && !is_absent(static_cast<DWORD>(reason.value()))) {
      fail("list", folder, reason);
    }
    return;
  }
  const std::unique_ptr<void, decltype(&FindClose)> listing(first, FindClose);
  do {
    const std::string name = narrow(entry.cFileName);
    if (name != "." && name != "..")
      visit(name, kind_of(entry.dwFileAttributes, entry.dwReserved0));
  } while (FindNextFileW(first, &entry) != 0);
  if (GetLastError() != ERROR_NO_MORE_FILES && !is_absent(GetLastError())) {
    fail("list", folder, last_error());
  }
}

Handle::~Handle() {
  if (native_ != -1) CloseHandle(handle_of(native_));
}

Status Handle::status() const {
  if (native_ == -1) return {};
  const Status found = status_of(handle_of(native_));
  if (found.kind == Kind::Missing) fail("read", path_, last_error());
  return found;
}

size_t Handle::read(char* buffer, size_t size) const {
  const auto wanted = static_cast<DWORD>(std::min(size, kLargestTransfer));
  DWORD count = 0;
  if (!patiently(
          [&] { return ReadFile(handle_of(native_), buffer, wanted, &count, nullptr) != 0; })) {
    fail_now("read", path_);
  }
  return count;
}

void Handle::write(std::string_view bytes) const {
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    const auto size = static_cast<DWORD>(std::min(bytes.size(), kLargestTransfer));
    if (WriteFile(handle_of(native_), bytes.data(), size, &count, nullptr) == 0) {
      fail("write", path_, last_error());
    }
  }
}

void Handle::sync() const {
  if (FlushFileBuffers(handle_of(native_)) == 0) fail("write", path_, last_error());
}

void Handle::close() {
  if (CloseHandle(handle_of(std::exchange(native_, -1))) == 0) fail("write", path_, last_error());
}

Handle open_file(const std::string& path) {
  const system::Native file = open(path, GENERIC_READ, OPEN_EXISTING);
  if (file == -1 && !is_absent(GetLastError())) fail_now("read", path);
  return {file, path};
}

// A new file gets its folder's permissions, which is Windows' way of having a umask.
Handle create_file(const std::string& path, uint32_t /*umask*/) {
  const system::Native file = open(path, GENERIC_WRITE, CREATE_NEW);
  if (const std::error_code reason = last_error(); file == -1) {
    fail("write in", std::string(parent_path(path)), reason);
  }
  return {file, path};
}

Handle append_to_file(const std::string& path) {
  if (link_status(path).kind == Kind::Link) fail("write", path, ELOOP);
  const system::Native file = open(path, FILE_APPEND_DATA | SYNCHRONIZE, OPEN_EXISTING);
  if (file == -1) fail_now("write", path);
  return {file, path};
}

bool make_folder(const std::string& path, uint32_t /*umask*/) {
  const std::wstring name = long_path(path);
  if (patiently([&] { return CreateDirectoryW(name.c_str(), nullptr) != 0; })) return true;
  if (const std::error_code reason = last_error(); status(path).kind != Kind::Folder) {
    fail("create the folder", path, reason);
  }
  return false;
}

// Flushing a file flushes its name too.
void sync_folder(const std::string& /*path*/) {}

Handle lock_folder(const std::string& path) {
  const Status folder = status(path);
  for (const std::string name = std::format("{}-{}", folder.device, folder.inode);; Sleep(5)) {
    if (Owned lock = try_lock(name)) return {release(std::move(lock)), path};
  }
}

void replace(const std::string& temporary, const std::string& target) {
  const std::wstring from = long_path(temporary);
  const std::wstring to = long_path(target);
  const auto move = [&] {
    if (MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) != 0) return true;
    const DWORD reason = GetLastError();
    if (may_be_held(reason) && replace_as_on_posix(temporary, to)) return true;
    SetLastError(reason);
    return false;
  };
  if (!even_if_read_only(to, move)) fail_now("replace", target);
}

bool exchange(const std::string& /*one*/, const std::string& /*other*/) { return false; }

void remove_file(const std::string& path) {
  const std::wstring name = long_path(path);
  const auto remove = [&] {
    if (DeleteFileW(name.c_str()) != 0 || is_absent(GetLastError())) return true;
    const DWORD reason = GetLastError();
    // A link to a folder counts as a folder, but goes without what it leads to.
    if (link_status(path).kind == Kind::Link && RemoveDirectoryW(name.c_str()) != 0) return true;
    SetLastError(reason);
    return false;
  };
  if (!even_if_read_only(name, remove)) fail_now("delete", path);
}

bool remove_if_empty(const std::string& folder) {
  if (link_status(folder).kind != Kind::Folder) return false;
  const std::wstring name = long_path(folder);
  const auto remove = [&] { return RemoveDirectoryW(name.c_str()) != 0; };
  // One that is held says so even if it has content, and is then not worth the wait.
  return remove() || (may_be_held(GetLastError()) && list_folder(folder).empty() &&
                      even_if_read_only(name, remove));
}

bool rename(const std::string& from, const std::string& to) {
  const std::wstring old_name = long_path(from);
  const std::wstring new_name = long_path(to);
  const auto move = [&] { return MoveFileExW(old_name.c_str(), new_name.c_str(), 0) != 0; };
  if (move()) return true;
  // Of a folder that is to go to another drive, Windows may only say that access is denied.
  if (link_status(from).device != status(std::string(parent_path(to))).device ||
      link_status(to).kind != Kind::Missing) {
    return false;
  }
  if (patiently(move)) return true;
  const DWORD reason = GetLastError();
  if (is_absent(reason) || reason == ERROR_ALREADY_EXISTS || reason == ERROR_NOT_SAME_DEVICE) {
    return false;
  }
  fail_now("move", from);
}

}  // namespace wowlua::disk
