#pragma once

#include <string_view>
#include <vector>

namespace wowlua {

struct Code {
  std::string_view name;  // `E5002`
  std::string_view title;
  std::string_view text;  // what it means and what to do
};

// Every diagnostic code that wowlua gives, from docs/diagnostics.md.
std::vector<Code> all_codes();

}  // namespace wowlua
