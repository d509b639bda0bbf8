#pragma once

#include <string>
#include <string_view>

// The secrets that addresses may hold. Over HTTP a token often stands in the place of the user's
// name, or in the query, so both count. Elsewhere, as in `ssh://git@host`, only a password does.
namespace wowlua {

// Each takes any text, and changes every address in it.
std::string without_credentials(std::string_view text);
// With `*` for each of their bytes, so that no column moves.
std::string mask_credentials(std::string_view text);

}  // namespace wowlua
