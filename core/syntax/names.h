#pragma once

#include <array>
#include <cstdint>
#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

namespace wowlua::syntax {

using NameId = uint32_t;

// Interned first and in this order, so that a keyword's NameId is also its Token.
constexpr std::array<std::string_view, 21> kKeywords = {
    "and",   "break", "do",  "else", "elseif", "end",    "false", "for",  "function", "if",   "in",
    "local", "nil",   "not", "or",   "repeat", "return", "then",  "true", "until",    "while"};
constexpr NameId kSelf = kKeywords.size();
// A stock Lua 5.1 declares `arg` in each vararg function and the game's does not, so what this name
// refers to is not known. Passes leave it alone.
constexpr NameId kArg = kSelf + 1;
constexpr NameId kNoName = UINT32_MAX;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr auto kWordBytes = [] {
  std::array<bool, 256> table{};
  for (size_t c = 0; c < table.size(); ++c) {
    table[c] =
        (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  }
  return table;
}();

constexpr bool is_word_byte(char c) { return kWordBytes[static_cast<uint8_t>(c)]; }

// Calls `visit` with each run of such bytes.
template <class Visit>
void for_each_word(std::string_view text, const Visit& visit) {
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t start = at;
    while (at < text.size() && is_word_byte(text[at])) ++at;
    if (at > start) visit(text.substr(start, at - start));
  }
}

// Whether `text` can name a variable or follow a dot.
bool is_identifier(std::string_view text);

// The distinct words of one file, each with a small number. Passes compare names by that number,
// and keep what they know of a name in a plain array.
class Names {
 public:
  explicit Names(size_t expected = 0);

  // `text` must outlive this table.
  NameId intern(std::string_view text);
  NameId intern_copy(std::string_view text);
  NameId find(std::string_view text) const;
  bool contains(std::string_view text) const { return find(text) != kNoName; }

  std::string_view operator[](NameId id) const { return {entries_[id].data, entries_[id].size}; }
  size_t size() const { return entries_.size(); }
  size_t bytes() const;

 private:
  struct Entry {
    const char* data;
    uint32_t size;
    uint32_t hash;
  };

  size_t slot_of(std::string_view text, uint32_t hash) const;
  void grow();

  std::vector<Entry> entries_;
  std::vector<NameId> slots_;  // open addressing; the size is a power of two
  std::forward_list<std::string> copies_;
};

}  // namespace wowlua::syntax
