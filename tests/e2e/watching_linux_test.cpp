// What a watch does while other programs are half-way through their work.
#include <fstream>
#include <thread>

#include "tests/faults/faults.h"
#include "tests/support/repository.h"

using namespace wowlua::test;
namespace fs = std::filesystem;

TEST_CASE("a file that is emptied and still open does not ship", "[e2e][watching]") {
  const Sandbox box(tally());
  box.write("../game/_retail_/Wow.exe", "");
  const bool has_events = GENERATE(true, false);
  if (!has_events) start_without_watches(box);
  Watching dev(box, "dev");
  REQUIRE(dev.next());
  const std::string before = box.read("Last.lua");
  {
    std::ofstream slow(box.at("Last.lua"));
    CHECK_FALSE(dev.next(700));
    box.write("Core.lua", "print('meanwhile')");
    CHECK(dev.delivers(kInstalled + "/Core.lua", "print('meanwhile')"));
    CHECK(box.json("install").ok);
    CHECK(box.read(kInstalled + "/Last.lua") == before);
    slow << "print(1)" << std::flush;
    if (has_events) CHECK_FALSE(dev.next(700));
    slow << " print(2)";
  }
  CHECK(dev.delivers(kInstalled + "/Last.lua", "print(1) print(2)"));

  // With no writer, there is no closing to wait for.
  fs::resize_file(box.at("Last.lua"), 0);
  REQUIRE(dev.next());
  CHECK(box.read(kInstalled + "/Last.lua").empty());

  std::ofstream kept_open(box.at("Last.lua"));
  kept_open << "print(3)" << std::flush;
  CHECK(box.json("install").ok);
  CHECK(box.read(kInstalled + "/Last.lua") == "print(3)");
}

TEST_CASE("errors wait until git has finished", "[e2e][watching]") {
  const Sandbox box(Tree{{"../game/_retail_/Wow.exe", ""}});
  const bool is_linked = GENERATE(false, true);
  commit(box, is_linked ? "../main" : ".", tally());
  if (is_linked) run_in(box, "../main", {"git", "worktree", "add", "-q", "../checkout"});
  const std::string lock =
      is_linked ? "../main/.git/worktrees/checkout/index.lock" : ".git/index.lock";
  Watching dev(box, "dev");
  REQUIRE(dev.next());

  box.write(lock, "");
  fs::remove(box.at("Last.lua"));
  CHECK_FALSE(dev.next(500));
  box.write("Last.lua", "print('other branch')");
  fs::remove(box.at(lock));
  CHECK(dev.delivers(kInstalled + "/Last.lua", "print('other branch')"));
  CHECK_FALSE(contains(dev.process().errors(), "E5002"));

  // An error that is still there afterwards is told, and a lock that a crash has left hides none.
  box.write(lock, "");
  fs::remove(box.at("Last.lua"));
  CHECK_FALSE(dev.next(300));
  fs::last_write_time(box.at(lock), fs::file_time_type::clock::now() - std::chrono::hours(1));
  CHECK(dev.next().value().codes == Words{"E5002"});
}

TEST_CASE("a real checkout under dev reports no error", "[e2e][watching]") {
  const Sandbox box(
      Tree{{"../game/_retail_/Wow.exe", ""}, {".gitattributes", "z.lua filter=slow\n"}});
  commit(box, ".", {{"A.toc", kRetail + "z.lua"}, {"z.lua", "print('new')"}}, "new");
  fs::remove(box.at("z.lua"));
  commit(box, ".", {{"A.toc", kRetail + "a.lua"}, {"a.lua", "print('old')"}});
  Watching dev(box, "dev");
  REQUIRE(dev.next());
  run_in(box, ".", {"git", "-c", "filter.slow.smudge=sleep 0.5; cat", "checkout", "-q", "new"});
  CHECK(dev.delivers("../game/_retail_/Interface/AddOns/A/z.lua", "print('new')"));
  CHECK_FALSE(contains(dev.process().errors(), "E5002"));
}
