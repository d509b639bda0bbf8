#include "syntax/parser.h"

namespace wowlua {

bool Parser::ends_block() const {
  return is(Token::End) || is(Token::Else) || is(Token::Elseif) || is(Token::Until) ||
         is(Token::EndOfFile);
}

// Leaves the scope open.
NodeId Parser::statements(uint32_t opener) {
  enter_level();
  NodeList list;
  while (syntax_ != nullptr && !ends_block()) list.append(tree_, statement_or_skip());
  while (!ends_block()) {
    list.append(tree_, statement());
    if (accept(Token::Semicolon)) tree_[list.last].set(kSemicolon);
    const Kind kind = tree_[list.last].kind;
    if ((kind == Kind::Return || kind == Kind::Break) && !ends_block()) {
      fail_expected(kind == Kind::Return ? "the block to end after `return`"
                                         : "the block to end after `break`");
    }
  }
  --level_;
  return add(Kind::Block, opener, current_.at, list.first);
}

NodeId Parser::block(uint32_t opener) {
  const ScopeMark mark = open_scope();
  const NodeId id = statements(opener);
  close_scope(mark);
  return id;
}

NodeId Parser::loop_body(uint32_t start, NodeId names) {
  const uint32_t opener = expect(Token::Do, "`do`");
  activate(names);
  ++function_.loops;
  const NodeId body = block(opener);
  --function_.loops;
  expect_closer(Token::End, "`end`", start);
  return body;
}

NodeId Parser::statement() {
  const uint32_t at = current_.at;
  switch (current_.token) {
    case Token::If: return if_statement();
    case Token::For: return for_statement();
    case Token::Repeat: return repeat_statement();
    case Token::Function: return function_statement();
    case Token::Local: return local_statement();
    case Token::At: return declared_statement();
    case Token::Name:
      if (syntax_ != nullptr && current_.name <= dialect::word("continue")) {
        if (current_.name == dialect::word("continue")) return continue_statement();
        if (starts_declaration()) return declared_statement();
      }
      [[fallthrough]];
    case Token::OpenParen: return expression_statement();
    case Token::While: {
      advance();
      const NodeId condition = expression();
      return finish(Kind::While, at, pair(condition, loop_body(at, 0)));
    }
    case Token::Do: {
      const NodeId body = block(advance());
      expect_closer(Token::End, "`end`", at);
      return finish(Kind::Do, at, body);
    }
    case Token::Return: {
      advance();
      NodeList values;
      if (!ends_block() && !is(Token::Semicolon)) expressions(values);
      function_.returns |= values.first != 0;
      return finish(Kind::Return, at, values.first);
    }
    case Token::Break:
      if (function_.loops == 0) fail("E0101", "`break` outside a loop");
      advance();
      return finish(Kind::Break, at, 0);
    default: fail_expected("a statement");
  }
}

NodeId Parser::if_statement() {
  const uint32_t at = current_.at;
  NodeList clauses;
  do {
    const uint32_t keyword = advance();
    const NodeId condition = expression();
    const NodeId body = block(expect(Token::Then, "`then`"));
    clauses.append(tree_, add(Kind::Clause, keyword, 0, pair(condition, body)));
  } while (is(Token::Elseif));
  if (is(Token::Else)) {
    const uint32_t keyword = advance();
    clauses.append(tree_, add(Kind::Clause, keyword, 0, block(keyword)));
  }
  expect_closer(Token::End, "`end`", at);
  return finish(Kind::If, at, clauses.first);
}

NodeId Parser::for_statement() {
  const uint32_t at = advance();
  const ScopeMark mark = open_scope();
  count_locals(3);
  NodeList parts;
  parts.append(tree_, binding());
  const bool numeric = accept(Token::Assign);
  if (numeric) {
    parts.append(tree_, expression());
    expect(Token::Comma, "`,`");
    parts.append(tree_, expression());
    if (accept(Token::Comma)) parts.append(tree_, expression());
  } else {
    while (accept(Token::Comma)) parts.append(tree_, binding());
    expect(Token::In, parts.first == parts.last ? "`=` or `in`" : "`in`");
    expressions(parts);
  }
  parts.append(tree_, loop_body(at, parts.first));
  close_scope(mark);
  return finish(numeric ? Kind::NumericFor : Kind::GenericFor, at, parts.first);
}

NodeId Parser::repeat_statement() {
  const uint32_t at = advance();
  const ScopeMark mark = open_scope();
  ++function_.loops;
  const NodeId body = statements(at);
  --function_.loops;
  expect_closer(Token::Until, "`until`", at);
  const NodeId condition = expression();
  close_scope(mark);
  return finish(Kind::Repeat, at, pair(body, condition));
}

NodeId Parser::function_statement() {
  const uint32_t at = advance();
  NodeId target = reference(expect_name());
  while (is(Token::Dot)) target = member(Kind::Field, target);
  const bool method = is(Token::Colon);
  if (method) target = member(Kind::Method, target);
  mark_target(target);
  return finish(Kind::FunctionStatement, at, pair(target, function_body(at, method)));
}

NodeId Parser::local_statement() {
  const uint32_t at = advance();
  if (is(Token::Function)) {
    const uint32_t keyword = advance();
    const NodeId name = declaration(expect_name());
    activate(name);
    return finish(Kind::LocalFunction, at, pair(name, function_body(keyword, false)));
  }
  return syntax_ != nullptr && is(Token::OpenBrace) ? destructuring(at) : local_names(at);
}

NodeId Parser::binding() {
  const NodeId id = declaration(expect_name());
  if (syntax_ != nullptr && is(Token::Colon)) annotation(id);
  return id;
}

NodeId Parser::local_names(uint32_t at) {
  NodeList parts;
  do {
    parts.append(tree_, binding());
  } while (accept(Token::Comma));
  if (accept(Token::Assign)) expressions(parts);
  activate(parts.first);
  return finish(Kind::Local, at, parts.first);
}

NodeId Parser::expression_statement() {
  const uint32_t at = current_.at;
  NodeList parts;
  parts.append(tree_, suffixes(primary()));
  if (tree_[parts.first].kind == Kind::Call && !is(Token::Assign) && !is(Token::Compound)) {
    return finish(Kind::CallStatement, at, parts.first);
  }
  for (uint32_t count = 1; is(Token::Comma); ++count) {
    mark_target(parts.last);
    advance();
    parts.append(tree_, suffixes(primary()));
    // Lua recurses once for each.
    const uint32_t limit = kMaxLevels - level_;
    if (count > limit) fail_limit(function_.id, limit, "variables in one assignment");
  }
  if (is(Token::Compound)) return compound_assignment(at, parts);
  if (!is(Token::Assign)) fail_expected("`=` or a call");
  mark_target(parts.last);
  advance();
  expressions(parts);
  return finish(Kind::Assign, at, parts.first);
}

}  // namespace wowlua
