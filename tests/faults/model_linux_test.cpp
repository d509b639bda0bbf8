#include <chrono>
#include <deque>
#include <format>
#include <print>
#include <thread>

#include "support/text.h"
#include "tests/faults/clean_twin.h"
#include "tests/faults/faults.h"
#include "tests/faults/model.h"

using namespace wowlua::test;

namespace {

uint32_t number_from_environment(const char* name, uint32_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? static_cast<uint32_t>(std::stoul(text)) : otherwise;
}

// Runs `percent` of all steps. With `overflowing`, the daemon hears of no change between builds.
void follow_author(const Sandbox& box, uint32_t percent, int overflowing = 0) {
  using Clock = std::chrono::steady_clock;
  constexpr size_t kStepsShown = 6;
  const bool at_length = rounds(0, 1) == 1;
  const uint32_t seed =
      number_from_environment("WOWLUA_SEED", at_length ? std::random_device()() : percent);
  const uint32_t total = number_from_environment("WOWLUA_STEPS", at_length ? 50'000 : 300);
  const uint32_t steps = total * percent / 100;
  const std::string again = std::format("WOWLUA_SEED={} WOWLUA_STEPS={}", seed, total);
  if (at_length) std::println(stderr, "{} steps, with {}", steps, again);

  Author author(box, seed);
  const CleanTwin twin(box);
  std::deque<std::string> history;
  Clock::duration usual = std::chrono::milliseconds(5);  // the time of a build
  uint32_t successes = 0;
  bool sound = true;
  for (uint32_t step = 0; step < steps; ++step) {
    std::string done = std::format("step {}: ", step);
    {
      std::optional<Overflow> overflow;
      if (overflowing != 0) overflow.emplace(overflowing, box.at());
      if (!sound && author.below(3) != 0) author.mend();
      do done += author.act() + "; ";
      while (author.below(3) == 0);
    }
    const std::string command = author.command();
    Finished disturbed;
    if (author.below(4) == 0) {
      const Clock::time_point start = Clock::now();
      Process building(box.launch(command));
      const bool measures = author.below(8) == 0;
      for (size_t left = measures ? 0 : 1 + author.below(2); left > 0; --left) {
        std::this_thread::sleep_for(usual * static_cast<int>(author.below(100)) / 100);
        done += "during a build, " + author.act(true) + "; ";
      }
      disturbed = building.wait();
      if (measures) usual = (usual + (Clock::now() - start)) / 2;
    }
    history.push_back(done + command);
    if (history.size() > kStepsShown) history.pop_front();
    INFO(again << '\n'
               << wowlua::join({history.begin(), history.end()}, "\n") << '\n'
               << disturbed.err);
    REQUIRE(disturbed.exit <= 1);
    sound = twin.expect_same(command).ok;
    author.expect_nothing_lost();
    successes += sound ? 1 : 0;
  }
  CHECK(successes >= steps / 3);
}

}  // namespace

TEST_CASE("with events, each change gives the result of a clean build", "[e2e][faults][model]") {
  follow_author(Sandbox(), 68);
}

TEST_CASE("with no watches left, each change gives the result of a clean build",
          "[e2e][faults][model]") {
  const Sandbox box;
  start_without_watches(box);
  follow_author(box, 26);
  CHECK(contains(box.json("build").diagnostics, "no file watches left"));
}

TEST_CASE("with its queue overflowing, each change gives the result of a clean build",
          "[e2e][faults][model]") {
  const Sandbox box;
  box.wowlua("daemon start");
  follow_author(box, 6, box.daemon_id());
}
