#include "passes.h"

#include "graph.h"
#include "tests/support/test.h"

using namespace wowlua;

namespace {

int doubled(const int& number) { return 2 * number; }
int squared(const int& number) { return number * number; }

}  // namespace

TEST_CASE("a pass's key holds its function, its input and the tool's identity", "[passes]") {
  Graph graph;
  Cache cache(nullptr);
  const auto executions = [&](std::string_view identity) {
    Passes passes(cache, identity);
    const Single<std::vector<int>> node(graph, [&] {
      return hashed(
          std::vector{*passes.run<doubled>(Pass{}, "a", 3), *passes.run<squared>(Pass{}, "a", 3),
                      *passes.run<doubled>(Pass{}, "b", 3), *passes.run<doubled>(Pass{}, "a", 4)});
    });
    CHECK(*node.get() == std::vector{6, 9, 6, 8});
    CHECK(passes.results(Pass{}) == 4);
    return passes.take_runs().size();
  };
  CHECK(executions("one") == 3);
  CHECK(executions("one") == 0);
  CHECK(executions("two") == 3);
}
