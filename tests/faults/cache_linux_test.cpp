#include <random>

#include "database.h"
#include "tests/faults/faults.h"

using namespace wowlua::test;
namespace fs = std::filesystem;

namespace {

const std::string kCache = "../home/cache.db";
const std::string kOnce = "build --release --no-daemon";

// Gives the notes of a build of a new edit, whose output must be right.
std::string build_edit(const Sandbox& box, const std::string& command = kOnce) {
  box.write("Last.lua", box.read("Last.lua") + "x = 1\n");
  fs::remove_all(box.at("dist"));
  const Built built = box.json(command);
  CHECK(built.ok);
  CHECK(box.equals_clean(built, "build --release"));
  return built.diagnostics;
}

}  // namespace

TEST_CASE("a cache that is cut short or overwritten costs a note", "[e2e][faults]") {
  const Sandbox box(tally());
  box.json(kOnce);
  const std::string whole = box.read(kCache);
  for (const std::string& damaged : {whole.substr(0, 5000), std::string(9000, 'x')}) {
    box.write(kCache, damaged);
    CHECK(contains(build_edit(box), "is damaged"));
    CHECK(box.json(kOnce).ran == Counts{});
  }
  fs::remove_all(box.at("../home"));
  box.write("../home", "a file, where the folder should be");
  CHECK(contains(build_edit(box), "cannot be used"));
}

TEST_CASE("no flipped bit of the cache reaches the output", "[e2e][faults]") {
  const Sandbox box(tally());
  box.json(kOnce);
  const Tree expected = box.tree("dist/release");
  const std::string whole = box.read(kCache);
  std::mt19937 random(1);
  for (int round = 0; round < rounds(25, 1000); ++round) {
    std::string damaged = whole;
    for (int flips = 0; flips < 1 + round % 8;) {
      char& byte = damaged[random() % damaged.size()];
      if (byte == 0 && random() % 16 != 0) continue;  // mostly unused space
      byte = static_cast<char>(byte ^ (1 << (random() % 8)));
      ++flips;
    }
    fs::remove_all(box.at("../home"));
    box.write(kCache, damaged);
    INFO("round " << round);
    REQUIRE(box.json(kOnce).ok);
    REQUIRE(box.tree("dist/release") == expected);
  }
}

TEST_CASE("a cache that is locked, read-only or newer is done without", "[e2e][faults]") {
  const Sandbox box(tally());
  box.json(kOnce);
  {
    wowlua::Database other(box.at(kCache), false, 0);
    other.execute("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE");
    CHECK(contains(build_edit(box), "locked"));
  }
  const std::string whole = box.read(kCache);
  // These bytes of SQLite's header say so even to root: who may write it, and our own version.
  for (const auto& [offset, cause] : {std::pair{18U, "readonly"}, {63U, "newer"}}) {
    std::string marked = whole;
    marked[offset] = 99;
    box.write(kCache, marked);
    CHECK(contains(build_edit(box), cause));
    CHECK(box.read(kCache) == marked);
  }
}

TEST_CASE("a daemon outlives the loss of its cache", "[e2e][faults]") {
  const Sandbox box(tally());
  const auto flush = [&] { box.wowlua("cache stats"); };
  build_edit(box, "build --release");
  flush();
  for (const char* suffix : {"", "-wal"}) box.write(kCache + suffix, "cut");
  build_edit(box, "build --release");
  flush();
  fs::remove_all(box.at("../home"));
  build_edit(box, "build --release");
  flush();
  build_edit(box, "build --release");
  box.wowlua("daemon stop");
  CHECK(box.json(kOnce).reused.at("compile") > 0);
}

TEST_CASE("the cache and the backups are the user's alone", "[e2e][faults]") {
  const Sandbox box(tally());
  fs::create_directories(box.at("../home"));
  box.write(kInstalled + "/Theirs.lua", "x = 1");
  CHECK(run(after_shell("umask 000", box.launch("install --force"))).exit == 0);
  box.wowlua("cache stats");
  CHECK((box.has(kCache) && box.has("../home/backups")));
  for (const auto& entry : fs::directory_iterator(box.at("../home"))) {
    INFO(entry.path());
    CHECK((entry.status().permissions() & ~fs::perms::owner_all) == fs::perms::none);
  }
}
