#pragma once

#include <string_view>

namespace wowlua {

// The text of wowlua.schema.json and of wowlua.lock.schema.json.
std::string_view manifest_schema();
std::string_view lock_schema();

}  // namespace wowlua
