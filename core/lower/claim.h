#pragma once

#include <string>

#include "support/diagnostic.h"

namespace wowlua {

// A use of the standard library that one file cannot judge alone.
struct Claim {
  enum class Kind : uint8_t { Slash, Saved, Launcher, Header, Binding, LocaleKey };

  Kind kind = Kind::Slash;
  std::string name;
  Place place;
  std::string header;  // of a Binding, like the next
  bool run_on_up = false;
};

}  // namespace wowlua
