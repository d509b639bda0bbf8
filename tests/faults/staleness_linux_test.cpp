#include <thread>

#include "disk/disk.h"
#include "tests/faults/faults.h"

using namespace wowlua::test;
namespace fs = std::filesystem;

TEST_CASE("an edit during a build is in the next", "[e2e][faults]") {
  const Sandbox box(tally());
  box.json("build");
  box.write("Last.lua", "print(1)");
  box.write("Media/coin.tga", "first");
  std::optional<Process> held;
  {
    const wowlua::disk::Handle lock = wowlua::disk::lock_folder(box.at("dist/dev/Tally"));
    held.emplace(box.launch("build"));
    const std::string waiting = " WRITE " + std::to_string(box.daemon_id()) + " ";
    const auto is_held = [&] {
      const std::string locks = get_file("/proc/locks");
      return locks.find(waiting, locks.find("->")) != std::string::npos;
    };
    for (int i = 0; i < 2000 && !is_held(); ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    box.write("Last.lua", "print(2)");
    box.write("Media/coin.tga", "second");
  }
  CHECK(held->wait().exit == 0);
  box.write("Media/coin.tga", "first");
  CHECK(box.equals_clean(box.json("build"), "build"));
  CHECK(box.read("dist/dev/Tally/Last.lua") == "print(2)");
}

TEST_CASE("an older time is a change, and an emptied file an edit", "[e2e][faults]") {
  const Sandbox box(tally());
  if (GENERATE(false, true)) start_without_watches(box);
  fs::create_directories(box.at("../game/_retail_"));
  Watching dev(box, "dev");
  REQUIRE(dev.next());
  box.write("Last.lua", "print('old')");
  fs::last_write_time(box.at("Last.lua"),
                      fs::file_time_type::clock::now() - std::chrono::hours(99));
  CHECK(dev.delivers(kInstalled + "/Last.lua", "print('old')"));
  box.write("Last.lua", "");
  REQUIRE(dev.next());
  CHECK((box.has(kInstalled + "/Last.lua") && box.read(kInstalled + "/Last.lua").empty()));
  CHECK_FALSE(dev.next(500));  // its own writes start no build
}

TEST_CASE("another option is a miss, and a hit repeats its warnings", "[e2e][faults]") {
  const Sandbox box(Tree{{"src/a.lua", "local long_name = debugstack() return long_name"}});
  const auto build = [&](const std::string& level) {
    box.write("wowlua.json", R"({"package": {"name": "tally", "version": "1.0.0"},
                                 "profiles": {"release": {"minify": ")" +
                                 level + "\"}}}");
    const Built built = box.json("build --release --no-daemon");
    CHECK(built.codes == Words{"W6001"});
    CHECK(contains(box.read(built.path + "/src/a.lua"), "long_name") == (level == "strip"));
    return built.ran.contains("compile");
  };
  CHECK(build("strip"));
  CHECK(build("max"));
  CHECK_FALSE(build("strip"));
}

TEST_CASE("two processes that store the same results both succeed", "[e2e][faults]") {
  const Sandbox box(tally());
  for (const auto& [path, bytes] : tally()) box.write("../twin/" + path, bytes);
  Process first(box.launch("build --release --no-daemon"));
  Process second(box.launch("build --release --no-daemon", "../twin"));
  CHECK(first.wait().exit == 0);
  CHECK(second.wait().exit == 0);
  CHECK(box.json("build --release").ran.empty());
}

TEST_CASE("a new output that is deleted at once is restored by the sweep", "[e2e][faults]") {
  const Sandbox box(tally());
  start_without_watches(box);
  box.json("build");
  fs::remove(box.at("dist/dev/Tally/Media/coin.tga"));
  CHECK(box.json("build").written == 1);
}

TEST_CASE("git is asked again when a tracked file keeps only its bytes", "[e2e][faults]") {
  const Sandbox box({{"wowlua.json", R"({"package": {"name": "tally", "version": "1.0.0"}})"},
                     {"src/deep/er/a.lua", "x = 1"}});
  REQUIRE(run({{"sh", "-c",
                "git init && git add . && git -c user.name=A -c user.email=a@example.com commit -m "
                "a && git tag v1.0.0"},
               box.at()})
              .exit == 0);
  const auto is_alpha = [&] { return contains(box.wowlua("toc --release").out, "1.0.0-alpha"); };
  CHECK_FALSE(is_alpha());
  fs::rename(box.at("src/deep/er"), box.at("../er"));
  box.link("src/deep/er", box.at("../er"));
  CHECK(is_alpha());
}

TEST_CASE("an output that is written through another name is restored", "[e2e][faults]") {
  const Sandbox box(tally());
  const std::string output = "dist/dev/Tally/Last.lua";
  const auto tamper = [&] {
    fs::create_hard_link(box.at(output), box.at("../other"));
    box.write("../other", "mine");
    fs::remove(box.at("../other"));
    const Built built = box.json("build");
    CHECK(contains(built.diagnostics, "someone else"));
    CHECK(box.read(output) == box.read("Last.lua"));
  };
  box.json("build");
  tamper();  // as first written
  tamper();  // as replaced
  box.wowlua("daemon stop");
  CHECK(box.json("build").written == 0);
  tamper();  // as found
}

TEST_CASE("the lock that dev writes starts no second build", "[e2e][faults]") {
  const Sandbox box({{"wowlua.json", R"({"package": {"name": "tally", "version": "1.0.0"}})"},
                     {"src/a.lua", "x = 1"},
                     {"../game/_retail_/Wow.exe", ""}});
  Watching dev(box, "dev");
  REQUIRE(dev.next());
  CHECK((box.has("wowlua.lock") && !dev.next(500)));
}
