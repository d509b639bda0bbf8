#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What number and string tokens mean.
namespace wowlua::syntax {

bool is_numeral(std::string_view text);

// A numeral of `.wowlua` as Lua writes it. Empty if it is malformed.
std::string plain_numeral(std::string_view text);

// Empty where clients may disagree with us: overflow, underflow, hexadecimal with an exponent or
// above 32 bits.
std::optional<double> number_value(std::string_view numeral);

// The bytes of a well-formed string token. The result views either `token` or `buffer`.
std::string_view string_value(std::string_view token, std::string& buffer);

// Takes what follows a backslash off `rest`, and returns the byte that it stands for.
char take_escape(std::string_view& rest);

// A string token on one line. Bytes outside ASCII are escaped unless `raw_high_bytes`.
std::string quote_string(std::string_view value, bool raw_high_bytes = true, char quote = '"');
constexpr bool is_high(char c) { return static_cast<uint8_t>(c) > '~'; }
constexpr bool needs_escape(char c, bool raw_high_bytes) {
  return (static_cast<uint8_t>(c) < ' ' && c != '\t') || (is_high(c) && !raw_high_bytes);
}

// The letters of `\a` and its kin, and the bytes that they stand for.
constexpr std::string_view kEscapeLetters = "abfnrtv";
constexpr std::string_view kEscapedBytes = "\a\b\f\n\r\t\v";

}  // namespace wowlua::syntax
