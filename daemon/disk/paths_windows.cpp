#include "native_windows.h"
// After windows.h.
#include <winioctl.h>

#include <array>

#include "disk/disk.h"
#include "support/diagnostic.h"
#include "support/path.h"
#include "support/text.h"

// What a path stands for: its drive, its full form, and links.
namespace wowlua::disk {
namespace {

using namespace system::windows;

// The part of REPARSE_DATA_BUFFER that junctions and symbolic links share. Only the driver kit
// declares it.
struct ReparseData {
  DWORD tag;
  WORD size;  // of all from `target_offset` on
  WORD reserved;
  WORD target_offset;
  WORD target_bytes;
  WORD shown_offset;
  WORD shown_bytes;
  std::array<wchar_t, (MAXIMUM_REPARSE_DATA_BUFFER_SIZE - 16) / sizeof(wchar_t)> names;
};

bool has_drive(std::string_view path) { return path.size() >= 2 && path[1] == ':'; }
bool is_slash(char c) { return c == '/' || c == '\\'; }

// `C:`, or `//server/share`.
std::string root_of(const std::string& path) {
  return path.substr(0, has_drive(path) ? 2 : path.find('/', path.find('/', 2) + 1));
}

std::error_code make_junction(const std::string& target, const std::string& link) {
  const std::wstring shown = wide(with_backslashes(target));
  const std::wstring native = LR"(\??\)" + shown;
  const std::wstring names = native + L'\0' + shown + L'\0';
  const auto bytes = [](size_t characters) {
    return static_cast<WORD>(characters * sizeof(wchar_t));
  };
  ReparseData data{.tag = IO_REPARSE_TAG_MOUNT_POINT,
                   .size = static_cast<WORD>(4 * sizeof(WORD) + bytes(names.size())),
                   .target_bytes = bytes(native.size()),
                   .shown_offset = bytes(native.size() + 1),
                   .shown_bytes = bytes(shown.size())};
  if (names.size() > data.names.size()) return make_error_code(std::errc::filename_too_long);
  names.copy(data.names.data(), names.size());

  if (CreateDirectoryW(long_path(link).c_str(), nullptr) == 0) return last_error();
  DWORD unused = 0;
  Owned folder = open_shared(link, GENERIC_WRITE, FILE_FLAG_OPEN_REPARSE_POINT);
  if (DeviceIoControl(folder.get(), FSCTL_SET_REPARSE_POINT, &data,
                      static_cast<DWORD>(offsetof(ReparseData, target_offset) + data.size), nullptr,
                      0, &unused, nullptr) != 0) {
    return {};
  }
  const std::error_code reason = last_error();
  folder.reset();
  remove_if_empty(link);
  return reason;
}

}  // namespace

bool is_absolute(const std::string& path) {
  return path.size() >= 3 &&
         (has_drive(path) ? is_slash(path[2]) : is_slash(path[0]) && is_slash(path[1]));
}

std::string absolute(const std::string& path, const std::string& directory) {
  std::string joined = path;
  if (!is_absolute(path)) {
    const bool from_root = !path.empty() && is_slash(path[0]);
    // On another drive, `D:x` starts at a folder that only the client's shell knows.
    if (has_drive(path) && !starts_with_ignoring_case(directory, path.substr(0, 2))) {
      throw Failure{
          diagnose(E4340, path + " is not a whole path", {}, "put a `\\` after the drive")};
    }
    joined = from_root ? root_of(directory) + path
                       : directory + '/' + path.substr(has_drive(path) ? 2 : 0);
  }
  return our_path(long_path(our_path(wide(joined))));
}

std::string real_path(const std::string& path) {
  std::string full = our_path(long_path(our_path(wide(path))));
  for (std::string_view part = full; part.size() > 1; part = parent_path(part)) {
    const std::string real = final_path(open_shared(part, 0).get());
    if (!real.empty()) return join_path(real, relative_path(full, part));
  }
  return full;
}

std::error_code make_link(const std::string& target, const std::string& link) {
  const bool folder = status(absolute(target, std::string(parent_path(link)))).kind != Kind::File;
  if (folder && has_drive(target)) return make_junction(target, link);
  const DWORD flags =
      SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE | (folder ? SYMBOLIC_LINK_FLAG_DIRECTORY : 0);
  if (CreateSymbolicLinkW(long_path(link).c_str(), wide(with_backslashes(target)).c_str(), flags) ==
      0) {
    return last_error();
  }
  // Wine says that it has made one, and has not.
  return link_status(link).kind == Kind::Link ? std::error_code()
                                              : make_error_code(std::errc::not_supported);
}

std::string read_link(const std::string& link) {
  ReparseData data{};
  DWORD size = 0;
  DeviceIoControl(open_shared(link, 0, FILE_FLAG_OPEN_REPARSE_POINT).get(), FSCTL_GET_REPARSE_POINT,
                  nullptr, 0, &data, sizeof data, &size, nullptr);
  if (data.tag != IO_REPARSE_TAG_MOUNT_POINT && data.tag != IO_REPARSE_TAG_SYMLINK) return {};
  // A symbolic link has four bytes of flags before its names.
  const size_t start =
      (data.target_offset + (data.tag == IO_REPARSE_TAG_SYMLINK ? 4U : 0U)) / sizeof(wchar_t);
  const std::wstring_view names(data.names.data(), data.names.size());
  return our_path(names.substr(start, data.target_bytes / sizeof(wchar_t)));
}

Drive drive_of(const std::string& folder) {
  const std::string real = real_path(folder);
  const bool local =
      has_drive(real) && GetDriveTypeA((real.substr(0, 2) + '\\').c_str()) == DRIVE_FIXED;
  return local ? Drive::Local : Drive::Remote;
}

}  // namespace wowlua::disk
