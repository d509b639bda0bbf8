#pragma once

#include <optional>
#include <string_view>

#include "support/diagnostic.h"

namespace wowlua::syntax {

// Has the embedded Lua 5.1 compile `text`, and never runs it. A BOM is skipped. `wrapped` checks it
// as the body of a bundle's `load("id", function(...) … end)`. An exceeded limit is E5001, naming
// the limit and the function; anything else is E0101.
std::optional<Diagnostic> verify(std::string_view text, bool wrapped);

}  // namespace wowlua::syntax
