#include <filesystem>
#include <fstream>

#include "disk/monitor.h"
#include "disk/project_files.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

using namespace wowlua;
using namespace wowlua::test;
namespace fs = std::filesystem;

TEST_CASE("file watches come late and within the allowance", "[daemon][watching]") {
  constexpr size_t kFiles = 12;
  const std::string root = make_temporary_folder();
  for (size_t i = 0; i < kFiles; ++i) put_file(root + "/src/" + std::to_string(i), "");
  disk::Watcher::Allowance allowance{.most = 10};
  disk::Watcher watcher(allowance);
  {
    disk::Monitor monitor(root + "/src", &watcher, disk::Monitor::Role::Sources);
    const auto look_at_all = [&] {
      for (size_t i = 0; i < kFiles; ++i) monitor.look_closely(std::to_string(i));
    };
    const auto write_all_through_links = [&](const std::string& bytes) {
      for (size_t i = 0; i < kFiles; ++i) {
        fs::create_hard_link(root + "/src/" + std::to_string(i), root + "/other");
        put_file(root + "/other", bytes);
        fs::remove(root + "/other");
      }
    };
    const auto settle = [&] {
      while (watcher.has_waiting_files()) watcher.watch_waiting_files();
    };
    const auto changed_files = [&] {
      watcher.drain();
      std::set<std::string> changes = monitor.take_changes();
      changes.erase("");
      return changes.size();
    };
    look_at_all();
    CHECK(allowance.used == 1);
    write_all_through_links("before the watches");
    if (GENERATE(false, true)) settle();
    CHECK(changed_files() == kFiles);

    look_at_all();
    settle();
    CHECK(allowance.used == 5);
    CHECK(changed_files() == 0);
    write_all_through_links("after");
    CHECK(changed_files() == kFiles);

    for (size_t i = 0; i < kFiles; ++i) {
      fs::create_directory(root + "/src/folder" + std::to_string(i));
      monitor.look("folder" + std::to_string(i));
    }
    CHECK(allowance.used == 10);
    CHECK(contains(watcher.shortfall(), "quarter"));
  }
  CHECK(allowance.used == 0);
  CHECK(disk::Watcher::shared_allowance().most <=
        std::stoul(get_file("/proc/sys/fs/inotify/max_user_watches")) / 4);
  fs::remove_all(root);
}

TEST_CASE("a polled folder whose times never change is compared by its listing",
          "[daemon][watching]") {
  const std::string root = make_temporary_folder();
  put_file(root + "/Media/a.tga", "");
  disk::Watcher::Allowance none;
  disk::Watcher watcher(none);
  disk::Monitor monitor(root, &watcher, disk::Monitor::Role::Sources, [](const std::string& path) {
    const disk::Status real = disk::status(path);
    return disk::Status{.kind = real.kind, .device = real.device, .inode = real.inode};
  });
  monitor.look("Media");
  CHECK(monitor.take_changes().empty());
  put_file(root + "/Media/b.tga", "");
  CHECK(monitor.take_changes() == std::set<std::string>{"Media"});
  fs::rename(root + "/Media/b.tga", root + "/Media/c.tga");
  CHECK(monitor.take_changes() == std::set<std::string>{"Media"});
  CHECK(monitor.take_changes().empty());
  fs::remove_all(root);
}

TEST_CASE("a file that is emptied just before it is read keeps its content", "[daemon][watching]") {
  const std::string root = make_temporary_folder();
  put_file(root + "/a.lua", "x = 1");
  disk::Watcher watcher;
  disk::ProjectFiles files(root, &watcher);
  CHECK(*files.read("a.lua") == "x = 1");
  const Hash hash = files.hash("a.lua");
  {
    const std::ofstream slow(root + "/a.lua");
    CHECK(*files.read("a.lua") == "x = 1");
    CHECK(files.hash("a.lua") == hash);
    CHECK_FALSE(files.monitor().take_changes().contains("a.lua"));
  }
  CHECK(files.monitor().take_changes().contains("a.lua"));
  CHECK(files.read("a.lua")->empty());
  CHECK(files.hash("a.lua") != hash);
  fs::remove_all(root);
}
