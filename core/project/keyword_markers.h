#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace wowlua {

// One `@…@` that is a keyword of the packager.
struct Marker {
  enum class Kind : uint8_t { Value, Block, Localization } kind = Kind::Value;
  size_t begin = 0;       // its first `@`
  size_t end = 0;         // past its last
  std::string_view name;  // of the value, switch or locale
  bool closes = false;    // `end-`
  bool opposite = false;  // `non-`
};

std::vector<Marker> find_markers(std::string_view text);

}  // namespace wowlua
