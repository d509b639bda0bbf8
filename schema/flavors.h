#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wowlua {

// A row of the flavor table.
using FlavorId = uint8_t;

std::string_view flavor_name(FlavorId flavor);
// By id or alias, in any letter case.
std::optional<FlavorId> find_flavor(std::string_view name);

}  // namespace wowlua
