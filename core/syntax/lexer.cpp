#include "syntax/lexer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <format>

#include "support/text.h"
#include "syntax/literals.h"

namespace wowlua::syntax {
namespace {

enum class Start : uint8_t { Other, Blank, Break, Letter, Digit, Quote, Minus, Single, Sign };

struct ByteInfo {
  Start start = Start::Other;
  Token token =
      Token::EndOfFile;  // of a Single, or of a Sign, which in `.wowlua` may start a longer one
};

constexpr auto kBytes = [] {
  std::array<ByteInfo, 256> table{};
  for (size_t c = 0; c < table.size(); ++c) {
    if (kWordBytes[c]) table[c].start = c <= '9' ? Start::Digit : Start::Letter;
  }
  table[' '].start = table['\t'].start = table['\v'].start = table['\f'].start = Start::Blank;
  table['\n'].start = table['\r'].start = Start::Break;
  table['"'].start = table['\''].start = Start::Quote;
  using enum Token;
  table['-'] = {Start::Minus, Minus};
  constexpr std::string_view kTexts = "+*/%^#(){}];:,";
  constexpr std::array kTokens = {Plus,         Star,      Slash,      Percent,   Caret,
                                  Hash,         OpenParen, CloseParen, OpenBrace, CloseBrace,
                                  CloseBracket, Semicolon, Colon,      Comma};
  for (size_t i = 0; i < kTexts.size(); ++i) {
    table[static_cast<uint8_t>(kTexts[i])] = {
        kTokens[i] < Token::Hash || kTokens[i] == Colon ? Start::Sign : Start::Single, kTokens[i]};
  }
  return table;
}();

constexpr auto kStopsString = [] {
  std::array<bool, 256> table{};
  table['"'] = table['\''] = table['\\'] = table['\n'] = table['\r'] = true;
  return table;
}();

const ByteInfo& info_of(char c) { return kBytes[static_cast<uint8_t>(c)]; }

// `to` when there is none.
const char* find_byte(const char* from, const char* to, char c) {
  const void* found = std::memchr(from, c, static_cast<size_t>(to - from));
  return found != nullptr ? static_cast<const char*>(found) : to;
}

void append_utf8(std::string& text, uint32_t code) {
  constexpr std::array<uint32_t, 4> kFirstBytes = {0, 0xC0, 0xE0, 0xF0};
  size_t more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(kFirstBytes[more] | code >> (6 * more));
  while (more-- > 0) text += static_cast<char>(0x80 | (code >> (6 * more) & 0x3F));
}

}  // namespace

Lexer::Lexer(Tree& tree, bool dialect)
    : tree_(tree),
      begin_(tree.source.data()),
      at_(without_bom(tree.source).data()),
      end_(begin_ + tree.source.size()),
      has_carriage_return_(tree.source.contains('\r')),
      dialect_(dialect) {
  tree_.line_starts.push_back(offset(at_));
  // Without a byte order mark, the first character still has a zero byte.
  if (is_utf16(tree.source) || tree.source.substr(0, 2).contains('\0')) {
    fail(E0101, "the file is saved as UTF-16, which the game cannot read", at_, at_,
         "save it as UTF-8");
  }
  if (std::string_view rest = without_bom(tree.source); rest.starts_with("#!")) {
    tree_.shebang = true;
    at_ += take_line(rest).size();
  }
}

void Lexer::fail(Code code, std::string message, const char* from, const char* to,
                 std::string help) const {
  const Place place = tree_.place(offset(from), offset(to) - offset(from));
  throw Failure{diagnose(code, std::move(message), place, std::move(help))};
}

const char* Lexer::line_break(const char* at) {
  const char other = *at == '\n' ? '\r' : '\n';
  at += peek(at + 1) == other ? 2 : 1;
  tree_.line_starts.push_back(offset(at));
  return at;
}

bool Lexer::opens_long_bracket(const char* at) const {
  if (peek(at++) != '[') return false;
  while (peek(at) == '=') ++at;
  return peek(at) == '[';
}

const char* Lexer::long_bracket(const char* start, const char* at, std::string_view what) {
  const char* body = find_byte(at + 1, end_, '[') + 1;
  const auto level = body - at - 2;
  for (at = body; at < end_;) {
    if (*at == ']') {
      const char* signs = ++at;
      while (peek(at) == '=') ++at;
      if (at - signs == level && peek(at) == ']') return at + 1;
    } else if (*at == '\n' || *at == '\r') {
      at = line_break(at);
    } else if (*at == '[' && level == 0 && peek(at + 1) == '[') {
      fail(E0101, std::format("`[[` inside a long {} is an error in Lua 5.1", what), at, at + 2,
           std::format("enclose the {} in `[=[` and `]=]`", what));
    } else {
      ++at;
    }
  }
  fail(E0102, std::format("unterminated long {}", what), start, body);
}

const char* Lexer::comment(const char* at) {
  const bool block = opens_long_bracket(at + 2);
  const char* end = at;
  if (block) {
    end = long_bracket(at, at + 2, "comment");
  } else if (has_carriage_return_) {
    while (end < end_ && *end != '\n' && *end != '\r') ++end;
  } else {
    end = find_byte(at, end_, '\n');
  }
  const bool license = std::string_view(at, end).starts_with("--[[!");
  tree_.comments.push_back({offset(at), offset(end), block, license});
  return end;
}

// Lua takes all that looks like part of a number, and only then asks whether it is one.
const char* Lexer::number(const char* at) const {
  const char* end = at;
  while (is_digit(peek(end))) ++end;
  if (peek(end) != '.' && !is_word_byte(peek(end))) return end;
  while (is_digit(peek(end)) || peek(end) == '.' || (dialect_ && peek(end) == '_')) ++end;
  if (peek(end) == 'e' || peek(end) == 'E') {
    ++end;
    if (peek(end) == '+' || peek(end) == '-') ++end;
  }
  while (is_word_byte(peek(end))) ++end;
  const std::string_view text(at, end);
  if (!is_numeral(text) && (!dialect_ || plain_numeral(text).empty())) {
    fail(E0103, std::format("malformed number `{}`", text.substr(0, 40)), at, end,
         text.contains("..") ? "put a space between a number and `..`" : "");
  }
  return end;
}

const char* Lexer::escape(const char* at) {
  const char* end = at + 1;
  if (end == end_) return end;
  if (*end == '\n' || *end == '\r') return line_break(end);
  if (!is_digit(*end)) return end + 1;
  int value = 0;
  for (; end < at + 4 && is_digit(peek(end)); ++end) value = value * 10 + (*end - '0');
  if (value > UINT8_MAX) {
    fail(E0105, std::format("the escape `{}` is above 255", std::string_view(at, end)), at, end,
         "for a backslash, write `\\\\`");
  }
  return end;
}

const char* Lexer::quoted_string(const char* at) {
  for (const char* end = at + 1;;) {
    while (end < end_ && !kStopsString[static_cast<uint8_t>(*end)]) ++end;
    if (end == end_ || *end == '\n' || *end == '\r') fail(E0102, "unterminated string", at, end);
    if (*end == *at) return end + 1;
    end = *end == '\\' ? escape(end) : end + 1;
  }
}

const char* Lexer::punctuation(const char* at, Token& token) {
  const char second = peek(at + 1);
  const auto pick = [&](Token with_equals, Token alone) {
    token = second == '=' ? with_equals : alone;
    return at + (second == '=' ? 2 : 1);
  };
  switch (*at) {
    case '=': return pick(Token::Equal, Token::Assign);
    case '<': return pick(Token::LessEqual, Token::Less);
    case '>': return pick(Token::GreaterEqual, Token::Greater);
    case '~':
      if (second == '=') return pick(Token::NotEqual, Token::NotEqual);
      break;
    case '.':
      if (second == '.') {
        token = peek(at + 2) == '.' ? Token::Ellipsis : Token::Concat;
        return at + (token == Token::Ellipsis ? 3 : 2);
      }
      token = is_digit(second) ? Token::Number : Token::Dot;
      return is_digit(second) ? number(at) : at + 1;
    case '[':
      token = opens_long_bracket(at) ? Token::String : Token::OpenBracket;
      return token == Token::String ? long_bracket(at, at, "string") : at + 1;
    default: break;
  }
  if (*at > ' ' && *at <= '~') {
    fail(E0101, std::format("unexpected `{}`", *at), at, at + 1,
         *at == '!' ? "Lua writes `~=` and `not`" : "");
  }
  fail(E0101, std::format("unexpected byte 0x{:02X}", static_cast<uint8_t>(*at)), at, at + 1,
       *at == '\0' ? "the file is damaged, or saved as UTF-16: save it as UTF-8"
                   : "only strings and comments may hold characters outside ASCII");
}

void Lexer::next(Lexeme& lexeme) {
  const char* at = at_;
  const char* const limit = end_;
  const size_t lines_before = tree_.line_starts.size();
  for (;;) {
    while (at < limit && info_of(*at).start == Start::Blank) ++at;
    const size_t lines = tree_.line_starts.size();
    const char* end = at;
    Token token = Token::EndOfFile;
    switch (at < limit ? info_of(*at).start : Start::Blank) {
      case Start::Blank: break;
      case Start::Break: at = line_break(at); continue;
      case Start::Minus:
        if (peek(at + 1) == '-') {
          at = comment(at);
          continue;
        }
        [[fallthrough]];
      case Start::Sign:
        token = info_of(*at).token;
        end = dialect_ ? dialect_token(at, lexeme, token) : at + 1;
        break;
      case Start::Letter:
        while (++end < limit && is_word_byte(*end)) {
        }
        lexeme.name = tree_.names.intern({at, end});
        token = lexeme.name < kKeywords.size() ? static_cast<Token>(lexeme.name) : Token::Name;
        break;
      case Start::Digit:
        token = Token::Number;
        end = number(at);
        break;
      case Start::Quote:
        token = Token::String;
        end = quoted_string(at);
        break;
      case Start::Single:
        token = info_of(*at).token;
        ++end;
        break;
      case Start::Other:
        end = dialect_ ? dialect_token(at, lexeme, token) : punctuation(at, token);
        break;
    }
    lexeme.token = token;
    lexeme.starts_line = lines != lines_before;
    lexeme.multiline = tree_.line_starts.size() != lines;
    lexeme.at = offset(at);
    lexeme.end = offset(end);
    at_ = end;
    return;
  }
}

// ---- What only `.wowlua` has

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
    fail(E0105, "this is no escape of a backtick string", at, end, "for a backslash, write `\\\\`");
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
    if (*at == '}') fail(E0116, "this `}` closes no hole", at, at + 1, "write `\\}`");
    if (*at == '\\') {
      at = template_escape(at, text);
    } else if (is_break(*at)) {
      text += '\n';
      at = line_break(at);
    } else {
      text += *at++;
    }
  }
  fail(E0102, "unterminated backtick string", begin_ + opener, begin_ + opener + 1);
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

}  // namespace wowlua::syntax
