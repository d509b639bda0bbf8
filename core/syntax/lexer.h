#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "syntax/tree.h"

namespace wowlua::syntax {

// clang-format off
enum class Token : uint8_t {
  // In the order of kKeywords.
  And, Break, Do, Else, Elseif, End, False, For, Function, If, In, Local, Nil, Not, Or, Repeat,
  Return, Then, True, Until, While,
  // In the order of Op.
  Less, Greater, LessEqual, GreaterEqual, NotEqual, Equal, Concat, Plus, Minus, Star, Slash,
  Percent, Caret,
  Hash, Assign, OpenParen, CloseParen, OpenBrace, CloseBrace, OpenBracket, CloseBracket,
  Semicolon, Colon, Comma, Dot, Ellipsis,
  Name, Number, String, EndOfFile,
  // Only in `.wowlua`. The first seven are in the order of Op.
  Coalesce, DoubleSlash, Pipe, Tilde, Ampersand, ShiftLeft, ShiftRight,
  Compound, At, Backtick, Cast, Arrow, Question, OptionalDot, OptionalColon,
};
// clang-format on

struct Lexeme {
  Token token = Token::EndOfFile;
  bool starts_line = false;  // a line break lies between it and the token before
  bool multiline = false;
  uint32_t at = 0;
  uint32_t end = 0;
  NameId name = 0;  // for a Compound, its Op
};

// Splits a tree's source into tokens, one at a time, and fills in the tree's names, comments and
// line starts as it goes. It reads bytes as Lua 5.1 does, with no regard to any encoding. Throws
// Failure.
class Lexer {
 public:
  Lexer(Tree& tree, bool dialect);

  void next(Lexeme& lexeme);

  // The rest is for `.wowlua`.
  Lexeme look_ahead();
  // Reads the text of the backtick string at `opener` up to its next hole, and returns whether it
  // has one.
  bool template_text(uint32_t opener, std::string& text);
  void skip_line();
  uint32_t position() const { return offset(at_); }
  // Whether it has met a token that Lua lacks.
  bool left_lua() const { return left_lua_; }

 private:
  uint32_t offset(const char* at) const { return static_cast<uint32_t>(at - begin_); }
  char peek(const char* at) const { return at < end_ ? *at : '\0'; }
  [[noreturn]] void fail(Code code, std::string message, const char* from, const char* to,
                         std::string help = {}) const;

  // Each takes the start of its construct and returns the end.
  const char* line_break(const char* at);
  const char* comment(const char* at);
  const char* number(const char* at) const;
  const char* quoted_string(const char* at);
  const char* escape(const char* at);
  const char* long_bracket(const char* start, const char* at, std::string_view what);
  const char* punctuation(const char* at, Token& token);
  const char* dialect_token(const char* at, Lexeme& lexeme, Token& token);
  const char* template_escape(const char* at, std::string& text);
  bool opens_long_bracket(const char* at) const;

  Tree& tree_;
  const char* begin_;
  const char* at_;
  const char* end_;
  bool has_carriage_return_;
  bool dialect_;
  bool left_lua_ = false;
};

}  // namespace wowlua::syntax
