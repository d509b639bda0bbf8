#include <algorithm>
#include <format>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/text.h"
#include "syntax/dialect.h"
#include "syntax/lexer.h"
#include "syntax/literals.h"
#include "syntax/operators.h"
#include "syntax/parse.h"
#include "syntax/scope.h"
#include "syntax/walk.h"

namespace wowlua::syntax {
namespace {

using namespace dialect;

// Lends `items` this thread's spare array to grow in, and leaves it a copy of the right size. Fresh
// pages cost more than the copy does.
template <class Item>
class Growing {
 public:
  explicit Growing(std::vector<Item>& items) : items_(items) {
    spare().assign(items.begin(), items.end());
    items.swap(spare());
  }

  void finish(size_t room) {
    constexpr size_t kMostKept = size_t{4} << 20;
    if (items_.capacity() * sizeof(Item) > kMostKept) return;
    std::vector<Item> exact;
    exact.reserve(items_.size() + room);
    exact.assign(items_.begin(), items_.end());
    spare() = std::exchange(items_, std::move(exact));
  }

 private:
  static std::vector<Item>& spare() {
    thread_local std::vector<Item> array;
    return array;
  }

  std::vector<Item>& items_;
};

void mark_license_header(Tree& tree, uint32_t first_token) {
  const auto end = std::ranges::lower_bound(tree.comments, first_token, {}, &Comment::at);
  const std::string header = lowercase(tree.source.substr(0, first_token));
  for (const std::string_view word : {"license", "licence", "copyright", "spdx-"}) {
    if (!header.contains(word)) continue;
    std::for_each(tree.comments.begin(), end, [](Comment& comment) { comment.license = true; });
  }
}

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

bool continues_expression(Token token) {
  using enum Token;
  return token == And || token == Or || token == Then || (token >= Less && token <= Caret) ||
         token == Dot || token == Colon || (token >= Coalesce && token <= ShiftRight) ||
         token >= Cast;
}

// One recursive descent for Lua and `.wowlua`, so that every Lua file is also a `.wowlua` file with
// the same tree.
//
// For Lua it accepts exactly what the game does. It resolves names and counts locals, upvalues and
// nesting where Lua does, and stops at the first error. The limit on nesting also bounds its own
// recursion. For `.wowlua` it leaves names to the analyzer, and goes on after an error.
class Parser {
 public:
  // `syntax` is null for Lua.
  Parser(Tree& tree, Syntax* syntax)
      : tree_(tree),
        syntax_(syntax),
        lexer_(tree, syntax != nullptr),
        scope_(tree, tree.functions) {}

  // Thrown when no more errors are worth reporting.
  struct GivenUp {};

  void parse_file() {
    tree_.add({});
    advance();
    mark_license_header(tree_, current_.at);
    tree_.root = statements(current_.at);
    if (!is(Token::EndOfFile)) fail_expected("the end of the file");
    if (lexer_.left_lua()) syntax_->is_plain = false;
  }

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

  // ---- Tokens and nodes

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
  ScopeMark open_scope() const { return {scope_.active().size(), function_.locals}; }

  NodeId finish(Kind kind, uint32_t at, NodeId first) {
    return add(kind, at, previous_end_, first);
  }

  bool is_word(NameId word) const { return is(Token::Name) && current_.name == word; }
  bool accept_word(NameId word) { return is_word(word) && accept(Token::Name); }
  Span here() const { return {current_.at, current_.end}; }

  // ---- Errors and scopes

  [[noreturn]] void fail(Code code, std::string message, std::string help = {}) const {
    // The end of a file is shown after its last token, where there is a line to show.
    const Place place = is(Token::EndOfFile) ? tree_.place(previous_end_, 0)
                                             : tree_.place(current_.at, current_.end - current_.at);
    throw Failure{diagnose(code, std::move(message), place, std::move(help))};
  }

  [[noreturn]] void fail_expected(std::string_view what) const {
    const std::string_view text = tree_.source.substr(current_.at, current_.end - current_.at);
    const std::string found = is(Token::EndOfFile) ? "the end of the file"
                              : is(Token::String)  ? "a string"
                                                   : std::format("`{}`", text.substr(0, 40));
    fail(E0101, std::format("expected {}, found {}", what, found));
  }

