#pragma once

#include <span>
#include <string_view>

// The globals that no addon is known to replace or hook, and so may be read once, early.
namespace wowlua::optimize {

// Sorted; with library fields as `string.format`.
std::span<const std::string_view> stable_globals();

bool is_stable_global(std::string_view name);

}  // namespace wowlua::optimize
