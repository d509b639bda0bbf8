#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Helpers for bytes. Letter case is ASCII's, as in the game client.
namespace wowlua {

// What a search in a string gives when it finds nothing.
constexpr size_t kNotFound = std::string_view::npos;

constexpr bool is_break(char c) { return c == '\n' || c == '\r'; }

std::string lowercase(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
bool starts_with_ignoring_case(std::string_view text, std::string_view prefix);
bool ends_with_ignoring_case(std::string_view text, std::string_view suffix);
std::string_view trim(std::string_view text);
// The non-empty pieces between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

std::string_view without_bom(std::string_view text);
bool is_utf16(std::string_view text);

// Removes the first line from `text` and returns it without its break. As in Lua, a break is LF,
// CR, CRLF or LFCR.
std::string_view take_line(std::string_view& text);
uint32_t count_line_breaks(std::string_view text);

}  // namespace wowlua
