#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "syntax/lexer.h"
#include "syntax/tree.h"
#include "syntax/walk.h"

namespace wowlua {

// Recursive descent that resolves names as it goes. It counts nesting where Lua does, which also
// bounds its own recursion. Users call parse() in parse.h.
class Parser {
 public:
  explicit Parser(Tree& tree) : tree_(tree), lexer_(tree) {}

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
  };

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
  NodeId expression_statement();

  // parse_expressions.cpp
  NodeId expression(uint8_t limit = 0);
  void expressions(NodeList& list);
  NodeId operations(NodeId left, uint8_t limit);
  NodeId operand();
  NodeId primary();
  NodeId suffixes(NodeId object);
  NodeId member(Kind kind, NodeId object);
  NodeId call(NodeId callee);
  NodeId table();
  NodeId table_item();
  NodeId function_body(uint32_t keyword, bool method);

  Tree& tree_;
  Lexer lexer_;
  Lexeme current_;
  uint32_t previous_end_ = 0;
  uint32_t level_ = 0;
  FunctionState function_;
  Scope scope_;
  std::vector<FunctionId> last_captor_;  // by symbol
};

}  // namespace wowlua
