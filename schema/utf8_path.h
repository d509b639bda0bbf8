#pragma once

#include <filesystem>
#include <string>

namespace wowlua {

// On Windows, a plain string would be taken for Latin-1. The way back, generic_string(), is UTF-8.
inline std::filesystem::path utf8_path(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

}  // namespace wowlua
