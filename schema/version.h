#pragma once

#include <string_view>

namespace wowlua {

std::string_view tool_version();

}  // namespace wowlua
