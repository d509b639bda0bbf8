// Types are read only to find where they end.
#include "syntax/parser.h"

namespace wowlua {

using dialect::word;

void Parser::erase(uint32_t at, uint32_t end) {
  std::vector<dialect::Span>& erased = syntax_->erased;
  while (!erased.empty() && erased.back().at >= at) erased.pop_back();
  erased.push_back({at, end});
  syntax_->is_plain = false;
}

void Parser::annotation(NodeId node) {
  const uint32_t at = previous_end_;
  advance();
  const uint32_t start = current_.at;
  if (tree_[node].kind == Kind::Function && !tree_[node].has(kCast)) {
    result_type();
  } else {
    type();
    if (tree_[node].kind == Kind::Vararg && !tree_[node].has(kCast)) accept(Token::Ellipsis);
  }
  syntax_->annotations.push_back({node, {start, previous_end_}});
  erase(at, previous_end_);
}

dialect::Span Parser::type(bool may_be_pack) {
  const uint32_t at = current_.at;
  enter_level();
  accept(Token::Pipe);
  if (type_operand(may_be_pack)) {
    while (accept(Token::Pipe) || accept(Token::Ampersand)) type_operand(false);
  }
  --level_;
  return {at, previous_end_};
}

bool Parser::type_operand(bool may_be_pack) {
  while (is_word(word("keyof"))) {
    const Lexeme next = lexer_.look_ahead();
    const bool starts_type = next.token == Token::Name || next.token == Token::OpenParen ||
                             next.token == Token::OpenBrace || next.token == Token::String ||
                             next.token == Token::Number;
    if (next.starts_line || !starts_type) break;
    advance();
  }
  if (!type_atom(may_be_pack)) return false;
  for (;;) {
    if (is(Token::OpenBracket)) {
      const uint32_t at = advance();
      if (!is(Token::CloseBracket)) type();
      expect_closer(Token::CloseBracket, "`]`", at);
    } else if (!accept(Token::Question)) {
      return true;
    }
  }
}

bool Parser::type_atom(bool may_be_pack) {
  switch (current_.token) {
    case Token::Nil:
    case Token::True:
    case Token::False:
    case Token::Function:
    case Token::String:
    case Token::Number: advance(); return true;
    case Token::Minus:
      advance();
      expect(Token::Number, "a number");
      return true;
    case Token::OpenBrace: table_type(); return true;
    case Token::Less:
    case Token::OpenParen: {
      const bool generic = is(Token::Less);
      generics();
      const bool single = type_group();
      if (accept(Token::Arrow)) {
        result_type();
        return true;
      }
      if (generic || !(single || may_be_pack)) fail_expected("`->`");
      return single;
    }
    default: break;
  }
  if (is_word(word("typeof")) && lexer_.look_ahead().token == Token::OpenParen) {
    advance();
    primary();
  } else {
    expect(Token::Name, "a type");
    while (accept(Token::Dot)) expect_name();
    type_arguments();
  }
  return true;
}

void Parser::type_arguments() {
  if (!accept_part(Token::Less)) return;
  do {
    type(true);
    accept(Token::Ellipsis);
  } while (accept(Token::Comma));
  if (!accept_part(Token::Greater)) fail_expected("`>`");
}

bool Parser::accept_part(Token bracket) {
  const bool opens = bracket == Token::Less;
  if (is(opens ? Token::ShiftLeft : Token::ShiftRight)) {
    current_.token = bracket;
  } else if (!opens && is(Token::GreaterEqual)) {
    current_.token = Token::Assign;
  } else if (!opens && is(Token::Compound) && static_cast<Op>(current_.name) == Op::ShiftRight) {
    current_.token = Token::GreaterEqual;
  } else {
    return accept(bracket);
  }
  previous_end_ = ++current_.at;
  return true;
}

void Parser::generics() {
  if (!is(Token::Less)) return;
  const uint32_t at = advance();
  do {
    expect_name();
    if (!accept(Token::Ellipsis) && accept_word(word("extends"))) type();
  } while (accept(Token::Comma));
  if (!accept_part(Token::Greater)) fail_expected("`>`");
  erase(at, previous_end_);
}

bool Parser::type_tail() {
  if (!accept(Token::Ellipsis)) return false;
  accept(Token::Colon);
  type();
  accept(Token::Ellipsis);
  return true;
}

bool Parser::type_group() {
  const uint32_t at = expect(Token::OpenParen, "`(`");
  bool single = !is(Token::CloseParen);
  for (bool more = single; more;) {
    bool last = type_tail();
    if (!last) {
      if (accept_field_name()) single = false;
      type();
      last = accept(Token::Ellipsis);
    }
    more = !last && accept(Token::Comma);
    if (last || more) single = false;
  }
  expect_closer(Token::CloseParen, "`)`", at);
  return single;
}

void Parser::result_type() {
  if (type_tail()) return;
  if (is(Token::Name)) {
    const Lexeme next = lexer_.look_ahead();
    if (next.token == Token::Name && next.name == word("is") && !next.starts_line) {
      advance();
      advance();
    }
  }
  type(true);
  accept(Token::Ellipsis);
}

bool Parser::accept_field_name() {
  if (!is(Token::Name)) return false;
  const Token next = lexer_.look_ahead().token;
  if (next != Token::Colon && next != Token::OptionalColon) return false;
  advance();
  advance();
  return true;
}

void Parser::table_type() {
  const uint32_t at = advance();
  while (!is(Token::CloseBrace)) {
    if (is_word(word("readonly"))) {
      const Token next = lexer_.look_ahead().token;
      if (next == Token::Name || next == Token::OpenBracket) advance();
    }
    if (is(Token::OpenBracket)) {
      const uint32_t opener = advance();
      type();
      expect_closer(Token::CloseBracket, "`]`", opener);
      if (!accept(Token::OptionalColon)) expect(Token::Colon, "`:`");
    } else {
      accept_field_name();
    }
    type();
    if (!accept(Token::Comma) && !accept(Token::Semicolon)) break;
  }
  expect_closer(Token::CloseBrace, "`,`, or `}`", at);
}

}  // namespace wowlua
