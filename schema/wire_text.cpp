#include "wire_text.h"

#include <algorithm>
#include <string_view>
#include <utility>

namespace wowlua::protocol {
namespace {

// In UTF-8, U+10FF80 to U+10FFFF are these two bytes, then BE or BF, and one more.
constexpr std::string_view kEscapeStart = "\xF4\x8F";
constexpr size_t kEscapeSize = 4;

bool starts_with_escape(std::string_view text) {
  return text.size() >= kEscapeSize && text.starts_with(kEscapeStart) &&
         (text[2] == '\xBE' || text[2] == '\xBF');
}

// The size of the UTF-8 character at the start of `text`, or 0 if there is none.
size_t character_size(std::string_view text) {
  const auto byte = [&](size_t at) { return static_cast<unsigned char>(text[at]); };
  const unsigned first = byte(0);
  if (first < 0x80) return 1;
  const size_t size = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
  if (first < 0xC2 || first > 0xF4 || text.size() < size) return 0;
  // The second byte rules out overlong forms, surrogates and what lies beyond Unicode.
  if (byte(1) < (first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80)) return 0;
  if (byte(1) > (first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF)) return 0;
  for (size_t at = 2; at < size; ++at) {
    if ((byte(at) & 0xC0) != 0x80) return 0;
  }
  return size;
}

}  // namespace

void escape_bytes(std::string& text) {
  if (std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; })) return;
  std::string escaped;
  for (std::string_view rest = text; !rest.empty();) {
    const size_t size = starts_with_escape(rest) ? 0 : character_size(rest);
    escaped += size > 0 ? rest.substr(0, size) : kEscapeStart;
    if (size == 0) {
      escaped += (rest[0] & 0x40) != 0 ? '\xBF' : '\xBE';
      escaped += static_cast<char>(rest[0] & 0xBF);
    }
    rest.remove_prefix(std::max<size_t>(size, 1));
  }
  text = std::move(escaped);
}

void restore_bytes(std::string& text) {
  if (!text.contains(kEscapeStart)) return;
  std::string restored;
  for (std::string_view rest = text; !rest.empty();) {
    const bool escaped = starts_with_escape(rest);
    restored += escaped ? static_cast<char>(rest[3] | (rest[2] == '\xBF' ? 0x40 : 0)) : rest[0];
    rest.remove_prefix(escaped ? kEscapeSize : 1);
  }
  text = std::move(restored);
}

}  // namespace wowlua::protocol
