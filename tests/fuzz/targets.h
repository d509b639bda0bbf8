#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wowlua::test {

struct FuzzTarget {
  std::string_view name;
  // Throws if the input breaks one of our promises.
  void (*check)(std::string_view input);
  std::vector<std::string> samples;
};

const std::vector<FuzzTarget>& fuzz_targets();

}  // namespace wowlua::test
