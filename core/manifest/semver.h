#pragma once

#include <optional>
#include <string_view>

namespace wowlua::manifest {

// Whether `text` is a full SemVer 2.0 version.
bool is_semver(std::string_view text);

// Whether some release of the language level that we read, or an earlier one, can meet a
// requirement in Cargo's syntax. Null if it is malformed.
std::optional<bool> language_level_suffices(std::string_view requirement);

constexpr std::string_view kLanguageLevel = "0.13";

}  // namespace wowlua::manifest