  [[noreturn]] void fail_unclosed(std::string_view closer, uint32_t opener) const {
    const std::string_view rest = tree_.source.substr(opener);
    const auto word = std::ranges::find_if_not(rest, is_word_byte) - rest.begin();
    fail_expected(std::format("{} to close the `{}` of line {}", closer,
                              rest.substr(0, std::max<size_t>(static_cast<size_t>(word), 1)),
                              tree_.line_of(opener) + 1));
  }

  [[noreturn]] void fail_limit(FunctionId function, uint32_t limit, std::string_view what) const {
    fail(E5001, std::format("{} has more than {} {}, the limit of Lua 5.1",
                            tree_.describe(function), limit, what));
  }

  void close_scope(ScopeMark mark) {
    scope_.shrink(mark.active);
    function_.locals = mark.locals;
  }

  // Lua's limit is not checked for `.wowlua`, where only the lowered text can tell.
  void count_locals(uint32_t count) {
    if (syntax_ != nullptr) return;
    function_.locals += count;
    if (function_.locals > kMaxLocals) fail_limit(function_.id, kMaxLocals, "local variables");
    uint16_t& most = tree_.functions[function_.id].locals;
    most = std::max(most, static_cast<uint16_t>(function_.locals));
  }

  NodeId declaration(const Lexeme& name) {
    count_locals(1);
    return add(Kind::Declare, name.at, tree_.add_symbol(name.name, function_.id));
  }

  // Brings the Declare nodes from `first` on into scope.
  void activate(NodeId first) {
    if (syntax_ == nullptr) scope_.declare_names(tree_, first);
  }

  // In `.wowlua` no local is in scope here, so each name stays a Global for the analyzer.
  NodeId reference(const Lexeme& name) {
    const NodeId id = add(Kind::Global, name.at, name.name);
    if (const SymbolId symbol = scope_.bind(tree_[id])) {
      scope_.read(symbol, function_.id, [&](FunctionId captor) {
        if (tree_.functions[captor].upvalues > kMaxUpvalues)
          fail_limit(captor, kMaxUpvalues, "upvalues");
      });
    }
    return id;
  }

  // Marks what is assigned to. It was parsed as an expression, so its read becomes a write.
  void mark_target(NodeId id) {
    if (syntax_ != nullptr) check_target(id);
    Node& node = tree_[id];
    if (node.kind == Kind::Call || node.kind == Kind::Paren) {
      fail(E0101, "only a variable or a field can be assigned to");
    }
    node.set(kTarget);
    if (node.kind != Kind::Variable) return;
    --tree_.symbols[node.value].reads;
    ++tree_.symbols[node.value].writes;
  }

  // ---- Statements

  bool ends_block() const {
    return is(Token::End) || is(Token::Else) || is(Token::Elseif) || is(Token::Until) ||
           is(Token::EndOfFile);
  }

