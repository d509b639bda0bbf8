#pragma once

#include <filesystem>
#include <string>

namespace wowlua::system {

// On Windows, a plain string would be taken for Latin-1. The way back, generic_string(), is UTF-8.
inline std::filesystem::path utf8_path(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

// Where `path` leads from `directory`, with `/` between its names and none at the end. On Windows,
// libstdc++ takes the two slashes that start `\\server\share` for one, so this puts the other back.
inline std::string whole_path(const std::filesystem::path& directory,
                              const std::filesystem::path& path = {}) {
  const auto is_share = [](const std::filesystem::path& each) {
    const auto is_slash = [](auto c) { return c == '/' || c == '\\'; };
    const auto& text = each.native();
    return std::filesystem::path::preferred_separator != '/' && text.size() > 2 &&
           is_slash(text[0]) && is_slash(text[1]);
  };
  const std::filesystem::path joined = is_share(path) ? path : directory / path;
  const std::string text = (joined / "").lexically_normal().parent_path().generic_string();
  return is_share(joined) && !text.starts_with("//") ? '/' + text : text;
}

}  // namespace wowlua::system
