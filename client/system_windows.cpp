#include <fcntl.h>
#include <io.h>

#include <cstdlib>
#include <cwchar>

#include "native_windows.h"
#include "system.h"

namespace wowlua::client {

using namespace system::windows;

void prepare_streams() {
  for (FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
}

std::error_code print(FILE* stream, std::string_view text) {
  HANDLE handle = handle_of(_get_osfhandle(_fileno(stream)));
  DWORD mode = 0;
  DWORD written = 0;
  if (GetConsoleMode(handle, &mode) == 0) {
    const BOOL done =
        WriteFile(handle, text.data(), static_cast<DWORD>(text.size()), &written, nullptr);
    return done != 0 ? std::error_code() : last_error();
  }
  // This way the console's code page, which is the shell's, neither matters nor changes.
  const std::wstring utf16 = wide(text);
  const BOOL done =
      WriteConsoleW(handle, utf16.data(), static_cast<DWORD>(utf16.size()), &written, nullptr);
  return done != 0 ? std::error_code() : last_error();
}

bool errors_go_to_terminal() {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) != 0 &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::string environment(const char* name) {
  const wchar_t* value = _wgetenv(wide(name).c_str());
  return value == nullptr ? "" : narrow(value);
}

std::vector<std::string> whole_environment() {
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                           FreeEnvironmentStringsW);
  std::vector<std::string> variables;
  for (const wchar_t* each = block.get(); *each != 0; each += std::wcslen(each) + 1)
    variables.push_back(narrow(each));
  return variables;
}

std::string user_home() { return our_path(wide(environment("USERPROFILE"))); }

uint32_t current_umask() { return 0; }

std::string read_clipboard() {
  if (OpenClipboard(nullptr) == 0)
    throw std::system_error(last_error(), "cannot read the clipboard");
  HANDLE data = GetClipboardData(CF_UNICODETEXT);
  const auto* utf16 = static_cast<const wchar_t*>(GlobalLock(data));
  std::string text = utf16 == nullptr ? "" : narrow(utf16);
  GlobalUnlock(data);
  CloseClipboard();
  return text;
}

}  // namespace wowlua::client