  // Leaves the locals of the block in scope, for the `until` of a `repeat`.
  NodeId statements(uint32_t opener) {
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

  NodeId block(uint32_t opener) {
    const ScopeMark mark = open_scope();
    const NodeId id = statements(opener);
    close_scope(mark);
    return id;
  }

  NodeId loop_body(uint32_t start, NodeId names) {
    const uint32_t opener = expect(Token::Do, "`do`");
    activate(names);
    ++function_.loops;
    const NodeId body = block(opener);
    --function_.loops;
    expect_closer(Token::End, "`end`", start);
    return body;
  }

  NodeId statement() {
    const uint32_t at = current_.at;
    switch (current_.token) {
      case Token::If: return if_statement();
      case Token::For: return for_statement();
      case Token::Repeat: return repeat_statement();
      case Token::Function: return function_statement();
      case Token::Local: return local_statement();
      case Token::At: return declared_statement();
      case Token::Name:
        if (syntax_ != nullptr && current_.name <= word("continue")) {
          if (current_.name == word("continue")) return continue_statement();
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
        if (function_.loops == 0) fail(E0101, "`break` outside a loop");
        advance();
        return finish(Kind::Break, at, 0);
      default: fail_expected("a statement");
    }
  }

  NodeId if_statement() {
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

  NodeId for_statement() {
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

  NodeId repeat_statement() {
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

  NodeId function_statement() {
    const uint32_t at = advance();
    NodeId target = reference(expect_name());
    while (is(Token::Dot)) target = member(Kind::Field, target);
    const bool method = is(Token::Colon);
    if (method) target = member(Kind::Method, target);
    mark_target(target);
    return finish(Kind::FunctionStatement, at, pair(target, function_body(at, method)));
  }

  NodeId local_statement() {
    const uint32_t at = advance();
    if (is(Token::Function)) {
      const uint32_t keyword = advance();
      const NodeId name = declaration(expect_name());
      activate(name);
      return finish(Kind::LocalFunction, at, pair(name, function_body(keyword, false)));
    }
    return syntax_ != nullptr && is(Token::OpenBrace) ? destructuring(at) : local_names(at);
  }

  NodeId binding() {
    const NodeId id = declaration(expect_name());
    if (syntax_ != nullptr && is(Token::Colon)) annotation(id);
    return id;
  }

  NodeId local_names(uint32_t at) {
    NodeList parts;
    do {
      parts.append(tree_, binding());
    } while (accept(Token::Comma));
    if (accept(Token::Assign)) expressions(parts);
    activate(parts.first);
    return finish(Kind::Local, at, parts.first);
  }

  NodeId expression_statement() {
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

  // ---- Expressions

  NodeId expression(uint8_t limit = 0) {
    enter_level();
    const NodeId id = operations(operand(), limit);
    --level_;
    return id;
  }

  void expressions(NodeList& list) {
    do {
      list.append(tree_, expression());
    } while (accept(Token::Comma));
  }

  // Takes the operators that bind tighter than `limit`, with `left` as the first operand.
  NodeId operations(NodeId left, uint8_t limit) {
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

  NodeId operand() {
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
        if (function_.initializer) fail(E3041, "the initializer of a field cannot use `...`");
        if (!function_.vararg) fail(E0101, "`...` outside a vararg function");
        return add(Kind::Vararg, advance());
      case Token::OpenBrace: return table();
      case Token::Function: return function_body(advance(), false);
      case Token::Backtick: return backtick_string();
      case Token::Tilde: return unary(Op::BitNot);
      default: return suffixes(primary());
    }
  }

  NodeId primary() {
    if (is(Token::Name)) {
      const NodeId id = reference(current_);
      advance();
      return id;
    }
    const uint32_t at = expect(Token::OpenParen, "an expression");
    const NodeId inner = expression();
    return add(Kind::Paren, at, expect_closer(Token::CloseParen, "`)`", at), inner);
  }

  NodeId suffixes(NodeId object) {
    for (;;) {
      switch (current_.token) {
        case Token::Dot: object = member(Kind::Field, object); break;
        case Token::Colon: object = call(member(Kind::Method, object)); break;
        case Token::OpenParen:
        case Token::OpenBrace:
        case Token::String: object = call(object); break;
        case Token::OpenBracket: object = index(object); break;
        case Token::OptionalDot:
        case Token::OptionalColon: object = optional_suffix(object); break;
        default: return object;
      }
    }
  }

  NodeId member(Kind kind, NodeId object) {
    advance();
    const NameId name = current_.name;
    return add(kind, expect(Token::Name, "a name"), name, object);
  }

  NodeId index(NodeId object) {
    const uint32_t at = advance();
    pair(object, expression());
    return add(Kind::Index, at, expect_closer(Token::CloseBracket, "`]`", at), object);
  }

  NodeId call(NodeId callee) {
    const uint32_t at = current_.at;
    if (is(Token::String) || is(Token::OpenBrace)) {
      const NodeId id = add(Kind::Call, at, at, pair(callee, operand()));
      tree_[id].set(kBare);
      return id;
    }
    if (is(Token::OpenParen) && current_.starts_line) {
      fail(E0104, "a `(` that starts a line could be a call or a new statement",
           "for a call, move it up; for a new statement, end the one before with `;`");
    }
    expect(Token::OpenParen, "the arguments of a call");
    NodeList parts{callee, callee};
    if (!is(Token::CloseParen)) expressions(parts);
    return add(Kind::Call, at, expect_closer(Token::CloseParen, "`)`", at), callee);
  }

  NodeId table() {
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

  NodeId table_item() {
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

  NodeList implicit_self(uint32_t at) {
    NodeList parts;
    parts.append(tree_, declaration({.at = at, .name = kSelf}));
    tree_[parts.last].set(kImplicit);
    return parts;
  }

  NodeId function_body(uint32_t keyword, bool method) {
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

  // ---- What `.wowlua` adds to those, and going on after an error

  // For an error after which parsing can simply go on.
  void report(Code code, std::string message, Span span, std::string help = {}) {
    constexpr size_t kMostErrors = 20;
    syntax_->errors.push_back(diagnose(code, std::move(message),
                                       tree_.place(span.at, span.end - span.at), std::move(help)));
    if (syntax_->errors.size() >= kMostErrors) throw GivenUp{};
  }

  // After an error it skips the statement, so that one run reports several.
  NodeId statement_or_skip() {
    const uint32_t at = current_.at;
    const uint32_t level = level_;
    const FunctionState function = function_;
    try {
      const NodeId id = statement();
      if (accept(Token::Semicolon)) tree_[id].set(kSemicolon);
      const Kind kind = tree_[id].kind;
      const bool imports =
          kind == Kind::Declared && syntax_->declarations.back().form == Form::Import;
      if (level == 1 && imports && past_imports_) {
        report(E1011, "an import must come before every other statement", {at, previous_end_});
      }
      past_imports_ |= !imports;
      if (kind >= Kind::Return && kind <= Kind::Continue && !ends_block()) {
        report(E0114, "`return`, `break` and `continue` must each end their block", here(),
               "enclose it in `do … end`");
      }
      return id;
    } catch (const Failure& failure) {
      // After a skip, an `end` may seem to be missing that is not.
      if (skipped_ && is(Token::EndOfFile)) throw GivenUp{};
      const Diagnostic& found = failure.diagnostic;
      report(found.code, found.message, {}, found.help);
      syntax_->errors.back().place = found.place;
      if (found.code == E5001) throw GivenUp{};
    }
    level_ = level;
    function_ = function;
    skip_statement(at);
    return add(Kind::Do, at);
  }

  // Goes by indentation: the statement is over at a line that is no deeper than its first.
  void skip_statement(uint32_t start) {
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

  NodeId backtick_string() {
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

  void check_coalescing(const Node& operation) {
    for (NodeId id = operation.first; id != 0; id = tree_[id].next) {
      const Node& side = tree_[id];
      if (side.kind == Kind::Binary && short_circuits(side.op) &&
          (side.op == Op::Coalesce) != (operation.op == Op::Coalesce)) {
        const uint32_t at = side.op == Op::Coalesce ? side.at : operation.at;
        return report(E0110, "`??` next to `and` or `or` needs parentheses", {at, at + 2});
      }
    }
  }

  // `?.`, `?:`, `?.[` or `?.(`. The `?` is erased, so that what is left reads as the plain suffix.
  NodeId optional_suffix(NodeId object) {
    const uint32_t at = current_.at;
    NodeId suffix = 0;
    if (is(Token::OptionalColon) || lexer_.look_ahead().token == Token::Name) {
      erase(at, at + 1);
      suffix = member(is(Token::OptionalColon) ? Kind::Method : Kind::Field, object);
    } else {
      erase(at, at + 2);
      advance();
      if (!is(Token::OpenBracket) && !is(Token::OpenParen)) fail_expected("a name, `[` or `(`");
      suffix = is(Token::OpenBracket) ? index(object) : call(object);
    }
    tree_[suffix].set(kOptional);
    return tree_[suffix].kind == Kind::Method ? call(suffix) : suffix;
  }

  void check_target(NodeId id) {
    for (; leans_left(tree_[id].kind); id = tree_[id].first) {
      if (tree_[id].has(kOptional)) {
        return report(E0113, "an optional chain cannot be assigned to",
                      {tree_[id].at, tree_[id].at + 1}, "test for nil with `if`");
      }
    }
  }

  NodeId compound_assignment(uint32_t at, NodeList parts) {
    const auto op = static_cast<Op>(current_.name);
    const Span sign = here();
    const bool single = parts.first == parts.last;
    mark_target(parts.last);
    advance();
    const NodeId target = parts.last;
    expressions(parts);
    if (!single || tree_[target].next != parts.last) {
      report(E0111, "a compound assignment takes one target and one value", sign);
    }
    const NodeId id = finish(Kind::Compound, at, parts.first);
    tree_[id].op = op;
    return id;
  }

  // `continue` is a name in Lua, so it is a statement only where Lua could not go on.
  NodeId continue_statement() {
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
    if (function_.loops == 0) report(E0106, "`continue` outside a loop", here());
    syntax_->is_plain = false;
    return finish(Kind::Continue, advance(), 0);
  }

  void default_value(NodeId name) {
    if (!accept(Token::Assign)) return;
    const NodeId value = expression();
    tree_[name].first = value;
    syntax_->is_plain = false;
  }

  NodeId destructuring(uint32_t at) {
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

  NodeId parameter(Signature signature) {
    uint16_t flags = 0;
    uint16_t modifiers = 0;
    for (const Decorator& decorator : decorators()) {
      const Node& name = tree_[decorator.expression];
      if (signature != Signature::Ambient || name.kind != Kind::Global ||
          tree_.names[name.value] != "deferred") {
        report(E3021, "only `@deferred` applies to a parameter, and only in a declaration",
               decorator.span);
      }
      flags |= kDeferred;
    }
    while (signature == Signature::Constructor && is(Token::Name) &&
           (modifier_of(current_.name) & (kPublic | kProtected | kPrivate | kReadonly)) != 0 &&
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
      report(signature == Signature::Message ? E2059 : E0101,
             "a parameter of a declaration cannot have a default", here());
    }
    // It may use a `...` that is yet to come.
    function_.vararg = true;
    default_value(id);
    function_.vararg = false;
    return id;
  }

  // Reports `...` in the defaults of a function that turned out to have none.
  void refuse_varargs(NodeId parameter) {
    for (; parameter != 0; parameter = tree_[parameter].next) {
      if (tree_[parameter].first == 0) continue;
      walk_down(tree_, parameter, [&](NodeId id) {
        const Node& node = tree_[id];
        if (node.kind == Kind::Vararg)
          report(E0101, "`...` outside a vararg function", {node.at, node.at + 3});
        return node.kind != Kind::Function;
      });
    }
  }

  NodeId dialect_function(uint32_t keyword, bool method, Signature signature) {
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

  // ---- Types, which are read only to find where they end

  // Marks text that lowering leaves out.
  void erase(uint32_t at, uint32_t end) {
    std::vector<Span>& erased = syntax_->erased;
    while (!erased.empty() && erased.back().at >= at) erased.pop_back();
    erased.push_back({at, end});
    syntax_->is_plain = false;
  }

  // Reads a type from its `:` or `::` on, and notes it for `node`.
  void annotation(NodeId node) {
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

  Span type(bool may_be_pack = false) {
    const uint32_t at = current_.at;
    enter_level();
    accept(Token::Pipe);
    if (type_operand(may_be_pack)) {
      while (accept(Token::Pipe) || accept(Token::Ampersand)) type_operand(false);
    }
    --level_;
    return {at, previous_end_};
  }

  // This, type_atom() and type_group() return false for a pack, such as `(A, B)`.
  bool type_operand(bool may_be_pack) {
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

  bool type_atom(bool may_be_pack) {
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

  void type_arguments() {
    if (!accept_part(Token::Less)) return;
    do {
      type(true);
      accept(Token::Ellipsis);
    } while (accept(Token::Comma));
    if (!accept_part(Token::Greater)) fail_expected("`>`");
  }

  // Takes a `<` or `>`, even off the front of a longer token.
  bool accept_part(Token bracket) {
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

  void generics() {
    if (!is(Token::Less)) return;
    const uint32_t at = advance();
    do {
      expect_name();
      if (!accept(Token::Ellipsis) && accept_word(word("extends"))) type();
    } while (accept(Token::Comma));
    if (!accept_part(Token::Greater)) fail_expected("`>`");
    erase(at, previous_end_);
  }

  bool type_tail() {
    if (!accept(Token::Ellipsis)) return false;
    accept(Token::Colon);
    type();
    accept(Token::Ellipsis);
    return true;
  }

  bool type_group() {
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

  void result_type() {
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

  bool accept_field_name() {
    if (!is(Token::Name)) return false;
    const Token next = lexer_.look_ahead().token;
    if (next != Token::Colon && next != Token::OptionalColon) return false;
    advance();
    advance();
    return true;
  }

  void table_type() {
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

  // ---- The statements of `.wowlua` that declare something

  std::vector<Decorator> decorators() {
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

  NodeId dotted_name() {
    NodeId path = reference(current_);
    advance();
    while (is(Token::Dot)) path = member(Kind::Field, path);
    return path;
  }

  // The words of `.wowlua` are names in Lua, so each test matches only what Lua would reject.
  bool starts_declaration() {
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

  void name_it(Declaration& declared, Form form) {
    const Lexeme name = expect_name();
    declared.form = form;
    declared.name = name.name;
    declared.name_at = name.at;
  }

  DeclarationId keep(Declaration declared) {
    declared.end = previous_end_;
    syntax_->is_plain = false;
    syntax_->declarations.push_back(std::move(declared));
    return static_cast<DeclarationId>(syntax_->declarations.size() - 1);
  }

  void require_top_level(Code code) {
    if (level_ == 1) return;
    report(code,
           std::format("`{}` belongs in the outermost block of a file", tree_.names[current_.name]),
           here());
  }

  NodeId declared_statement() {
    const uint32_t at = current_.at;
    Declaration declared{.decorators = decorators()};
    declared.at = current_.at;
    if (is_word(word("export")) && starts_declaration()) {
      require_top_level(E0108);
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
      fail(E0109, "a decorator must come before a declaration");
    }
    return add(Kind::Declared, at, keep(std::move(declared)));
  }

  void lua_declaration(Declaration& declared) {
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
      report(E0101, "`export` takes `function`, not `local function`", span);
    } else if (node.kind == Kind::Destructure) {
      report(E0101, "a destructuring cannot be exported", span);
    } else if (function && name.kind != Kind::Global) {
      report(E0118, "an exported function's name cannot have `.` or `:`", span);
    } else if (!function && tree_.after_names(declared.node) == 0) {
      report(E0119, "an exported local needs a value", span);
    }
  }

  void word_declaration(Declaration& declared) {
    const NameId keyword = current_.name;
    if (keyword != word("type") && keyword != word("interface") && keyword != word("const")) {
      require_top_level(keyword == word("import") ? E0108 : E0115);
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

  void constant(Declaration& declared, uint32_t at) {
    declared.form = Form::Const;
    declared.name = current_.name;
    declared.name_at = current_.at;
    declared.node = local_names(at);
    const NodeId value = tree_.after_names(declared.node);
    if (value == 0 || value != tree_.second(declared.node) || tree_[value].next != 0) {
      report(E0112, "`const` takes one name and one value", {at, previous_end_});
    }
  }

  void alias(Declaration& declared) {
    name_it(declared, Form::Alias);
    generics();
    expect(Token::Assign, "`=`");
    declared.type = type();
  }

  void enumeration(Declaration& declared) {
    name_it(declared, Form::Enum);
    const uint32_t opener = expect(Token::OpenBrace, "`{`");
    while (!is(Token::CloseBrace)) {
      const Lexeme name = expect_name();
      declared.entries.push_back({name.name, name.at, accept(Token::Assign) ? expression() : 0});
      if (!accept(Token::Comma) && !accept(Token::Semicolon)) break;
    }
    expect_closer(Token::CloseBrace, "`,`, or `}`", opener);
  }

  void import(Declaration& declared) {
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
        report(E0117, "`import _` takes no other names", {declared.at, previous_end_});
      }
      declared.entries.clear();
    }
    if (!accept_word(word("from"))) fail_expected("`from`");
    specifier(declared);
  }

  void specifier(Declaration& declared) {
    if (!is(Token::String)) fail_expected("a path in quotes");
    declared.node = operand();
  }

  void ambient(Declaration& declared, bool outermost) {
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

  void ambient_members(Declaration& declared, uint32_t opener) {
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

  // ---- Classes and interfaces

  static uint16_t modifier_of(NameId name) {
    switch (name) {
      case word("public"): return kPublic;
      case word("protected"): return kProtected;
      case word("private"): return kPrivate;
      case word("static"): return kStatic;
      case word("readonly"): return kReadonly;
      case word("override"): return kOverride;
      case word("abstract"): return kAbstract;
      case word("overload"): return kOverload;
      default: return 0;
    }
  }

  void class_declaration(Declaration& declared, Form form, uint32_t opener) {
    name_it(declared, form);
    generics();
    const auto supertypes = [&] {
      declared.type.at = current_.at;
      do {
        type();
      } while (accept(Token::Comma));
      declared.type.end = previous_end_;
    };
    // A field may have either name.
    const auto accept_clause = [&](NameId clause) {
      return is_word(clause) && lexer_.look_ahead().token == Token::Name && accept_word(clause);
    };
    if (accept_clause(word("extends"))) {
      if (form == Form::Interface) {
        supertypes();
      } else {
        declared.node = dotted_name();
        type_arguments();
      }
    }
    if (form != Form::Interface && accept_clause(word("implements"))) supertypes();
    while (!ends_block()) declared.members.push_back(class_member(form != Form::Class));
    expect_closer(Token::End, "`end`", opener);
  }

  DeclarationId class_member(bool is_ambient) {
    Declaration declared{.decorators = decorators()};
    if (ends_block()) fail(E0109, "a decorator must come before a member");
    declared.at = current_.at;
    if (is_ambient) declared.modifiers |= kAmbient;
    Token next = Token::EndOfFile;
    while (is(Token::Name)) {
      next = lexer_.look_ahead().token;
      const uint16_t modifier = modifier_of(current_.name);
      if (modifier == 0 || (next != Token::Name && next != Token::Function)) break;
      declared.modifiers |= modifier;
      advance();
    }
    const uint32_t at = current_.at;
    Signature signature = Signature::Body;
    if (accept(Token::Function)) {
      name_it(declared, Form::Method);
    } else if (is_word(word("constructor")) && next == Token::OpenParen) {
      name_it(declared, Form::Constructor);
      signature = Signature::Constructor;
    } else if ((is_word(word("get")) || is_word(word("set"))) && next == Token::Name) {
      name_it(declared, expect_name().name == word("get") ? Form::Getter : Form::Setter);
    } else {
      field(declared);
      return keep(std::move(declared));
    }
    if (declared.has(kAbstract | kOverload)) signature = Signature::Bare;
    declared.node =
        dialect_function(at, !declared.has(kStatic), is_ambient ? Signature::Ambient : signature);
    return keep(std::move(declared));
  }

  void field(Declaration& declared) {
    if (!is(Token::Name)) fail_expected("a member, or `end`");
    name_it(declared, Form::Field);
    if (accept(Token::OptionalColon)) {
      declared.modifiers |= kMayBeNil;
    } else {
      expect(Token::Colon, "`:` and the field's type");
    }
    declared.type = type();
    if (declared.has(kAmbient) || !accept(Token::Assign)) return;
    const FunctionState outer =
        std::exchange(function_, {.id = function_.id, .vararg = false, .initializer = true});
    declared.node = expression();
    function_ = outer;
  }

  Tree& tree_;
  Syntax* syntax_;
  bool skipped_ = false;  // a statement has been skipped after an error
  bool past_imports_ = false;
  Lexer lexer_;
  Lexeme current_;
  uint32_t previous_end_ = 0;
  uint32_t level_ = 0;
  FunctionState function_;
  NameResolver scope_;
};

void parse_into(Tree& tree, dialect::Syntax* syntax) {
  Growing nodes(tree.nodes);
  Growing symbols(tree.symbols);
  Growing comments(tree.comments);
  Growing lines(tree.line_starts);
  Parser(tree, syntax).parse_file();
  // With room for what the passes usually add.
  nodes.finish(tree.nodes.size() / 64 + 32);
  symbols.finish(16);
  comments.finish(0);
  lines.finish(0);
}

}  // namespace

Tree parse(std::string_view source) {
  Tree tree(source);
  parse_into(tree, nullptr);
  return tree;
}

Tree dialect::parse(std::string_view source, Syntax& syntax) {
  Tree tree(source);
  for (const std::string_view text : kWords) tree.names.intern(text);
  try {
    parse_into(tree, &syntax);
  } catch (const Failure& failure) {
    // After an error, an `end` may seem to be one too many that is not.
    if (syntax.errors.empty()) syntax.errors.push_back(failure.diagnostic);
  } catch (const Parser::GivenUp&) {
    syntax.is_plain = false;
  }
  return tree;
}

}  // namespace wowlua::syntax
