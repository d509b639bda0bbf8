#pragma once

#include <string_view>

#include "syntax/tree.h"

namespace wowlua::syntax {

// Parses Lua 5.1 as the game does. The tree views `source`. Throws Failure at the first error.
Tree parse(std::string_view source);

}  // namespace wowlua::syntax
