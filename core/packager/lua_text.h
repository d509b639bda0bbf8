#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// For putting the values of keywords into Lua. Until they are there, the text may not even lex, as
// in `local revision = @project-revision@`, so this cannot use the lexer and never fails.
namespace wowlua::packager {

// Finds the strings and comments of a text. Positions must be asked for in rising order.
class LuaStrings {
 public:
  explicit LuaStrings(std::string_view text) : text_(text) {}

  // Whether the position is in a string.
  bool holds(size_t position);
  bool is_quoted(size_t position) { return kind_at(position) == Kind::Quoted; }
  // `value`, spelled so that it cannot end the string or comment at that position. Outside those
  // it would be code, so there it is null unless it is a number or a plain version.
  std::optional<std::string> fit(std::string_view value, size_t position);
  // For a comment that is rewritten: the one that starts at `begin`, if any, now ends at `end`.
  void move_comment_end(size_t begin, size_t end);

  // The whole text on one line, without its comments.
  std::string on_one_line();

 private:
  enum class Kind : uint8_t { Code, Quoted, Long, Comment };

  void advance();
  Kind kind_at(size_t position);

  std::string_view text_;
  Kind kind_ = Kind::Code;  // of the stretch from `begin_` to `end_`
  size_t begin_ = 0;
  size_t end_ = 0;
};

}  // namespace wowlua::packager
