#include <array>
#include <sstream>

#include "native_windows.h"

namespace wowlua::system::windows {
namespace {

// So that the child's C library splits its command line into these same arguments.
std::string command_line(const std::vector<std::string>& arguments) {
  std::string line;
  for (const std::string& argument : arguments) {
    line += line.empty() ? "\"" : " \"";
    size_t backslashes = 0;
    for (const char c : argument) {
      if (c == '"') line.append(backslashes + 1, '\\');
      backslashes = c == '\\' ? backslashes + 1 : 0;
      line += c;
    }
    line.append(backslashes, '\\') += '"';
  }
  return line;
}

// Windows itself would look in the current folder first, which may be a stranger's checkout.
std::wstring find_program(const Spawn& what) {
  const std::string& name = what.arguments[0];
  if (name.find_first_of("/\\") != std::string::npos) return wide(name);
  for (const std::string& variable : what.environment.value_or(std::vector<std::string>())) {
    if (_strnicmp(variable.c_str(), "PATH=", 5) != 0) continue;
    std::istringstream folders(variable.substr(5));
    for (std::string folder; std::getline(folders, folder, ';');) {
      std::erase(folder, '"');
      if (folder.find(':') != 1 && !folder.starts_with(R"(\\)")) continue;
      std::wstring path = wide(folder.append("\\").append(name).append(".exe"));
      if (GetFileAttributesW(path.c_str()) != INVALID_FILE_ATTRIBUTES) return path;
    }
  }
  throw std::system_error(ENOENT, std::generic_category(),
                          name + " is not installed, or not on the PATH");
}

Owned inheritable(HANDLE handle) {
  SECURITY_ATTRIBUTES inherit{sizeof inherit, nullptr, TRUE};
  if (handle == nullptr) {
    return own(CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                           &inherit, OPEN_EXISTING, 0, nullptr));
  }
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, TRUE,
                  DUPLICATE_SAME_ACCESS);
  return own(copy);
}

}  // namespace

Owned spawn(const Spawn& what) {
  const std::wstring program = find_program(what);
  std::wstring line = wide(command_line(what.arguments));
  const std::wstring directory = wide(what.directory);
  std::wstring environment;
  for (const std::string& variable : what.environment.value_or(std::vector<std::string>())) {
    environment += wide(variable) + L'\0';
  }

  const std::array streams = {inheritable(what.input), inheritable(what.output),
                              inheritable(what.errors)};
  std::array handles = {streams[0].get(), streams[1].get(), streams[2].get()};
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW startup{{.cb = sizeof startup,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = handles[0],
                          .hStdOutput = handles[1],
                          .hStdError = handles[2]},
                         reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
  InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
  UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                            static_cast<void*>(handles.data()), sizeof handles, nullptr, nullptr);

  PROCESS_INFORMATION child{};
  const BOOL started = CreateProcessW(
      program.c_str(), line.data(), nullptr, nullptr, TRUE,
      what.flags | CREATE_SUSPENDED | EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT,
      what.environment ? environment.data() : nullptr,
      directory.empty() ? nullptr : directory.c_str(), &startup.StartupInfo, &child);
  const std::error_code failure = last_error();
  DeleteProcThreadAttributeList(startup.lpAttributeList);
  if (started == 0) throw std::system_error(failure, "cannot start " + what.arguments[0]);
  if (what.job != nullptr) AssignProcessToJobObject(what.job, child.hProcess);
  ResumeThread(child.hThread);
  CloseHandle(child.hThread);
  return own(child.hProcess);
}

DWORD wait_for_exit(HANDLE process, DWORD timeout_ms) {
  WaitForSingleObject(process, timeout_ms);
  DWORD status = 0;
  GetExitCodeProcess(process, &status);
  return status;
}

}  // namespace wowlua::system::windows
