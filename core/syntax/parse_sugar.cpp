// What `.wowlua` adds to Lua's own expressions and statements, and going on after an error.
#include <utility>

#include "syntax/literals.h"
#include "syntax/operators.h"
#include "syntax/parser.h"
#include "syntax/walk.h"

namespace wowlua {

using dialect::word;

namespace {

bool continues_expression(Token token) {
  using enum Token;
  return token == And || token == Or || token == Then || (token >= Less && token <= Caret) ||
         token == Dot || token == Colon || (token >= Coalesce && token <= ShiftRight) ||
         token >= Cast;
}

}  // namespace

void Parser::report(const char* code, std::string message, dialect::Span span, std::string help) {
  constexpr size_t kMostErrors = 20;
  syntax_->errors.push_back(
      error(code, std::move(message), tree_.place(span.at, span.end - span.at), std::move(help)));
  if (syntax_->errors.size() >= kMostErrors) throw GivenUp{};
}

NodeId Parser::statement_or_skip() {
  const uint32_t at = current_.at;
  const uint32_t level = level_;
  const FunctionState function = function_;
  try {
    const NodeId id = statement();
    if (accept(Token::Semicolon)) tree_[id].set(kSemicolon);
    const Kind kind = tree_[id].kind;
    const bool imports =
        kind == Kind::Declared && syntax_->declarations.back().form == dialect::Form::Import;
    if (level == 1 && imports && past_imports_) {
      report("E1011", "an import must come before every other statement", {at, previous_end_});
    }
    past_imports_ |= !imports;
    if (kind >= Kind::Return && kind <= Kind::Continue && !ends_block()) {
      report("E0114", "`return`, `break` and `continue` must each end their block", here(),
             "enclose it in `do … end`");
    }
    return id;
  } catch (const Failure& failure) {
    // After a skip, an `end` may seem to be missing that is not.
    if (skipped_ && is(Token::EndOfFile)) throw GivenUp{};
    const Diagnostic& found = failure.diagnostic;
    report(found.code.c_str(), found.message, {}, found.help);
    syntax_->errors.back().place = found.place;
    if (found.code == "E5001") throw GivenUp{};
  }
  level_ = level;
  function_ = function;
  skip_statement(at);
  return add(Kind::Do, at);
}

// Goes by indentation: the statement is over at a line that is no deeper than its first.
void Parser::skip_statement(uint32_t start) {
  skipped_ = true;
  const auto indentation = [&](uint32_t at) {
    const uint32_t line = tree_.line_starts[tree_.line_of(at)];
    return tree_.source.find_first_not_of(" \t", line) - line;
  };
  const size_t depth = indentation(start);
  // If the lexer failed, `current_` is the token before the fault.
  bool stale = current_.end == previous_end_;
  for (;;) {
    if (is(Token::EndOfFile)) throw GivenUp{};
    if (!stale && current_.starts_line && current_.at > start) {
      const bool closes = ends_block() || is(Token::CloseBrace) || is(Token::CloseParen);
      const bool continues = continues_expression(current_.token);
      if (!continues && indentation(current_.at) + (closes ? 1 : 0) <= depth) return;
    }
    if (stale || is(Token::Backtick)) lexer_.skip_line();
    try {
      advance();
      stale = false;
    } catch (const Failure&) {
      stale = true;
    }
  }
}

NodeId Parser::dialect_operand() {
  if (is(Token::Backtick)) return backtick_string();
  const uint32_t at = advance();
  const NodeId id = add(Kind::Unary, at, 0, expression(kUnaryPriority));
  tree_[id].op = Op::BitNot;
  return id;
}

NodeId Parser::backtick_string() {
  const uint32_t at = current_.at;
  NodeList parts;
  for (;;) {
    std::string text;
    const uint32_t start = current_.at;
    const bool hole = lexer_.template_text(at, text);
    if (!text.empty()) {
      parts.append(tree_, add(Kind::String, start));
      tree_.respell(tree_[parts.last], quote_string(text));
    }
    current_.end = lexer_.position();
    advance();
    if (!hole) return add(Kind::Template, at, previous_end_, parts.first);
    parts.append(tree_, expression());
    if (!is(Token::CloseBrace)) fail_expected("`}` to close the hole");
  }
}

void Parser::check_coalescing(const Node& operation) {
  for (NodeId id = operation.first; id != 0; id = tree_[id].next) {
    const Node& side = tree_[id];
    if (side.kind == Kind::Binary && short_circuits(side.op) &&
        (side.op == Op::Coalesce) != (operation.op == Op::Coalesce)) {
      const uint32_t at = side.op == Op::Coalesce ? side.at : operation.at;
      return report("E0110", "`??` next to `and` or `or` needs parentheses", {at, at + 2});
    }
  }
}

// Less its `?`, each reads as the plain link.
NodeId Parser::optional_link(NodeId object) {
  const uint32_t at = current_.at;
  NodeId link = 0;
  if (is(Token::OptionalColon) || lexer_.look_ahead().token == Token::Name) {
    erase(at, at + 1);
    link = member(is(Token::OptionalColon) ? Kind::Method : Kind::Field, object);
  } else {
    erase(at, at + 2);
    advance();
    if (!is(Token::OpenBracket) && !is(Token::OpenParen)) fail_expected("a name, `[` or `(`");
    link = is(Token::OpenBracket) ? index(object) : call(object);
  }
  tree_[link].set(kOptional);
  return tree_[link].kind == Kind::Method ? call(link) : link;
}

void Parser::check_target(NodeId id) {
  for (; leans_left(tree_[id].kind); id = tree_[id].first) {
    if (tree_[id].has(kOptional)) {
      return report("E0113", "an optional chain cannot be assigned to",
                    {tree_[id].at, tree_[id].at + 1}, "test for nil with `if`");
    }
  }
}

NodeId Parser::compound_assignment(uint32_t at, NodeList parts) {
  const auto op = static_cast<Op>(current_.name);
  const dialect::Span sign = here();
  const bool single = parts.first == parts.last;
  mark_target(parts.last);
  advance();
  const NodeId target = parts.last;
  expressions(parts);
  if (!single || tree_[target].next != parts.last) {
    report("E0111", "a compound assignment takes one target and one value", sign);
  }
  const NodeId id = finish(Kind::Compound, at, parts.first);
  tree_[id].op = op;
  return id;
}

NodeId Parser::continue_statement() {
  const Lexeme next = lexer_.look_ahead();
  switch (next.token) {
    case Token::Assign:
    case Token::Comma:
    case Token::Dot:
    case Token::OpenBracket:
    case Token::Colon:
    case Token::OpenBrace:
    case Token::OptionalDot:
    case Token::OptionalColon:
    case Token::Cast:
    case Token::String:
    case Token::Compound: return expression_statement();
    default: break;
  }
  if (next.token == Token::OpenParen && !next.starts_line) return expression_statement();
  if (function_.loops == 0) report("E0106", "`continue` outside a loop", here());
  syntax_->is_plain = false;
  return finish(Kind::Continue, advance(), 0);
}

void Parser::default_value(NodeId name) {
  if (!accept(Token::Assign)) return;
  const NodeId value = expression();
  tree_[name].first = value;
  syntax_->is_plain = false;
}

NodeId Parser::destructuring(uint32_t at) {
  syntax_->is_plain = false;
  const uint32_t opener = advance();
  NodeList parts;
  do {
    parts.append(tree_, declaration(expect_name()));
    default_value(parts.last);
  } while (accept(Token::Comma) && !is(Token::CloseBrace));
  expect_closer(Token::CloseBrace, "`,`, or `}`", opener);
  if (accept(Token::Colon)) type();
  expect(Token::Assign, "`=`");
  parts.append(tree_, expression());
  return finish(Kind::Destructure, at, parts.first);
}

NodeId Parser::parameter(Signature signature) {
  uint16_t flags = 0;
  uint16_t modifiers = 0;
  for (const dialect::Decorator& decorator : decorators()) {
    const Node& name = tree_[decorator.expression];
    if (signature != Signature::Ambient || name.kind != Kind::Global ||
        tree_.names[name.value] != "deferred") {
      report("E3021", "only `@deferred` applies to a parameter, and only in a declaration",
             decorator.span);
    }
    flags |= kDeferred;
  }
  while (signature == Signature::Constructor && is(Token::Name) &&
         (modifier_of(current_.name) &
          (dialect::kPublic | dialect::kProtected | dialect::kPrivate | dialect::kReadonly)) != 0 &&
         lexer_.look_ahead().token == Token::Name) {
    modifiers |= modifier_of(current_.name);
    advance();
    flags |= kProperty;
  }
  function_.vararg = is(Token::Ellipsis);
  const NodeId id = function_.vararg ? add(Kind::Vararg, advance()) : declaration(expect_name());
  tree_[id].flags |= flags;
  if (modifiers != 0) syntax_->properties.emplace_back(id, modifiers);
  if (is(Token::Colon)) annotation(id);
  if (function_.vararg) return id;
  if (is(Token::Assign) && (signature == Signature::Ambient || signature == Signature::Message)) {
    report(signature == Signature::Message ? "E2059" : "E0101",
           "a parameter of a declaration cannot have a default", here());
  }
  // It may use a `...` that is yet to come.
  function_.vararg = true;
  default_value(id);
  function_.vararg = false;
  return id;
}

void Parser::refuse_varargs(NodeId parameter) {
  for (; parameter != 0; parameter = tree_[parameter].next) {
    if (tree_[parameter].first == 0) continue;
    walk_down(tree_, parameter, [&](NodeId id) {
      const Node& node = tree_[id];
      if (node.kind == Kind::Vararg)
        report("E0101", "`...` outside a vararg function", {node.at, node.at + 3});
      return node.kind != Kind::Function;
    });
  }
}

NodeId Parser::dialect_function(uint32_t keyword, bool method, Signature signature) {
  const auto number = static_cast<FunctionId>(tree_.functions.size());
  tree_.functions.push_back({.parent = function_.id, .at = keyword});
  const FunctionState outer = std::exchange(function_, {.id = number, .vararg = false});
  const NodeId id = add(Kind::Function, keyword, number);
  generics();
  const uint32_t opener = expect(Token::OpenParen, "`(`");
  NodeList parts = method ? implicit_self(opener) : NodeList();
  if (!is(Token::CloseParen)) {
    do {
      parts.append(tree_, parameter(signature));
    } while (!function_.vararg && accept(Token::Comma));
  }
  const uint32_t closer = expect_closer(Token::CloseParen, "`)`", opener);
  if (!function_.vararg) refuse_varargs(parts.first);
  if (is(Token::Colon)) annotation(id);
  if (signature == Signature::Body || signature == Signature::Constructor) {
    parts.append(tree_, statements(closer));
    expect_closer(Token::End, "`end`", keyword);
  }
  tree_[id].first = parts.first;
  if (function_.returns) tree_[id].set(kReturns);
  tree_.functions[number].end = previous_end_;
  function_ = outer;
  return id;
}

}  // namespace wowlua
