#include "native_windows.h"
// After windows.h.
#include <aclapi.h>

#include <thread>

#include "connection.h"
#include "disk/disk.h"
#include "tests/support/addons.h"
#include "utf8_path.h"

using namespace wowlua;
using namespace wowlua::test;
namespace windows = wowlua::system::windows;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

// As a scanner does: others may read it, but not replace it.
windows::Owned hold(const std::string& path) {
  return windows::own(CreateFileW(windows::long_path(path).c_str(), GENERIC_READ, FILE_SHARE_READ,
                                  nullptr, OPEN_EXISTING, 0, nullptr));
}

// Wine is otherwise polled. It does report what happens in a project's top folder.
struct NativeEvents {
  NativeEvents() { _putenv("WOWLUA_TEST_EVENTS=1"); }
  ~NativeEvents() { _putenv("WOWLUA_TEST_EVENTS="); }
};

}  // namespace

TEST_CASE("paths go to Windows and come back in one form", "[windows]") {
  CHECK(windows::long_path("C:") == LR"(\\?\C:\)");
  CHECK(windows::long_path("C:/a/./b/../../../aux.lua") == LR"(\\?\C:\aux.lua)");
  CHECK(windows::long_path("//host/share/a/../..") == LR"(\\?\UNC\host\share\)");
  CHECK(windows::our_path(LR"(\\?\UNC\host\share\a\)") == "//host/share/a");
  CHECK(windows::our_path(LR"(\??\C:\)") == "C:/");
  CHECK(disk::absolute(R"(..\b\)", "C:/a/x") == "C:/a/b");
  CHECK(disk::absolute(R"(\b)", "C:/a") == "C:/b");
  CHECK(disk::absolute("c:b", "C:/a") == "C:/a/b");
  CHECK_THROWS(disk::absolute("D:b", "C:/a"));
  CHECK(disk::absolute(R"(D:\b)", "C:/a") == "D:/b");
  CHECK(disk::absolute(R"(\\host\share\b)", "C:/a") == "//host/share/b");
  CHECK(disk::absolute(R"(\b)", "//host/share/a") == "//host/share/b");
  CHECK(wowlua::system::whole_path(LR"(\\wsl.localhost\Debian\a)") == "//wsl.localhost/Debian/a");
  CHECK(wowlua::system::whole_path(LR"(\\host\share\a)", LR"(..\b\)") == "//host/share/b");
  CHECK(wowlua::system::whole_path(LR"(C:\a)", LR"(\\host\share\b)") == "//host/share/b");
  CHECK(wowlua::system::whole_path(LR"(\\host\share\a)", LR"(C:\b)") == "C:/b");
}

TEST_CASE("a child gets its arguments as they were", "[e2e][windows]") {
  const Sandbox box;
  for (const std::string text : {R"(A "B" C)", R"(D\)", R"(E\\"F\G\\)", "%PATH% & ^", "魔兽"}) {
    Launch launch = box.launch("explain");
    launch.arguments.push_back(text);
    CHECK(contains(run(launch).err, "there is no code " + text + ";"));
  }
}

TEST_CASE("the pipe admits one user", "[e2e][windows]") {
  const Sandbox box;
  REQUIRE(box.wowlua("daemon start").exit == 0);
  const std::string name = wowlua::system::endpoint(box.at("../home"), client::daemon_program());
  WaitNamedPipeA(name.c_str(), 5000);
  const windows::Owned pipe =
      windows::own(CreateFileA(name.c_str(), GENERIC_READ, 0, nullptr, OPEN_EXISTING, 0, nullptr));
  PACL list = nullptr;
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  REQUIRE(GetSecurityInfo(pipe.get(), SE_KERNEL_OBJECT, DACL_SECURITY_INFORMATION, nullptr, nullptr,
                          &list, nullptr, &descriptor) == 0);
  CHECK((list != nullptr && list->AceCount == 1));
  LocalFree(descriptor);
}

TEST_CASE("names may be Unicode, long, or those of devices", "[e2e][windows]") {
  const Sandbox box;
  const std::string project = "../Jörg 魔兽";
  const std::string deep = std::string(150, 'a') + "/" + std::string(150, 'b') + "/é.lua";
  const Tree sources = {{deep, "x = 1"}, {"aux.lua", "y = 1"}};
  box.write(project + "/A.toc", kRetail + deep + "\nAUX.lua\n");
  for (const auto& [path, bytes] : sources)
    disk::write_file(box.at(project) + "/" + path, bytes, 0);

  Launch launch = box.launch(R"(build --out ..\世界\A)", project);
  launch.environment[2] = "WOWLUA_HOME=" + box.at("../дом");
  launch.arguments.emplace_back("--no-daemon");
  CHECK(run(launch).exit == 0);
  CHECK(box.has("../дом/cache.db"));
  for (const auto& [path, bytes] : sources)
    CHECK(disk::read_file(box.at("../世界/A") + "/" + path) == bytes);
}

