// The statements of `.wowlua` that declare something.

#include <format>
#include <utility>

#include "syntax/parser.h"

namespace wowlua {

using namespace dialect;

std::vector<Decorator> Parser::decorators() {
  std::vector<Decorator> result;
  while (is(Token::At)) {
    const uint32_t at = advance();
    if (current_.token > Token::While && !is(Token::Name)) fail_expected("a decorator's name");
    const NodeId path = dotted_name();
    const bool called = is(Token::OpenParen) || is(Token::OpenBrace) || is(Token::String);
    const NodeId value = called && !current_.starts_line ? call(path) : path;
    result.push_back({{at, previous_end_}, path, value});
  }
  return result;
}

NodeId Parser::dotted_name() {
  NodeId path = reference(current_);
  advance();
  while (is(Token::Dot)) path = member(Kind::Field, path);
  return path;
}

// Each test matches only what Lua rejects.
bool Parser::starts_declaration() {
  if (!is(Token::Name) || current_.name <= kArg || current_.name > word("export")) return false;
  const Lexeme next = lexer_.look_ahead();
  const auto then = [&](auto... words) {
    return next.token == Token::Name && ((next.name == words) || ...);
  };
  switch (current_.name) {
    case word("abstract"): return then(word("class"));
    case word("overload"): return next.token == Token::Function;
    case word("import"): return next.token == Token::Name || next.token == Token::Star;
    case word("declare"):
      return next.token == Token::Function ||
             then(word("global"), word("class"), word("interface"), word("namespace"),
                  word("event"), word("message"), word("module"));
    case word("export"):
      return next.token == Token::Local || next.token == Token::Function ||
             then(word("const"), word("class"), word("abstract"), word("interface"), word("enum"),
                  word("type"), word("overload"));
    default: return next.token == Token::Name;
  }
}

void Parser::name_it(Declaration& declared, Form form) {
  const Lexeme name = expect_name();
  declared.form = form;
  declared.name = name.name;
  declared.name_at = name.at;
}

DeclarationId Parser::keep(Declaration declared) {
  declared.end = previous_end_;
  syntax_->is_plain = false;
  syntax_->declarations.push_back(std::move(declared));
  return static_cast<DeclarationId>(syntax_->declarations.size() - 1);
}

void Parser::require_top_level(const char* code) {
  if (level_ == 1) return;
  report(code,
         std::format("`{}` belongs in the outermost block of a file", tree_.names[current_.name]),
         here());
}

NodeId Parser::declared_statement() {
  const uint32_t at = current_.at;
  Declaration declared{.decorators = decorators()};
  declared.at = current_.at;
  if (is_word(word("export")) && starts_declaration()) {
    require_top_level("E0108");
    advance();
    declared.modifiers |= kExported;
    syntax_->is_module = true;
  }
  if (is(Token::Function) || is(Token::Local)) {
    lua_declaration(declared);
  } else if (starts_declaration()) {
    word_declaration(declared);
  } else if (declared.has(kExported)) {
    fail_expected("a declaration");
  } else {
    fail("E0109", "a decorator must come before a declaration");
  }
  return add(Kind::Declared, at, keep(std::move(declared)));
}

void Parser::lua_declaration(Declaration& declared) {
  declared.node = statement();
  const Node& node = tree_[declared.node];
  const Node& name = tree_[node.first];
  const bool function = node.kind == Kind::LocalFunction || node.kind == Kind::FunctionStatement;
  declared.form = function ? Form::Function : Form::Local;
  declared.name = tree_.name_of(name);
  declared.name_at = name.at;
  if (!declared.has(kExported)) return;
  const Span span{node.at, name.at + static_cast<uint32_t>(tree_.names[declared.name].size())};
  if (node.kind == Kind::LocalFunction) {
    report("E0101", "`export` takes `function`, not `local function`", span);
  } else if (node.kind == Kind::Destructure) {
    report("E0101", "a destructuring cannot be exported", span);
  } else if (function && name.kind != Kind::Global) {
    report("E0118", "an exported function's name cannot have `.` or `:`", span);
  } else if (!function && tree_.after_names(declared.node) == 0) {
    report("E0119", "an exported local needs a value", span);
  }
}

void Parser::word_declaration(Declaration& declared) {
  const NameId keyword = current_.name;
  if (keyword != word("type") && keyword != word("interface") && keyword != word("const")) {
    require_top_level(keyword == word("import") ? "E0108" : "E0115");
  }
  const uint32_t at = advance();
  switch (keyword) {
    case word("const"): return constant(declared, at);
    case word("import"): return import(declared);
    case word("declare"): return ambient(declared, true);
    case word("abstract"):
      declared.modifiers |= kAbstract;
      return class_declaration(declared, Form::Class, advance());
    case word("class"): return class_declaration(declared, Form::Class, at);
    case word("interface"): return class_declaration(declared, Form::Interface, at);
    case word("enum"): return enumeration(declared);
    case word("type"): return alias(declared);
    default:
      advance();
      name_it(declared, Form::Overload);
      declared.node = dialect_function(at, false, Signature::Bare);
  }
}

void Parser::constant(Declaration& declared, uint32_t at) {
  declared.form = Form::Const;
  declared.name = current_.name;
  declared.name_at = current_.at;
  declared.node = local_names(at);
  const NodeId value = tree_.after_names(declared.node);
  if (value == 0 || value != tree_.second(declared.node) || tree_[value].next != 0) {
    report("E0112", "`const` takes one name and one value", {at, previous_end_});
  }
}

void Parser::alias(Declaration& declared) {
  name_it(declared, Form::Alias);
  generics();
  expect(Token::Assign, "`=`");
  declared.type = type();
}

void Parser::enumeration(Declaration& declared) {
  name_it(declared, Form::Enum);
  const uint32_t opener = expect(Token::OpenBrace, "`{`");
  while (!is(Token::CloseBrace)) {
    const Lexeme name = expect_name();
    declared.entries.push_back({name.name, name.at, accept(Token::Assign) ? expression() : 0});
    if (!accept(Token::Comma) && !accept(Token::Semicolon)) break;
  }
  expect_closer(Token::CloseBrace, "`,`, or `}`", opener);
}

void Parser::import(Declaration& declared) {
  declared.form = Form::Import;
  syntax_->is_module = true;
  if (is_word(word("type"))) {
    const Lexeme next = lexer_.look_ahead();
    if (next.token == Token::Star ||
        (next.token == Token::Name && next.name != word("from") && next.name != word("as"))) {
      advance();
      declared.modifiers |= kTypesOnly;
    }
  }
  if (accept(Token::Star)) {
    declared.modifiers |= kWholeModule;
    if (!accept_word(word("as"))) fail_expected("`as`");
  }
  do {
    const Lexeme name = expect_name();
    const Lexeme local = accept_word(word("as")) ? expect_name() : name;
    declared.entries.push_back({name.name, name.at, declaration(local)});
    if (name.name == word("_") && !declared.has(kWholeModule)) declared.modifiers |= kOrderOnly;
  } while (!declared.has(kWholeModule) && accept(Token::Comma));
  if (declared.has(kOrderOnly)) {
    if (declared.entries.size() > 1) {
      report("E0117", "`import _` takes no other names", {declared.at, previous_end_});
    }
    declared.entries.clear();
  }
  if (!accept_word(word("from"))) fail_expected("`from`");
  specifier(declared);
}

void Parser::specifier(Declaration& declared) {
  if (!is(Token::String)) fail_expected("a path in quotes");
  declared.node = operand();
}

void Parser::ambient(Declaration& declared, bool outermost) {
  declared.modifiers |= kAmbient;
  const uint32_t at = current_.at;
  if (accept(Token::Function)) {
    if (!is(Token::Name)) fail_expected("a name");
    declared.form = Form::AmbientFunction;
    declared.path = dotted_name();
    if (is(Token::Colon)) declared.path = member(Kind::Method, declared.path);
    declared.name = tree_[declared.path].value;
    declared.name_at = tree_[declared.path].at;
    declared.node = dialect_function(at, false, Signature::Ambient);
    return;
  }
  NameId keyword = kNoName;
  if (outermost || (is(Token::Name) && lexer_.look_ahead().token == Token::Name)) {
    keyword = expect_name().name;
  }
  switch (keyword) {
    case word("class"): return class_declaration(declared, Form::AmbientClass, at);
    case word("interface"): return class_declaration(declared, Form::Interface, at);
    case word("enum"): return enumeration(declared);
    case word("type"): return alias(declared);
    case word("event"):
    case word("message"):
      name_it(declared, Form::Message);
      declared.node = dialect_function(at, false, Signature::Message);
      return;
    case word("module"):
      declared.form = Form::Module;
      specifier(declared);
      return ambient_members(declared, at);
    case word("namespace"):
      name_it(declared, Form::Namespace);
      return ambient_members(declared, at);
    case word("global"):
    case word("const"):
    case kNoName:
      name_it(declared, Form::AmbientValue);
      expect(Token::Colon, "`:`");
      declared.type = type();
      return;
    default: fail_expected("`:`");
  }
}

void Parser::ambient_members(Declaration& declared, uint32_t opener) {
  enter_level();
  while (!ends_block()) {
    Declaration inner{.decorators = decorators()};
    inner.at = current_.at;
    ambient(inner, false);
    declared.members.push_back(keep(std::move(inner)));
  }
  --level_;
  expect_closer(Token::End, "`end`", opener);
}

}  // namespace wowlua
