#include <random>

#include "tests/fuzz/targets.h"
#include "tests/support/test.h"

using namespace wowlua::test;

TEST_CASE("each fuzz target holds for its samples, and for mutations of them", "[fuzz]") {
  std::mt19937 random(1);
  for (const FuzzTarget& target : fuzz_targets()) {
    for (size_t round = 0; round < 1500; ++round) {
      const std::string& sample = target.samples[round % target.samples.size()];
      std::string input = sample;
      for (size_t changes = round / target.samples.size() % 4; changes > 0; --changes) {
        const std::string part = random() % 4 == 0
                                     ? std::string(1, static_cast<char>(random()))
                                     : sample.substr(random() % sample.size(), random() % 8);
        input.replace(random() % (input.size() + 1), random() % 4, part);
      }
      INFO(target.name << ": " << input);
      REQUIRE_NOTHROW(target.check(input));
    }
  }
}
