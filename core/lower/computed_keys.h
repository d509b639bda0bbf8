#pragma once

#include <string_view>

#include "lower/module.h"

// A key that is put together at run time may be the name of any private method.
namespace wowlua::lower {

struct Analysis;

// Pins each method that the file's keys may name.
void note_computed_keys(const Analysis& analysis, MethodUse& use);

// For Lua and XML. Goes by the text, which also has the code that a packager keyword switches on,
// so it may see a key where there is none.
bool may_compute_key(std::string_view text);

}  // namespace wowlua::lower
