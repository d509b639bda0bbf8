#include "syntax/literals.h"

#include <algorithm>
#include <charconv>

#include "support/text.h"
#include "syntax/names.h"

namespace wowlua {
namespace {

bool is_hexadecimal(std::string_view text) {
  return text.starts_with("0x") || text.starts_with("0X");
}

bool is_hex_digit(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
}

template <class Test>
size_t skip_while(std::string_view& text, Test test) {
  const auto count = static_cast<size_t>(std::ranges::find_if_not(text, test) - text.begin());
  text.remove_prefix(count);
  return count;
}

bool skip_either(std::string_view& text, char a, char b) {
  const bool found = text.starts_with(a) || text.starts_with(b);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

bool starts_with_break(std::string_view text) {
  return text.starts_with('\n') || text.starts_with('\r');
}

std::string_view long_string_value(std::string_view token, std::string& buffer) {
  const size_t bracket = token.find('[', 1) + 1;
  std::string_view rest = token.substr(bracket, token.size() - 2 * bracket);
  if (starts_with_break(rest)) take_line(rest);
  if (rest.find('\r') == std::string_view::npos) return rest;
  while (!rest.empty()) {
    const size_t size = rest.size();
    const std::string_view line = take_line(rest);
    buffer += line;
    if (line.size() < size) buffer += '\n';
  }
  return buffer;
}

// Takes what follows a backslash off `rest`.
char take_escape(std::string_view& rest) {
  if (starts_with_break(rest)) {
    take_line(rest);
    return '\n';
  }
  const char first = rest[0];
  if (is_digit(first)) {
    int value = 0;
    const char* end = rest.data() + std::min<size_t>(rest.size(), 3);
    rest.remove_prefix(
        static_cast<size_t>(std::from_chars(rest.data(), end, value).ptr - rest.data()));
    return static_cast<char>(value);
  }
  rest.remove_prefix(1);
  const size_t letter = kEscapeLetters.find(first);
  return letter != std::string_view::npos ? kEscapedBytes[letter] : first;
}

}  // namespace

bool is_numeral(std::string_view text) {
  bool exponent = false;
  if (is_hexadecimal(text)) {
    text.remove_prefix(2);
    if (skip_while(text, is_hex_digit) == 0) return false;
    exponent = skip_either(text, 'p', 'P');
  } else {
    skip_while(text, is_digit);
    if (skip_either(text, '.', '.')) skip_while(text, is_digit);
    exponent = skip_either(text, 'e', 'E');
  }
  if (exponent) {
    skip_either(text, '+', '-');
    if (skip_while(text, is_digit) == 0) return false;
  }
  return text.empty();
}

std::optional<double> number_value(std::string_view numeral) {
  const char* end = numeral.data() + numeral.size();
  uint32_t whole = 0;
  double value = 0;
  const bool hexadecimal = is_hexadecimal(numeral);
  const auto result = hexadecimal ? std::from_chars(numeral.data() + 2, end, whole, 16)
                                  : std::from_chars(numeral.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return hexadecimal ? whole : value;
}

std::string_view string_value(std::string_view token, std::string& buffer) {
  buffer.clear();
  if (token[0] == '[') return long_string_value(token, buffer);
  std::string_view rest = token.substr(1, token.size() - 2);
  size_t slash = rest.find('\\');
  if (slash == std::string_view::npos) return rest;
  for (; slash != std::string_view::npos; slash = rest.find('\\')) {
    buffer += rest.substr(0, slash);
    rest.remove_prefix(slash + 1);
    buffer += take_escape(rest);
  }
  return buffer += rest;
}

}  // namespace wowlua
