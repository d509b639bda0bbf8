#include "syntax/literals.h"

#include <algorithm>
#include <charconv>

#include "support/text.h"
#include "syntax/names.h"

namespace wowlua::syntax {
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
  if (!rest.contains('\r')) return rest;
  while (!rest.empty()) {
    const size_t size = rest.size();
    const std::string_view line = take_line(rest);
    buffer += line;
    if (line.size() < size) buffer += '\n';
  }
  return buffer;
}

}  // namespace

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

std::string quote_string(std::string_view value, bool raw_high_bytes, char quote) {
  std::string text(1, quote);
  for (size_t i = 0; i < value.size(); ++i) {
    const char c = value[i];
    const bool escaped = needs_escape(c, raw_high_bytes);
    if (c == quote || c == '\\' || escaped) text += '\\';
    if (!escaped) {
      text += c;
    } else if (const size_t letter = kEscapedBytes.find(c); letter != std::string_view::npos) {
      text += kEscapeLetters[letter];
    } else {
      const std::string code = std::to_string(static_cast<uint8_t>(c));
      if (i + 1 < value.size() && is_digit(value[i + 1])) text.append(3 - code.size(), '0');
      text += code;
    }
  }
  return text += quote;
}

std::string plain_numeral(std::string_view text) {
  const auto is_in_run = is_hexadecimal(text) ? is_hex_digit : is_digit;
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '_') {
      plain += text[i];
    } else if (i + 1 == text.size() || !is_in_run(text[i - 1]) || !is_in_run(text[i + 1])) {
      return {};
    }
  }
  if (!text.starts_with("0b") && !text.starts_with("0B")) return is_numeral(plain) ? plain : "";
  uint64_t value = 0;
  const char* end = plain.data() + plain.size();
  const auto result = std::from_chars(plain.data() + 2, end, value, 2);
  return result.ec == std::errc() && result.ptr == end ? std::to_string(value) : "";
}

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

}  // namespace wowlua::syntax
