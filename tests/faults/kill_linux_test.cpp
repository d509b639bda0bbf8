#include <random>
#include <thread>

#include "tests/faults/faults.h"

using namespace wowlua::test;
namespace fs = std::filesystem;

namespace {

constexpr int kFiles = 40;

// Each edition changes every file, drops some and brings others back.
Tree edition(int number) {
  Tree files{{"Tally.toc", kRetail}};
  for (int i = 0; i < kFiles; ++i) {
    if ((i + number) % 7 == 0) continue;
    const std::string name = "part" + std::to_string(i % 5) + "/" + std::to_string(i);
    files["Tally.toc"] += name + ".lua\n";
    files[name + ".lua"] = "print(" + std::to_string(number * kFiles + i) + ")\n";
    files[name + ".tga"] = std::string(4000, 'x') + std::to_string(number);
  }
  return files;
}

void put_edition(const Sandbox& box, int number) {
  for (const auto& [path, bytes] : edition(number - 1)) fs::remove(box.at(path));
  for (const auto& [path, bytes] : edition(number)) box.write(path, bytes);
}

}  // namespace

TEST_CASE("after a kill at any moment, the next command sets all right", "[e2e][faults][kill]") {
  using Clock = std::chrono::steady_clock;
  const Sandbox box(edition(0));
  fs::create_directories(box.at("../game/_retail_"));
  REQUIRE(box.json("install").ok);
  box.write(kInstalled + "/part1/notes.txt", "mine");
  std::mt19937 random(1);
  Clock::duration longest = std::chrono::milliseconds(20);
  int interrupted = 0;
  const int kills = rounds(30, 500);
  for (int round = 1; round <= kills; ++round) {
    const std::string profile = random() % 2 == 0 ? "dev" : "release";
    const std::string command = "install --profile " + profile;
    const int daemon = box.daemon_id();
    put_edition(box, 2 * round - 1);
    {
      // It ends by being killed, and before its daemon, so that it cannot ask again.
      const Process client(box.launch(command + (round % 4 == 0 ? " --no-daemon" : "")));
      // Now and then the moment falls in the cache's write, which comes after the answer.
      const Clock::duration span = round % 5 == 0 ? std::chrono::milliseconds(250) : longest;
      std::this_thread::sleep_for(span * (random() % 1000) / 1000);
    }
    if (round % 4 > 1 || round % 8 == 1) kill_daemon(daemon);
    interrupted +=
        box.read(kInstalled + "/part1/1.tga").ends_with("x" + std::to_string(2 * round - 1)) ? 0
                                                                                             : 1;

    put_edition(box, 2 * round);
    const Clock::time_point start = Clock::now();
    const Built built = box.json(command);
    longest = Clock::now() - start;
    INFO("round " << round << ": " << built.diagnostics);
    REQUIRE(built.ok);
    REQUIRE(box.tree("dist/" + profile) == build_clean(box, profile).output);
    Tree expected = box.tree(built.path);
    expected["part1/notes.txt"] = "mine";
    REQUIRE(installed(box, kInstalled) == expected);
    for (const auto& [path, bytes] : edition(2 * round)) REQUIRE(box.read(path) == bytes);
  }
  CHECK(interrupted > 0);
  CHECK_FALSE(box.has("../home/backups"));  // no file of ours was taken for someone else's
}

TEST_CASE("a disk that takes no more leaves the last install whole", "[e2e][faults]") {
  const Sandbox box(tally());
  fs::create_directories(box.at("../game/_retail_"));
  REQUIRE(box.json("install --no-daemon").ok);
  const Tree before = box.tree(kInstalled);
  const auto cramped = [&] {
    return run(after_shell("ulimit -f 16", box.launch("install --no-daemon")));
  };

  box.write("Core.lua", "x = 1");
  box.write("Media/coin.tga", std::string(100'000, 'x'));
  const Finished refused = cramped();
  CHECK(refused.exit == 1);
  CHECK(contains(refused.err, "Tally/Media: File too large"));
  CHECK(box.tree(kInstalled) == before);

  box.write("Media/coin.tga", "small again");
  box.write("Core.lua", "x = 2");
  const Finished uncached = cramped();
  CHECK(uncached.exit == 0);
  CHECK(contains(uncached.err, "cannot be used"));
  CHECK(box.equals_clean(box.json("build"), "build"));
}
