#include "native_windows.h"
// After windows.h.
#include <sddl.h>

#include <array>

namespace wowlua::system {
namespace {

using namespace windows;
using Local = std::unique_ptr<void, decltype(&LocalFree)>;

struct Account {
  std::string sid;
  // An elevated daemon must not do the bidding of the same user's other programs.
  bool elevated = false;

  bool operator==(const Account&) const = default;
};

Account account_of(HANDLE process) {
  HANDLE token = nullptr;
  if (process == nullptr || OpenProcessToken(process, TOKEN_QUERY, &token) == 0) return {};
  const Owned owned(token);
  alignas(TOKEN_USER) std::array<char, sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE> user;
  TOKEN_ELEVATION elevation{};
  DWORD size = 0;
  char* sid = nullptr;
  if (GetTokenInformation(token, TokenUser, user.data(), user.size(), &size) == 0 ||
      GetTokenInformation(token, TokenElevation, &elevation, sizeof elevation, &size) == 0 ||
      ConvertSidToStringSidA(reinterpret_cast<TOKEN_USER*>(user.data())->User.Sid, &sid) == 0) {
    return {};
  }
  const Local text(sid, LocalFree);
  return {sid, elevation.TokenIsElevated != 0};
}

const Account& this_account() {
  static const Account account = account_of(GetCurrentProcess());
  if (account.sid.empty()) throw std::runtime_error("cannot find out which user this is");
  return account;
}

// Names of pipes and locks are shared by the whole machine.
std::string own_name(const std::string& text) {
  std::wstring folded = wide(text);
  CharLowerBuffW(folded.data(), static_cast<DWORD>(folded.size()));
  return "wowlua-" + this_account().sid + (this_account().elevated ? "-elevated-" : "-") +
         std::to_string(std::hash<std::wstring>()(folded));
}

}  // namespace

Owned windows::try_lock(const std::string& name) {
  // The lock is that the object exists, so it ends with its holder, however that ends.
  const std::wstring global = wide("Global\\" + own_name(name));
  Owned lock(CreateEventW(nullptr, TRUE, FALSE, global.c_str()));
  const std::error_code outcome = last_error();
  if (!lock) throw std::system_error(outcome, "cannot lock " + name);
  return outcome.value() == ERROR_ALREADY_EXISTS ? nullptr : std::move(lock);
}

Owned windows::create_pipe(const std::string& name, DWORD flags) {
  constexpr DWORD kBuffer = 1 << 16;
  const std::string rules = "D:P(A;;GA;;;" + this_account().sid + ")";
  SECURITY_ATTRIBUTES security{sizeof security};
  if (ConvertStringSecurityDescriptorToSecurityDescriptorA(
          rules.c_str(), SDDL_REVISION_1, &security.lpSecurityDescriptor, nullptr) == 0) {
    throw std::system_error(last_error(), name);
  }
  const Local descriptor(security.lpSecurityDescriptor, LocalFree);
  Owned pipe = own(CreateNamedPipeA(name.c_str(), PIPE_ACCESS_DUPLEX | flags,
                                    PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS,
                                    PIPE_UNLIMITED_INSTANCES, kBuffer, kBuffer, 0, &security));
  if (!pipe) throw std::system_error(last_error(), name);
  return pipe;
}

std::string endpoint(const std::string& home, const std::string& daemon_program) {
  return R"(\\.\pipe\)" + own_name(home + '\n' + daemon_program);
}

bool peer_is_this_user(Native connection) {
  ULONG client = 0;
  ULONG server = 0;
  if (GetNamedPipeClientProcessId(handle_of(connection), &client) == 0 ||
      GetNamedPipeServerProcessId(handle_of(connection), &server) == 0) {
    return false;
  }
  const ULONG peer = client == GetCurrentProcessId() ? server : client;
  const Owned process(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, peer));
  return account_of(process.get()) == this_account();
}

std::string this_program() {
  std::wstring name(UNICODE_STRING_MAX_CHARS, L'\0');
  name.resize(GetModuleFileNameW(nullptr, name.data(), UNICODE_STRING_MAX_CHARS));
  // Package managers put a link on the PATH.
  const std::string real = final_path(open_shared(our_path(name), 0).get());
  return real.empty() ? our_path(name) : real;
}

std::string program_beside(const std::string& name) {
  const std::string self = this_program();
  return self.substr(0, self.rfind('/') + 1) + name + ".exe";
}

std::string program_identity(const std::string& path) {
  BY_HANDLE_FILE_INFORMATION file{};
  if (GetFileInformationByHandle(open_shared(path, 0).get(), &file) == 0) return {};
  return std::to_string(file.nFileIndexLow) + "-" + std::to_string(file.nFileSizeLow) + "-" +
         std::to_string(file.ftLastWriteTime.dwHighDateTime) + "." +
         std::to_string(file.ftLastWriteTime.dwLowDateTime);
}

}  // namespace wowlua::system
