#include <optional>
#include <utility>

#include "syntax/literals.h"
#include "syntax/operators.h"
#include "syntax/parser.h"

namespace wowlua {
namespace {

std::optional<Op> binary_operator(Token token) {
  if (token >= Token::Less && token <= Token::Caret) {
    constexpr int kShift = static_cast<int>(Token::Less) - static_cast<int>(Op::Less);
    return static_cast<Op>(static_cast<int>(token) - kShift);
  }
  if (token == Token::And) return Op::And;
  if (token == Token::Or) return Op::Or;
  if (token >= Token::Coalesce && token <= Token::ShiftRight) {
    constexpr int kShift = static_cast<int>(Token::Coalesce) - static_cast<int>(Op::Coalesce);
    return static_cast<Op>(static_cast<int>(token) - kShift);
  }
  return std::nullopt;
}

}  // namespace

NodeId Parser::expression(uint8_t limit) {
  enter_level();
  const NodeId id = operations(operand(), limit);
  --level_;
  return id;
}

void Parser::expressions(NodeList& list) {
  do {
    list.append(tree_, expression());
  } while (accept(Token::Comma));
}

NodeId Parser::operations(NodeId left, uint8_t limit) {
  for (;;) {
    const std::optional<Op> op = binary_operator(current_.token);
    if (!op && is(Token::Cast)) {
      tree_[left].set(kCast);
      annotation(left);
      continue;
    }
    if (!op || operator_of(*op).left <= limit) return left;
    const uint32_t at = advance();
    left = add(Kind::Binary, at, 0, pair(left, expression(operator_of(*op).right)));
    tree_[left].op = *op;
    if (syntax_ != nullptr && short_circuits(*op)) check_coalescing(tree_[left]);
  }
}

NodeId Parser::operand() {
  const auto unary = [&](Op op) {
    const uint32_t at = advance();
    const NodeId id = add(Kind::Unary, at, 0, expression(kUnaryPriority));
    tree_[id].op = op;
    return id;
  };
  switch (current_.token) {
    case Token::Not: return unary(Op::Not);
    case Token::Minus: return unary(Op::Negate);
    case Token::Hash: return unary(Op::Length);
    case Token::Nil: return add(Kind::Nil, advance());
    case Token::True: return add(Kind::True, advance());
    case Token::False: return add(Kind::False, advance());
    case Token::Number:
    case Token::String: {
      const Kind kind = is(Token::Number) ? Kind::Number : Kind::String;
      const NodeId id = add(kind, current_.at, current_.end - current_.at);
      if (current_.multiline) tree_[id].set(kMultiline);
      if (syntax_ != nullptr && kind == Kind::Number && !is_numeral(tree_.text(tree_[id]))) {
        tree_.respell(tree_[id], plain_numeral(tree_.text(tree_[id])));
        syntax_->is_plain = false;
      }
      advance();
      return id;
    }
    case Token::Ellipsis:
      if (function_.initializer) fail("E3041", "the initializer of a field cannot use `...`");
      if (!function_.vararg) fail("E0101", "`...` outside a vararg function");
      return add(Kind::Vararg, advance());
    case Token::OpenBrace: return table();
    case Token::Function: return function_body(advance(), false);
    case Token::Backtick:
    case Token::Tilde: return dialect_operand();
    default: return suffixes(primary());
  }
}

NodeId Parser::primary() {
  if (is(Token::Name)) {
    const NodeId id = reference(current_);
    advance();
    return id;
  }
  const uint32_t at = expect(Token::OpenParen, "an expression");
  const NodeId inner = expression();
  return add(Kind::Paren, at, expect_closer(Token::CloseParen, "`)`", at), inner);
}

NodeId Parser::suffixes(NodeId object) {
  for (;;) {
    switch (current_.token) {
      case Token::Dot: object = member(Kind::Field, object); break;
      case Token::Colon: object = call(member(Kind::Method, object)); break;
      case Token::OpenParen:
      case Token::OpenBrace:
      case Token::String: object = call(object); break;
      case Token::OpenBracket: object = index(object); break;
      case Token::OptionalDot:
      case Token::OptionalColon: object = optional_link(object); break;
      default: return object;
    }
  }
}

NodeId Parser::member(Kind kind, NodeId object) {
  advance();
  const NameId name = current_.name;
  return add(kind, expect(Token::Name, "a name"), name, object);
}

NodeId Parser::index(NodeId object) {
  const uint32_t at = advance();
  pair(object, expression());
  return add(Kind::Index, at, expect_closer(Token::CloseBracket, "`]`", at), object);
}

NodeId Parser::call(NodeId callee) {
  const uint32_t at = current_.at;
  if (is(Token::String) || is(Token::OpenBrace)) {
    const NodeId id = add(Kind::Call, at, at, pair(callee, operand()));
    tree_[id].set(kBare);
    return id;
  }
  if (is(Token::OpenParen) && current_.starts_line) {
    fail("E0104", "a `(` that starts a line could be a call or a new statement",
         "for a call, move it up; for a new statement, end the one before with `;`");
  }
  expect(Token::OpenParen, "the arguments of a call");
  NodeList parts{callee, callee};
  if (!is(Token::CloseParen)) expressions(parts);
  return add(Kind::Call, at, expect_closer(Token::CloseParen, "`)`", at), callee);
}

NodeId Parser::table() {
  const uint32_t at = advance();
  NodeList items;
  bool separated = false;
  while (!is(Token::CloseBrace)) {
    items.append(tree_, table_item());
    if (is(Token::Semicolon)) tree_[items.last].set(kSemicolon);
    separated = accept(Token::Comma) || accept(Token::Semicolon);
    if (!separated) break;
  }
  const uint32_t closer = expect_closer(Token::CloseBrace, "`,`, or `}`", at);
  const NodeId id = add(Kind::Table, at, closer, items.first);
  if (separated) tree_[id].set(kTrailing);
  return id;
}

NodeId Parser::table_item() {
  if (is(Token::OpenBracket)) {
    const uint32_t at = advance();
    const NodeId key = expression();
    const uint32_t closer = expect_closer(Token::CloseBracket, "`]`", at);
    expect(Token::Assign, "`=`");
    return add(Kind::KeyedItem, at, closer, pair(key, expression()));
  }
  if (!is(Token::Name)) return expression();
  const Lexeme name = expect_name();
  if (accept(Token::Assign)) return add(Kind::NamedItem, name.at, name.name, expression());
  enter_level();
  NodeId id = reference(name);
  // Lua has looked one token ahead here, and so does not notice a line break before a `(`.
  if (is(Token::OpenParen) && std::exchange(current_.starts_line, false)) {
    id = call(id);
    tree_[id].set(kWrapped);
  }
  id = operations(suffixes(id), 0);
  --level_;
  return id;
}

NodeList Parser::implicit_self(uint32_t at) {
  NodeList parts;
  parts.append(tree_, declaration({.at = at, .name = kSelf}));
  tree_[parts.last].set(kImplicit);
  return parts;
}

NodeId Parser::function_body(uint32_t keyword, bool method) {
  if (syntax_ != nullptr) return dialect_function(keyword, method, Signature::Body);
  const ScopeMark mark = open_scope();
  const auto id = static_cast<FunctionId>(tree_.functions.size());
  tree_.functions.push_back({.parent = function_.id, .at = keyword});
  const FunctionState outer = std::exchange(function_, {.id = id, .vararg = false});
  const uint32_t opener = expect(Token::OpenParen, "`(`");
  NodeList parts = method ? implicit_self(opener) : NodeList();
  if (!is(Token::CloseParen)) {
    do {
      function_.vararg = is(Token::Ellipsis);
      parts.append(tree_,
                   function_.vararg ? add(Kind::Vararg, advance()) : declaration(expect_name()));
    } while (!function_.vararg && accept(Token::Comma));
  }
  activate(parts.first);
  parts.append(tree_, statements(expect_closer(Token::CloseParen, "`)`", opener)));
  expect_closer(Token::End, "`end`", keyword);
  tree_.functions[id].end = previous_end_;
  function_ = outer;
  close_scope(mark);
  return add(Kind::Function, keyword, id, parts.first);
}

}  // namespace wowlua
