#include "pipeline/concession.h"

#include <stdexcept>
#include <vector>

#include "syntax/verify.h"
#include "tests/support/lua.h"
#include "tests/support/test.h"

using namespace wowlua;

TEST_CASE("only a limit of Lua's is a reason to give up a pass", "[concession]") {
  const std::string sound = "x = 1";
  const std::string broken = "x = = 1";
  const std::string large = test::repeated("local a ", 201);
  // Each attempt makes the next of `texts`.
  const auto fit = [](const std::vector<std::string>& texts) {
    CompileSettings wanted;
    wanted.optimize.inline_calls = true;
    size_t next = 0;
    return pipeline::fit_within_limits("a.lua", wanted, true,
                                       [&](const CompileSettings&, bool wrapped) {
                                         return syntax::verify(texts.at(next++), wrapped);
                                       });
  };
  using enum pipeline::Concession;
  CHECK(fit({sound}).concession == None);
  CHECK(fit({large, sound}).concession == Passes);
  CHECK(fit({large, large, sound}).concession == Bundle);
  CHECK(fit({large, large, large, sound}).concession == Changes);
  CHECK(fit({large, large, large, large}).problem->code == E5001);
  CHECK(fit({broken, broken}).problem->code == E0101);
  for (const std::vector<std::string>& texts :
       {std::vector{broken, sound}, {large, broken, sound}, {large, large, broken, sound}}) {
    bool is_internal_error = false;
    try {
      fit(texts);
    } catch (const std::logic_error& failure) {
      is_internal_error = test::contains(failure.what(), "rejects what wowlua made of a.lua");
    }
    CHECK(is_internal_error);
  }
}
