#include "native_windows.h"

#include <algorithm>
#include <array>

namespace wowlua::system::windows {

std::wstring wide(std::string_view utf8) {
  std::wstring text(utf8.size(), L'\0');
  const int size = static_cast<int>(utf8.size());
  text.resize(
      static_cast<size_t>(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, text.data(), size)));
  return text;
}

std::string narrow(std::wstring_view utf16) {
  std::string text(utf16.size() * 3, '\0');
  const int size = static_cast<int>(utf16.size());
  text.resize(static_cast<size_t>(WideCharToMultiByte(CP_UTF8, 0, utf16.data(), size, text.data(),
                                                      size * 3, nullptr, nullptr)));
  return text;
}

// Windows takes this form as it is, so `.` and `..` have to go first.
std::wstring long_path(std::string_view absolute) {
  const bool shared = absolute.starts_with("//");
  std::string path = shared ? R"(\\?\UNC)" : R"(\\?)";
  const size_t root_names = shared ? 2 : 1;  // a server and its share, or a drive
  size_t names = 0;
  while (!absolute.empty()) {
    const std::string_view name = absolute.substr(0, absolute.find('/'));
    absolute.remove_prefix(std::min(name.size() + 1, absolute.size()));
    if (name == ".." && names > root_names) {
      path.resize(path.rfind('\\'));
      --names;
    } else if (!name.empty() && name != "." && name != "..") {
      path.append("\\").append(name);
      ++names;
    }
  }
  return wide(names == root_names ? path + '\\' : path);
}

std::string our_path(std::wstring_view native) {
  std::string path = narrow(native);
  std::ranges::replace(path, '\\', '/');
  if (path.starts_with("//?/") || path.starts_with("/?\?/")) {
    path = path.substr(4, 4) == "UNC/" ? "/" + path.substr(7) : path.substr(4);
  }
  if (path.ends_with('/') && !path.ends_with(":/")) path.pop_back();
  return path;
}

std::string final_path(HANDLE file) {
  std::wstring path(GetFinalPathNameByHandleW(file, nullptr, 0, 0), L'\0');
  const DWORD size =
      GetFinalPathNameByHandleW(file, path.data(), static_cast<DWORD>(path.size()), 0);
  return size < path.size() ? our_path({path.data(), size}) : "";
}

std::error_code last_error() { return {static_cast<int>(GetLastError()), std::system_category()}; }

Owned open_shared(std::string_view path, DWORD access, DWORD flags) {
  return own(CreateFileW(long_path(path).c_str(), access,
                         FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                         OPEN_EXISTING, flags | FILE_FLAG_BACKUP_SEMANTICS, nullptr));
}

Pipe::Pipe() {
  HANDLE from = nullptr;
  HANDLE to = nullptr;
  if (CreatePipe(&from, &to, nullptr, 1 << 16) == 0) throw std::system_error(last_error(), "pipe");
  read.reset(from);
  write.reset(to);
}

size_t Pipe::take(std::string& text) const {
  DWORD size = 0;
  if (PeekNamedPipe(read.get(), nullptr, 0, nullptr, &size, nullptr) == 0 || size == 0) return 0;
  const size_t start = text.size();
  text.resize(start + size);
  ReadFile(read.get(), text.data() + start, size, &size, nullptr);
  text.resize(start + size);
  return size;
}

std::string read_some(HANDLE pipe) {
  std::array<char, 16384> part;
  DWORD count = 0;
  // A write of no bytes is not the end.
  while (ReadFile(pipe, part.data(), part.size(), &count, nullptr) != 0 && count == 0) {
  }
  return {part.data(), count};
}

}  // namespace wowlua::system::windows
