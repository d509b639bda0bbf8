#pragma once

#include <cstddef>
#include <string>

#include "tests/support/sandbox.h"

namespace wowlua::test {

// The size of a file that is too large to be read. It is made with a hole, and so takes no room.
constexpr size_t kPastTheLimit = (size_t{256} << 20) + 1;

// A copy of a sandbox's project, built with no daemon, no cache and no earlier output.
class CleanTwin {
 public:
  explicit CleanTwin(const Sandbox& box) : box_(box) {}

  // Runs a command on both, and requires the same exit status, diagnostics, lock and outputs. What
  // `install` puts into the game is held against a clean `build`. Gives the project's own result.
  Built expect_same(const std::string& command) const;

 private:
  const Sandbox& box_;
};

}  // namespace wowlua::test
