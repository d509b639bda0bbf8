#include <string>
#include <string_view>

#include "lower/lower.h"
#include "tests/support/test.h"

namespace wowlua::test {
namespace {

std::string lowered_with(std::string_view source, const lower::Instruments& instruments) {
  return lower::lower(source, {.id = "main", .path = "main.wowlua", .instruments = instruments})
      .text;
}

}  // namespace

TEST_CASE("a pass reaches a function deep in code that is otherwise copied", "[lower]") {
  constexpr std::string_view kSource = R"(
local function outer()
  if ready then
    for _ in pairs({ key = f(1 + g(function()
      local function inner() end
    end)) }) do end
  end
end)";
  CHECK(lowered_with(kSource, {}) == kSource);
  CHECK(lowered_with(kSource, {.profile = lower::Coverage::All})
            .contains("inner = __wl.prof.wrap(inner"));
  CHECK(lowered_with(kSource, {.reflection = lower::Coverage::All}).contains("__wl.reflect(inner"));
}

TEST_CASE("no pass sees code that the build drops", "[lower]") {
  const lower::Lowered lowered = lower::lower(R"(
import slash from "wowlua:slash"
const OFF = false
if OFF then
  slash("/dropped")
  local function dropped() end
end
slash("/kept"))",
                                              {.instruments = {.profile = lower::Coverage::All}});
  REQUIRE(lowered.claims.size() == 1);
  CHECK(lowered.claims[0].name == "/kept");
  CHECK_FALSE(lowered.text.contains("dropped"));
}

}  // namespace wowlua::test
