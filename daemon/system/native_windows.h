#pragma once

#include <windows.h>

#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "endpoint.h"

// What the Windows code of all programs shares.
namespace wowlua::system::windows {

std::wstring wide(std::string_view utf8);
std::string narrow(std::wstring_view utf16);

// A path of ours, in the form that may be of any length and in which no name means a device.
std::wstring long_path(std::string_view absolute);
// From any form that Windows gives.
std::string our_path(std::wstring_view native);
// With all links resolved, and spelled as on disk. Empty if it cannot be told.
std::string final_path(HANDLE file);

std::error_code last_error();

struct Closer {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Owned = std::unique_ptr<void, Closer>;

// Null for either way in which Windows says that it has no handle to give.
inline Owned own(HANDLE handle) { return Owned(handle == INVALID_HANDLE_VALUE ? nullptr : handle); }
// NOLINTNEXTLINE(performance-no-int-to-ptr)
inline HANDLE handle_of(Native native) { return reinterpret_cast<HANDLE>(native); }
inline Native release(Owned owned) {
  return owned ? reinterpret_cast<Native>(owned.release()) : -1;
}

// Opens a file or folder in a way that keeps no other program from doing anything with it.
Owned open_shared(std::string_view path, DWORD access, DWORD flags = 0);

// Gives what keeps this user's other processes from taking `name`, or null if one has it.
Owned try_lock(const std::string& name);
// One more instance of a named pipe that only this user can open, and only from this machine.
Owned create_pipe(const std::string& name, DWORD flags);

struct Spawn {
  std::vector<std::string> arguments;  // a bare name is looked for on the PATH of `environment`
  std::string directory;               // empty for ours
  std::optional<std::vector<std::string>> environment;  // `NAME=value`
  // The child inherits these and nothing else. Null is NUL.
  HANDLE input = nullptr;
  HANDLE output = nullptr;
  HANDLE errors = nullptr;
  HANDLE job = nullptr;
  DWORD flags = 0;
};

// Gives the process. Throws std::system_error.
Owned spawn(const Spawn& what);
// STILL_ACTIVE if it has not ended by then.
DWORD wait_for_exit(HANDLE process, DWORD timeout_ms = INFINITE);

struct Pipe {
  Pipe();
  // Appends what there is, without waiting. Gives its size.
  size_t take(std::string& text) const;

  Owned read;
  Owned write;
};
// Empty at the end.
std::string read_some(HANDLE pipe);

}  // namespace wowlua::system::windows