TEST_CASE("a manifest may be named with either slash", "[e2e][windows]") {
  const Sandbox box(tally());
  REQUIRE(box.wowlua("init").exit == 0);
  CHECK(box.json(R"(build --manifest ..\wowlua.json)", "ui").ok);
}

TEST_CASE("a file that is held is waited for, and then named", "[e2e][windows]") {
  const Sandbox box(tally());
  const std::string output = "dist/dev/Tally/Last.lua";
  REQUIRE(box.json("build").ok);
  windows::Owned held = hold(box.at(output));
  box.write("Last.lua", "print(1)");
  const Built refused = box.json("build");
  CHECK(refused.codes == Words{"E4340"});
  CHECK(contains(refused.diagnostics, output));

  const std::jthread scanner([&] {
    std::this_thread::sleep_for(500ms);
    held.reset();
  });
  CHECK(box.json("build").ok);
  CHECK(box.read(output) == "print(1)");
}

TEST_CASE("events bring every save, before the next request", "[e2e][windows]") {
  const NativeEvents events;
  const Sandbox box({{"A.toc", kRetail + "a.lua\n"}, {"a.lua", "x = 0"}});
  CHECK(contains(box.wowlua("doctor").out, "watcher: ReadDirectoryChangesW"));
  REQUIRE(box.wowlua("daemon start").exit == 0);
  const auto editor = client::Connection::find(box.at("../home"));
  for (int i = 0; i < 50; ++i) {
    const std::string text = "x = " + std::to_string(i);
    box.write(i % 2 == 0 ? "A.LUA" : "a.tmp", text);
    if (i % 2 != 0) disk::replace(box.at("a.tmp"), box.at("a.lua"));
    editor->send(R"({"id":1,"method":"build","params":{"directory":")" + box.at() + "\"}}\n");
    for (std::string line; !contains(line, "\"result\"");) {
      line = editor->read_line().value();
      REQUIRE_FALSE(contains(line, "polled"));
    }
    REQUIRE(box.read("dist/dev/A/a.lua") == text);
  }
}

TEST_CASE("a watched project can be renamed and deleted", "[e2e][windows]") {
  const NativeEvents events;
  const Sandbox box;
  const auto create = [&](const std::string& text) {
    box.write("../project/A.toc", kRetail + "ui/a.lua\n");
    box.write("../project/ui/a.lua", text);
    REQUIRE(box.json("build", "../project").ok);
    CHECK(box.read("../project/dist/dev/A/ui/a.lua") == text);
  };
  create("x = 1");
  CHECK(disk::rename(box.at("../project"), box.at("../renamed")));
  create("x = 2");
  CHECK_NOTHROW(fs::remove_all(box.at("../project")));
  create("x = 3");
}

TEST_CASE("dev is woken by an event", "[e2e][windows]") {
  const NativeEvents events;
  const Sandbox box(tally());
  box.write("../game/_retail_/Wow.exe", "");
  Watching dev(box, "dev");
  CHECK(dev.next().value().diagnostics.empty());
  box.write("Last.lua", "print(1)");
  CHECK(dev.delivers(kInstalled + "/Last.lua", "print(1)"));
}

TEST_CASE("the game is found in the registry", "[e2e][windows]") {
  // Only Wine's registry is the tests' own.
  if (GetProcAddress(GetModuleHandleW(L"ntdll"), "wine_get_version") == nullptr) return;
  const Sandbox box(tally());
  box.write("../Spiele/WoW/_retail_/Wow.exe", "");
  const wchar_t* key = LR"(SOFTWARE\WOW6432Node\Blizzard Entertainment\World of Warcraft)";
  const std::wstring client = fs::path(box.at("../Spiele/WoW/_retail_/")).make_preferred();
  REQUIRE(RegSetKeyValueW(HKEY_LOCAL_MACHINE, key, L"InstallPath", REG_SZ, client.c_str(),
                          static_cast<DWORD>(sizeof(wchar_t) * (client.size() + 1))) == 0);
  Launch launch = box.launch("install");
  launch.environment.pop_back();
  CHECK(run(launch).exit == 0);
  RegDeleteKeyValueW(HKEY_LOCAL_MACHINE, key, L"InstallPath");
  CHECK(box.has("../Spiele/WoW/_retail_/Interface/AddOns/Tally/Tally.toc"));
}
