#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wowlua {

// The help for a word that is none of `choices`: the one that was probably meant, or else a list
// of them if they are few.
std::string suggest(std::string_view word, const std::vector<std::string>& choices);

}  // namespace wowlua
