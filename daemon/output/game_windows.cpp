#include <array>

#include "native_windows.h"
#include "output/game.h"
#include "support/path.h"

namespace wowlua::output {
namespace {

// Battle.net is a 32-bit program, and so writes to that view of the registry.
std::string registered_folder(const std::string& key, const wchar_t* name) {
  std::array<wchar_t, 1024> value{};
  DWORD size = sizeof value;
  RegGetValueW(HKEY_LOCAL_MACHINE, system::windows::wide("SOFTWARE\\WOW6432Node\\" + key).c_str(),
               name, RRF_RT_REG_SZ, nullptr, value.data(), &size);
  const std::string folder = system::windows::our_path(value.data());
  // Some keys name a client's folder, such as `_retail_`.
  const std::string_view last = file_name(folder);
  return last.starts_with('_') && last.ends_with('_') ? std::string(parent_path(folder)) : folder;
}

}  // namespace

std::vector<std::string> usual_game_folders(const std::string& /*user_home*/) {
  const std::string uninstall = R"(Microsoft\Windows\CurrentVersion\Uninstall\World of Warcraft)";
  std::vector<std::string> folders = {
      registered_folder(R"(Blizzard Entertainment\World of Warcraft)", L"InstallPath")};
  for (const char* edition : {"", " Classic", " Classic Era"}) {
    folders.push_back(registered_folder(uninstall + edition, L"InstallLocation"));
  }
  std::erase(folders, "");
  folders.emplace_back("C:/Program Files (x86)/World of Warcraft");
  folders.emplace_back("C:/Program Files/World of Warcraft");
  return folders;
}

}  // namespace wowlua::output
