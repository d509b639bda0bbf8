#pragma once

#include <optional>
#include <string>
#include <string_view>

// What number and string tokens mean.
namespace wowlua {

bool is_numeral(std::string_view text);

// Empty where clients may disagree with us: overflow, underflow, hexadecimal with an exponent or
// above 32 bits.
std::optional<double> number_value(std::string_view numeral);

// The bytes of a well-formed string token. The result views either `token` or `buffer`.
std::string_view string_value(std::string_view token, std::string& buffer);

// The letters of `\a` and its kin, and the bytes that they stand for.
constexpr std::string_view kEscapeLetters = "abfnrtv";
constexpr std::string_view kEscapedBytes = "\a\b\f\n\r\t\v";

}  // namespace wowlua
