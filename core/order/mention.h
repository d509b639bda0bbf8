#pragma once

#include <cstdint>
#include <string_view>

namespace wowlua::order {

// The line on which a file first has `name`, as a name or as a string; at its top level if it is
// there. The name "[]" stands for an index that is computed. Counts from 1, and is 1 if the name is
// not found. Summaries have no lines, so this is how a problem with the order gets one.
uint32_t line_of_mention(std::string_view text, bool is_xml, std::string_view name);

}  // namespace wowlua::order
