#include "support/text.h"

#include <algorithm>

namespace wowlua {
namespace {

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// In blocks of a fixed size, which the compiler does many bytes at a time.
uint32_t count_newlines(std::string_view text) {
  constexpr size_t kBlock = 128;
  uint32_t count = 0;
  for (; text.size() >= kBlock; text.remove_prefix(kBlock)) {
    uint8_t in_block = 0;
    for (size_t i = 0; i < kBlock; ++i) in_block += static_cast<uint8_t>(text[i] == '\n');
    count += in_block;
  }
  return count + static_cast<uint32_t>(std::ranges::count(text, '\n'));
}

}  // namespace

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = lower(c);
  return result;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return lower(x) == lower(y); });
}

bool starts_with_ignoring_case(std::string_view text, std::string_view prefix) {
  return equal_ignoring_case(text.substr(0, prefix.size()), prefix);
}

bool ends_with_ignoring_case(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() &&
         equal_ignoring_case(text.substr(text.size() - suffix.size()), suffix);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find_first_of(separators, at), text.size());
    if (end > at) parts.push_back(text.substr(at, end - at));
    at = end + 1;
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

bool is_utf16(std::string_view text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
}

std::string_view take_line(std::string_view& text) {
  size_t end = 0;
  while (end < text.size() && !is_break(text[end])) ++end;
  const std::string_view line = text.substr(0, end);
  const bool pair = end + 1 < text.size() && is_break(text[end + 1]) && text[end + 1] != text[end];
  text.remove_prefix(std::min(end + (pair ? 2 : 1), text.size()));
  return line;
}

uint32_t count_line_breaks(std::string_view text) {
  // Each break has one `\n` unless there is a `\r` with none after it.
  size_t at = text.find('\r');
  while (at != std::string_view::npos && text.substr(at, 2) == "\r\n") at = text.find('\r', at + 2);
  if (at == std::string_view::npos) return count_newlines(text);
  uint32_t count = 0;
  const bool open_end = !is_break(text.back());
  for (; !text.empty(); ++count) take_line(text);
  return open_end ? count - 1 : count;
}

}  // namespace wowlua
