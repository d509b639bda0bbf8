// The tokens that only `.wowlua` has.

#include <array>
#include <charconv>

#include "syntax/lexer.h"
#include "syntax/literals.h"

namespace wowlua {
namespace {

bool is_break(char c) { return c == '\n' || c == '\r'; }

void append_utf8(std::string& text, uint32_t code) {
  constexpr std::array<uint32_t, 4> kFirstBytes = {0, 0xC0, 0xE0, 0xF0};
  size_t more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(kFirstBytes[more] | code >> (6 * more));
  while (more-- > 0) text += static_cast<char>(0x80 | (code >> (6 * more) & 0x3F));
}

}  // namespace

const char* Lexer::dialect_token(const char* at, Lexeme& lexeme, Token& token) {
  const char second = peek(at + 1);
  const auto take = [&](Token which, int length) {
    token = which;
    left_lua_ |= which > Token::EndOfFile;
    return at + length;
  };
  const auto operation = [&](Token alone, Op op, int length) {
    if (peek(at + length) != '=') return take(alone, length);
    lexeme.name = static_cast<NameId>(op);
    return take(Token::Compound, length + 1);
  };
  using enum Token;
  switch (*at) {
    case '+': return operation(Plus, Op::Add, 1);
    case '-': return second == '>' ? take(Arrow, 2) : operation(Minus, Op::Subtract, 1);
    case '*': return operation(Star, Op::Multiply, 1);
    case '%': return operation(Percent, Op::Modulo, 1);
    case '^': return operation(Caret, Op::Power, 1);
    case '&': return operation(Ampersand, Op::BitAnd, 1);
    case '|': return operation(Pipe, Op::BitOr, 1);
    case '@': return take(At, 1);
    case '`': return take(Backtick, 1);
    case ':': return second == ':' ? take(Cast, 2) : take(Colon, 1);
    case '~': return second == '=' ? take(NotEqual, 2) : take(Tilde, 1);
    case '/':
      return second == '/' ? operation(DoubleSlash, Op::FloorDivide, 2)
                           : operation(Slash, Op::Divide, 1);
    case '?':
      if (second == '?') return operation(Coalesce, Op::Coalesce, 2);
      if (second == '.' && peek(at + 2) != '.') return take(OptionalDot, 2);
      return second == ':' && peek(at + 2) != ':' ? take(OptionalColon, 2) : take(Question, 1);
    case '<':
      return second == '<' ? operation(ShiftLeft, Op::ShiftLeft, 2) : punctuation(at, token);
    case '>':
      return second == '>' ? operation(ShiftRight, Op::ShiftRight, 2) : punctuation(at, token);
    case '.':
      if (second == '.' && peek(at + 2) == '=') return operation(Concat, Op::Concat, 2);
      return punctuation(at, token);
    default: return punctuation(at, token);
  }
}

const char* Lexer::template_escape(const char* at, std::string& text) {
  const char letter = peek(at + 1);
  const char* end = at + 2;
  uint32_t code = 0;
  if (letter == 'z') {
    while (is_break(peek(end)) || std::string_view(" \t\v\f").find(peek(end)) < 4) {
      end = is_break(*end) ? line_break(end) : end + 1;
    }
    return end;
  }
  if (letter == 'x' && end_ - end >= 2 && std::from_chars(end, end + 2, code, 16).ptr == end + 2) {
    text += static_cast<char>(code);
    return end + 2;
  }
  if (letter == 'u' && peek(end) == '{') {
    const auto digits = std::from_chars(end + 1, end_, code, 16);
    if (digits.ec == std::errc() && code <= 0x10FFFF && peek(digits.ptr) == '}') {
      append_utf8(text, code);
      return digits.ptr + 1;
    }
  }
  if (at + 1 < end_ && !is_digit(letter) && !is_break(letter) &&
      std::string_view("abfnrtv\\\"'{}`").find(letter) == std::string_view::npos) {
    fail("E0105", "this is no escape of a backtick string", at, end,
         "for a backslash, write `\\\\`");
  }
  end = escape(at);
  if (std::string_view rest(at + 1, end); !rest.empty()) text += take_escape(rest);
  return end;
}

bool Lexer::template_text(uint32_t opener, std::string& text) {
  for (const char* at = at_; at < end_;) {
    if (*at == '`' || *at == '{') {
      at_ = at + 1;
      return *at == '{';
    }
    if (*at == '}') fail("E0116", "this `}` closes no hole", at, at + 1, "write `\\}`");
    if (*at == '\\') {
      at = template_escape(at, text);
    } else if (is_break(*at)) {
      text += '\n';
      at = line_break(at);
    } else {
      text += *at++;
    }
  }
  fail("E0102", "unterminated backtick string", begin_ + opener, begin_ + opener + 1);
}

Lexeme Lexer::look_ahead() {
  const char* at = at_;
  const size_t lines = tree_.line_starts.size();
  const size_t comments = tree_.comments.size();
  Lexeme lexeme;
  next(lexeme);
  at_ = at;
  tree_.line_starts.resize(lines);
  tree_.comments.resize(comments);
  return lexeme;
}

void Lexer::skip_line() {
  at_ = std::max(at_, begin_ + tree_.line_starts.back());
  while (at_ < end_ && !is_break(*at_)) ++at_;
}

}  // namespace wowlua
