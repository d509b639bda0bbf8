#pragma once

#include <cstdint>
#include <string>

#include "support/diagnostic.h"

// Uses of the standard library that one file cannot judge alone. They are apart from the rest of
// its result because they hold line numbers.
namespace wowlua::lower {

// Something that a file registers and that an addon can have only once: a slash command, a saved
// variable, the launcher, a key binding or its header. link/claims.h compares those of all files.
struct Claim {
  enum class Kind : uint8_t { Slash, Saved, Launcher, Header, Binding };

  Kind kind = Kind::Slash;
  std::string name;
  Place place;
  std::string header;      // a Binding's
  bool run_on_up = false;  // a Binding also runs when its key is let go
};

// A constant key of `L`, which the base locale must have.
struct LocaleUse {
  std::string name;
  Place place;
};

}  // namespace wowlua::lower
