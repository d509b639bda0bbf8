#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "passes.h"

namespace wowlua {

enum class Pass : uint8_t {
  Keywords,
  Scan,
  Facts,
  Globals,
  Order,
  Compile,
  Verify,
  Xml,
  Locale,
  Layout,
  Segment,
  Toc
};
constexpr std::array<std::string_view, 12> kPassNames = {
    "keywords", "scan", "facts",  "globals", "order",   "compile",
    "verify",   "xml",  "locale", "layout",  "segment", "toc"};
static_assert(kPassNames.size() <= Passes::kMostKinds);

// Changes whenever the compiler's own sources do.
std::string_view tool_identity();

}  // namespace wowlua
