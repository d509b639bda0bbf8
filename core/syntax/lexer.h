#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "syntax/tree.h"

namespace wowlua {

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
};
// clang-format on

struct Lexeme {
  Token token = Token::EndOfFile;
  bool starts_line = false;  // a line break lies between it and the token before
  bool multiline = false;
  uint32_t at = 0;
  uint32_t end = 0;
  NameId name = 0;
};

// Splits a tree's source into tokens, and fills in its names, comments and line starts. Throws
// Failure.
class Lexer {
 public:
  explicit Lexer(Tree& tree);

  void next(Lexeme& lexeme);

 private:
  uint32_t offset(const char* at) const { return static_cast<uint32_t>(at - begin_); }
  char peek(const char* at) const { return at < end_ ? *at : '\0'; }
  [[noreturn]] void fail(const char* code, std::string message, const char* from, const char* to,
                         std::string help = {}) const;

  // Each takes the start of its construct and returns the end.
  const char* line_break(const char* at);
  const char* comment(const char* at);
  const char* number(const char* at) const;
  const char* quoted_string(const char* at);
  const char* escape(const char* at);
  const char* long_bracket(const char* start, const char* at, std::string_view what);
  const char* punctuation(const char* at, Token& token);
  bool opens_long_bracket(const char* at) const;

  Tree& tree_;
  const char* begin_;
  const char* at_;
  const char* end_;
  bool has_carriage_return_;
};

}  // namespace wowlua
