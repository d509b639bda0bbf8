#include "lower/types.h"

#include <algorithm>
#include <array>
#include <span>

#include "syntax/lexer.h"
#include "syntax/literals.h"

namespace wowlua::lower {

using namespace syntax;

namespace {

struct Piece {
  Token token;
  std::string_view text;
};
using Pieces = std::span<const Piece>;
using Options = std::vector<TypeOption>;

constexpr std::array<std::string_view, 8> kPrimitives = {
    "number", "string", "boolean", "table", "function", "nil", "thread", "userdata"};

bool is_word(std::string_view text) { return std::ranges::all_of(text, is_word_byte); }

// A backtick string, which only `typeof` can hold, is one piece with all that follows it.
std::vector<Piece> pieces_of(std::string_view annotation) {
  Tree tree(annotation);
  Lexer lexer(tree, true);
  std::vector<Piece> pieces;
  Lexeme each;
  for (lexer.next(each); each.token != Token::EndOfFile; lexer.next(each)) {
    const bool last = each.token == Token::Backtick;
    pieces.push_back(
        {each.token, annotation.substr(each.at, last ? annotation.size() : each.end - each.at)});
    if (last) break;
  }
  return pieces;
}

int nesting(Token token) {
  switch (token) {
    case Token::OpenParen:
    case Token::OpenBrace:
    case Token::OpenBracket:
    case Token::Less: return 1;
    case Token::CloseParen:
    case Token::CloseBrace:
    case Token::CloseBracket:
    case Token::Greater: return -1;
    case Token::ShiftLeft: return 2;
    case Token::ShiftRight: return -2;
    default: return 0;
  }
}

// Cuts at either token, outside brackets.
std::vector<Pieces> split_at(Pieces pieces, Token one, Token other) {
  std::vector<Pieces> parts;
  size_t from = 0;
  int depth = 0;
  for (size_t i = 0; i < pieces.size(); ++i) {
    depth += nesting(pieces[i].token);
    if (depth != 0 || (pieces[i].token != one && pieces[i].token != other)) continue;
    parts.push_back(pieces.subspan(from, i - from));
    from = i + 1;
  }
  parts.push_back(pieces.subspan(from));
  return parts;
}

Options of_word(std::string_view word) {
  if (word == "true" || word == "false") return {{.literal = std::string(word)}};
  if (std::ranges::count(kPrimitives, word) == 0) return {};
  return {{std::string(word)}};
}

Options of_union(Pieces pieces, bool with_fields);

Options of_record(Pieces inner) {
  TypeOption record{"table"};
  for (Pieces entry : split_at(inner, Token::Comma, Token::Semicolon)) {
    if (entry.size() > 2 && entry[0].text == "readonly" && entry[1].token != Token::Colon) {
      entry = entry.subspan(1);
    }
    const bool quoted =
        entry.size() > 4 && entry[0].token == Token::OpenBracket && entry[1].token == Token::String;
    const size_t colon = quoted ? 3 : 1;
    if (entry.size() <= colon || entry[colon].token != Token::Colon) continue;
    Options options = of_union(entry.subspan(colon + 1), false);
    if (options.empty() || std::ranges::count(options, "nil", &TypeOption::primitive) > 0) continue;
    std::string buffer;
    record.fields.push_back(
        {std::string(quoted ? string_value(entry[1].text, buffer) : entry[0].text), options});
  }
  return {record};
}

Options of_operand(Pieces pieces, bool with_fields) {
  const Piece& first = pieces.front();
  const Piece& last = pieces.back();
  if (first.text == "keyof") return {};
  if (last.token == Token::CloseBracket) {
    return pieces[pieces.size() - 2].token == Token::OpenBracket ? of_word("table") : Options{};
  }
  if (first.token == Token::OpenParen || first.token == Token::OpenBrace) {
    const Pieces inner = pieces.subspan(1, pieces.size() - 2);
    if (first.token == Token::OpenParen) return of_union(inner, with_fields);
    return with_fields ? of_record(inner) : of_word("table");
  }
  if (last.token == Token::Number) {
    return {{.literal = (first.token == Token::Minus ? "-" : "") + plain_numeral(last.text)}};
  }
  if (pieces.size() > 1) return {};
  if (first.token != Token::String) return of_word(first.text);
  std::string buffer;
  return {{.literal = quote_string(string_value(first.text, buffer))}};
}

Options of_union(Pieces pieces, bool with_fields) {
  if (pieces.empty() || pieces.back().token == Token::Backtick ||
      split_at(pieces, Token::Arrow, Token::Ampersand).size() > 1) {
    return {};
  }
  Options all;
  for (Pieces operand : split_at(pieces, Token::Pipe, Token::Pipe)) {
    if (operand.empty()) continue;
    const bool optional = operand.back().token == Token::Question;
    while (operand.back().token == Token::Question) operand = operand.first(operand.size() - 1);
    const Options more = of_operand(operand, with_fields);
    if (more.empty()) return {};
    all.append_range(more);
    if (optional) all.push_back({"nil"});
  }
  return all;
}

bool is_spaced(Token before, Token after) {
  using enum Token;
  const auto is_operator = [](Token token) {
    return token == Pipe || token == Ampersand || token == Arrow;
  };
  const auto is_text = [](Token token) {
    return token <= While || token == Name || token == Number || token == String;
  };
  if (before == OpenBrace || after == CloseBrace) return before != OpenBrace || after != CloseBrace;
  return is_operator(before) || is_operator(after) || before == Comma || before == Semicolon ||
         before == Colon || before == OptionalColon ||
         (is_text(before) && (is_text(after) || after == OpenBrace));
}

}  // namespace

std::vector<TypeOption> type_options(std::string_view annotation) {
  if (is_word(annotation) && !is_digit(annotation[0])) return of_word(annotation);
  return of_union(pieces_of(annotation), true);
}

std::string type_text(std::string_view annotation) {
  if (is_word(annotation)) return std::string(annotation);
  std::string text;
  const std::vector<Piece> pieces = pieces_of(annotation);
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (i > 0 && is_spaced(pieces[i - 1].token, pieces[i].token)) text += ' ';
    text += pieces[i].text;
  }
  return text;
}

}  // namespace wowlua::lower
