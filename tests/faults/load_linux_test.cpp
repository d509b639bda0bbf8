#include <list>
#include <thread>

#include "disk/disk.h"
#include "tests/faults/faults.h"

using namespace wowlua::test;
namespace fs = std::filesystem;

namespace {

constexpr int kClients = 32;

std::string add_project(const Sandbox& box, int number) {
  const std::string folder = "../project" + std::to_string(number);
  for (const auto& [path, bytes] : tally()) box.write(folder + "/" + path, bytes);
  box.write(folder + "/Last.lua", "print(" + std::to_string(number) + ")");
  return folder;
}

}  // namespace

TEST_CASE("many clients at once, on one project", "[e2e][faults][load]") {
  const Sandbox box(tally());
  std::list<Process> clients;
  for (int i = 0; i < kClients; ++i) {
    box.write("saving", "print(" + std::to_string(i) + ")");
    fs::rename(box.at("saving"), box.at("Last.lua"));
    clients.emplace_back(box.launch(i % 2 == 0 ? "build" : "build --release"));
  }
  for (Process& client : clients) CHECK(client.wait().exit == 0);
  CHECK(box.tree("dist/release") == build_clean(box, "release").output);
}

TEST_CASE("many clients at once, on projects that are then let go", "[e2e][faults][load]") {
  const Sandbox box(tally());
  std::list<Process> clients;
  for (int i = 0; i < kClients; ++i) clients.emplace_back(box.launch("build", add_project(box, i)));
  for (Process& client : clients) CHECK(client.wait().exit == 0);
  for (int i = 0; i < kClients; ++i) {
    const std::string number = std::to_string(i);
    CHECK(box.read("../project" + number + "/dist/dev/Tally/Last.lua") == "print(" + number + ")");
  }
  box.json("build");
  CHECK(contains(box.wowlua("daemon status --message-format json").out, "\"projects\":8"));
  CHECK(open_descriptors(box.daemon_id()) < 64);
}

TEST_CASE("a build that is held up holds up no other project", "[e2e][faults][load]") {
  const Sandbox box(tally());
  box.json("build");
  box.write("Last.lua", "print('late')");
  std::optional<Process> held;
  {
    const wowlua::disk::Handle lock = wowlua::disk::lock_folder(box.at("dist/dev/Tally"));
    held.emplace(box.launch("build --message-format json"));
    for (int i = 0; i < 3; ++i) CHECK(box.json("build", add_project(box, i)).ok);
    CHECK_FALSE(held->read_line(0));
  }
  CHECK(held->wait().exit == 0);
  CHECK(box.read("dist/dev/Tally/Last.lua") == "print('late')");
}

TEST_CASE("a long day of edits leaves the daemon its size", "[e2e][faults][load]") {
  const Sandbox box(tally());
  fs::create_directories(box.at("../game/_retail_"));
  Watching dev(box, "dev");
  REQUIRE(dev.next());
  const int daemon = box.daemon_id();
  int count = 0;
  const auto edit = [&](int times) {
    for (int i = 0; i < times; ++i) {
      const std::string text = "print(" + std::to_string(++count) + ")" + std::string(20'000, ' ');
      box.write("saving", text);
      fs::rename(box.at("saving"), box.at("Last.lua"));
      REQUIRE(dev.delivers(kInstalled + "/Last.lua", text));
      if (count % 50 == 0) REQUIRE(box.json("build --release").ok);
    }
    box.wowlua("cache stats");
    std::this_thread::sleep_for(
        std::chrono::milliseconds(1200));  // it tidies when it has been idle
  };
  edit(100);
  const size_t descriptors = open_descriptors(daemon);
  [[maybe_unused]] const size_t memory = resident_bytes(daemon);
  edit(rounds(1200, 10000));
  CHECK(open_descriptors(daemon) <= descriptors + 2);  // the cache opens its reader when it likes
#ifndef WOWLUA_SANITIZED
  CHECK(resident_bytes(daemon) < memory + (size_t{20} << 20));
#endif
  CHECK(box.read(kInstalled + "/.wowlua-install").size() < 100'000);
  CHECK(fs::file_size(box.at("../home/cache.db-wal")) < size_t{16} << 20);
  CHECK(box.daemon_id() == daemon);
}
