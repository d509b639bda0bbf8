#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "syntax/dialect.h"
#include "syntax/lexer.h"
#include "syntax/tree.h"
#include "syntax/walk.h"

namespace wowlua {

// Recursive descent that resolves names as it goes. It counts nesting where Lua does, which also
// bounds its own recursion. Users call parse() in parse.h or dialect.h.
class Parser {
 public:
  // With `syntax` it reads `.wowlua`, whose names cannot be resolved in one pass.
  Parser(Tree& tree, dialect::Syntax* syntax)
      : tree_(tree), syntax_(syntax), lexer_(tree, syntax != nullptr) {}

  // No more errors are worth reporting.
  struct GivenUp {};

  void parse_file();

 private:
  static constexpr uint32_t kMaxLevels = 200;
  static constexpr uint32_t kMaxLocals = 200;
  static constexpr uint32_t kMaxUpvalues = 60;

  struct FunctionState {
    FunctionId id = 0;
    bool vararg = true;
    uint32_t loops = 0;
    uint32_t locals = 0;  // active now, the hidden three of each `for` among them
    bool returns = false;
    bool initializer = false;  // of a field
  };

  // What follows a function's name. Only the first two have a body.
  enum class Signature : uint8_t { Body, Constructor, Bare, Ambient, Message };

  struct ScopeMark {
    size_t active;
    uint32_t locals;
  };

  // parser.cpp: tokens, errors and scopes.
  bool is(Token token) const { return current_.token == token; }
  // Returns where the token that it passed is.
  uint32_t advance() {
    const uint32_t at = current_.at;
    previous_end_ = current_.end;
    lexer_.next(current_);
    return at;
  }
  bool accept(Token token) {
    if (!is(token)) return false;
    advance();
    return true;
  }
  uint32_t expect(Token token, std::string_view text) {
    if (!is(token)) fail_expected(text);
    return advance();
  }
  uint32_t expect_closer(Token token, std::string_view text, uint32_t opener) {
    if (!is(token)) fail_unclosed(text, opener);
    return advance();
  }
  Lexeme expect_name() {
    const Lexeme name = current_;
    expect(Token::Name, "a name");
    return name;
  }
  void enter_level() {
    if (++level_ > kMaxLevels) fail_limit(function_.id, kMaxLevels, "levels of nesting");
  }
  NodeId add(Kind kind, uint32_t at, uint32_t value = 0, NodeId first = 0) {
    return tree_.add({.kind = kind, .at = at, .value = value, .first = first});
  }
  NodeId pair(NodeId first, NodeId second) {
    tree_[first].next = second;
    return first;
  }
  [[noreturn]] void fail(const char* code, std::string message, std::string help = {}) const;
  [[noreturn]] void fail_expected(std::string_view what) const;
  [[noreturn]] void fail_unclosed(std::string_view closer, uint32_t opener) const;
  [[noreturn]] void fail_limit(FunctionId function, uint32_t limit, std::string_view what) const;
  ScopeMark open_scope() const { return {scope_.active().size(), function_.locals}; }
  void close_scope(ScopeMark mark);
  void count_locals(uint32_t count);
  NodeId declaration(const Lexeme& name);
  // Brings the Declare nodes from `first` on into scope.
  void activate(NodeId first);
  NodeId reference(const Lexeme& name);
  void capture(SymbolId symbol);
  void mark_target(NodeId id);

  // parse_statements.cpp
  bool ends_block() const;
  NodeId statements(uint32_t opener);
  NodeId block(uint32_t opener);
  NodeId loop_body(uint32_t start, NodeId names);
  NodeId statement();
  NodeId finish(Kind kind, uint32_t at, NodeId first) {
    return add(kind, at, previous_end_, first);
  }
  NodeId if_statement();
  NodeId for_statement();
  NodeId repeat_statement();
  NodeId function_statement();
  NodeId local_statement();
  NodeId local_names(uint32_t at);
  NodeId binding();
  NodeId expression_statement();

  // parse_expressions.cpp
  NodeId expression(uint8_t limit = 0);
  void expressions(NodeList& list);
  NodeId operations(NodeId left, uint8_t limit);
  NodeId operand();
  NodeId primary();
  NodeId suffixes(NodeId object);
  NodeId member(Kind kind, NodeId object);
  NodeId index(NodeId object);
  NodeId call(NodeId callee);
  NodeId table();
  NodeId table_item();
  NodeList implicit_self(uint32_t at);
  NodeId function_body(uint32_t keyword, bool method);

  // parse_sugar.cpp
  bool is_word(NameId word) const { return is(Token::Name) && current_.name == word; }
  bool accept_word(NameId word) { return is_word(word) && accept(Token::Name); }
  dialect::Span here() const { return {current_.at, current_.end}; }
  // For an error after which parsing can simply go on.
  void report(const char* code, std::string message, dialect::Span span, std::string help = {});
  NodeId statement_or_skip();
  void skip_statement(uint32_t start);
  NodeId dialect_operand();
  NodeId backtick_string();
  void check_coalescing(const Node& operation);
  NodeId optional_link(NodeId object);
  void check_target(NodeId id);
  NodeId compound_assignment(uint32_t at, NodeList parts);
  NodeId continue_statement();
  void default_value(NodeId name);
  NodeId destructuring(uint32_t at);
  NodeId parameter(Signature signature);
  void refuse_varargs(NodeId parameter);
  NodeId dialect_function(uint32_t keyword, bool method, Signature signature);

  // parse_types.cpp
  void erase(uint32_t at, uint32_t end);
  // From its `:` or `::` on.
  void annotation(NodeId node);
  dialect::Span type(bool may_be_pack = false);
  // These return false for a pack, such as `(A, B)`.
  bool type_operand(bool may_be_pack);
  bool type_atom(bool may_be_pack);
  bool type_group();
  bool type_tail();
  void type_arguments();
  // Takes a `<` or `>`, even off the front of a longer token.
  bool accept_part(Token bracket);
  void generics();
  void result_type();
  bool accept_field_name();
  void table_type();

  // parse_declarations.cpp and parse_classes.cpp
  std::vector<dialect::Decorator> decorators();
  NodeId dotted_name();
  bool starts_declaration();
  void name_it(dialect::Declaration& declared, dialect::Form form);
  dialect::DeclarationId keep(dialect::Declaration declared);
  void require_top_level(const char* code);
  NodeId declared_statement();
  void lua_declaration(dialect::Declaration& declared);
  void word_declaration(dialect::Declaration& declared);
  void constant(dialect::Declaration& declared, uint32_t at);
  void alias(dialect::Declaration& declared);
  void enumeration(dialect::Declaration& declared);
  void import(dialect::Declaration& declared);
  void specifier(dialect::Declaration& declared);
  void ambient(dialect::Declaration& declared, bool outermost);
  void ambient_members(dialect::Declaration& declared, uint32_t opener);
  static uint16_t modifier_of(NameId name);
  void class_declaration(dialect::Declaration& declared, dialect::Form form, uint32_t opener);
  dialect::DeclarationId class_member(bool is_ambient);
  void field(dialect::Declaration& declared);

  Tree& tree_;
  dialect::Syntax* syntax_;
  bool skipped_ = false;  // a statement, after an error
  bool past_imports_ = false;
  Lexer lexer_;
  Lexeme current_;
  uint32_t previous_end_ = 0;
  uint32_t level_ = 0;
  FunctionState function_;
  Scope scope_;
  std::vector<FunctionId> last_captor_;  // by symbol
};

}  // namespace wowlua
