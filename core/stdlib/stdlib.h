#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wowlua::stdlib {

// The source of `wowlua:<name>`. Also finds the modules under `internal/`, which only the library
// itself may import.
std::optional<std::string_view> standard_module(std::string_view name);

// The names that an addon may import, sorted. `meta` is not one: it has no source.
std::vector<std::string> public_standard_modules();

}  // namespace wowlua::stdlib
