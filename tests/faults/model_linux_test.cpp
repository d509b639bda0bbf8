#include "support/text.h"
#include "tests/faults/faults.h"
#include "tests/faults/model.h"

using namespace wowlua::test;

namespace {

// Without the notes on backups, clients and the watcher, which have no place in a file.
Words findings(const Built& built) {
  Words lines;
  for (const std::string_view line : wowlua::split(built.diagnostics, "\n")) {
    if (contains(line, "someone else") || contains(line, "polled") || contains(line, "no client")) {
      continue;
    }
    lines.emplace_back(line);
    while (contains(lines.back(), "/clean/")) lines.back() = replaced(lines.back(), "/clean/", "/");
  }
  return lines;
}

// With `overflowing`, the daemon hears of no change at all.
void follow_author(const Sandbox& box, uint32_t seed, int steps, int overflowing = 0) {
  Author author(box, seed);
  int successes = 0;
  bool sound = true;
  for (int step = 0; step < steps; ++step) {
    std::string done;
    {
      std::optional<Overflow> overflow;
      if (overflowing != 0) overflow.emplace(overflowing, box.at());
      if (!sound && step % 2 == 0) author.mend();
      do done += author.act() + "; ";
      while (author.pick({"more", "", ""}) == "more");
    }
    const std::string profile = author.pick({"dev", "release"});
    const std::string command = author.pick({"build", "install"});
    const Built built = box.json(command + " --profile " + profile);
    const CleanBuild clean = build_clean(box, profile);
    INFO("step " << step << ": " << done << command << " " << profile);
    REQUIRE(findings(built) == findings(clean.built));
    REQUIRE(built.exit == clean.built.exit);
    REQUIRE(built.exit <= 1);
    sound = built.ok;
    if (!sound) continue;
    ++successes;
    REQUIRE(box.tree("dist/" + profile) == clean.output);
    if (command == "install") REQUIRE(installed(box, kInstalled) == box.tree(built.path));
  }
  CHECK(successes > steps / 3);
}

}  // namespace

TEST_CASE("with events, each change gives the result of a clean build", "[e2e][faults][model]") {
  follow_author(Sandbox(), 1, rounds(200, 12000));
}

TEST_CASE("with no watches left, each change gives the result of a clean build",
          "[e2e][faults][model]") {
  const Sandbox box;
  start_without_watches(box);
  follow_author(box, 2, rounds(120, 6000));
  CHECK(contains(box.json("build").diagnostics, "no file watches left"));
}

TEST_CASE("with its queue overflowing, each change gives the result of a clean build",
          "[e2e][faults][model]") {
  const Sandbox box;
  box.wowlua("daemon start");
  follow_author(box, 3, rounds(40, 2000), box.daemon_id());
}
