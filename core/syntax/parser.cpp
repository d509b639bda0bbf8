#include "syntax/parser.h"

#include <algorithm>
#include <format>
#include <utility>

#include "support/text.h"
#include "syntax/parse.h"

namespace wowlua {
namespace {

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

void Parser::parse_file() {
  tree_.add({});
  advance();
  mark_license_header(tree_, current_.at);
  tree_.root = statements(current_.at);
  if (!is(Token::EndOfFile)) fail_expected("the end of the file");
  if (lexer_.left_lua()) syntax_->is_plain = false;
}

void Parser::fail(const char* code, std::string message, std::string help) const {
  // The end of a file is shown after its last token, where there is a line to show.
  const Place place = is(Token::EndOfFile) ? tree_.place(previous_end_, 0)
                                           : tree_.place(current_.at, current_.end - current_.at);
  throw Failure{error(code, std::move(message), place, std::move(help))};
}

void Parser::fail_expected(std::string_view what) const {
  const std::string_view text = tree_.source.substr(current_.at, current_.end - current_.at);
  const std::string found = is(Token::EndOfFile) ? "the end of the file"
                            : is(Token::String)  ? "a string"
                                                 : std::format("`{}`", text.substr(0, 40));
  fail("E0101", std::format("expected {}, found {}", what, found));
}

void Parser::fail_unclosed(std::string_view closer, uint32_t opener) const {
  const std::string_view rest = tree_.source.substr(opener);
  const auto word = std::ranges::find_if_not(rest, is_word_byte) - rest.begin();
  fail_expected(std::format("{} to close the `{}` of line {}", closer,
                            rest.substr(0, std::max<size_t>(static_cast<size_t>(word), 1)),
                            tree_.line_of(opener) + 1));
}

void Parser::fail_limit(FunctionId function, uint32_t limit, std::string_view what) const {
  fail("E5001", std::format("{} has more than {} {}, the limit of Lua 5.1",
                            tree_.describe(function), limit, what));
}

void Parser::close_scope(ScopeMark mark) {
  scope_.shrink(mark.active);
  function_.locals = mark.locals;
}

void Parser::count_locals(uint32_t count) {
  if (syntax_ != nullptr) return;
  function_.locals += count;
  if (function_.locals > kMaxLocals) fail_limit(function_.id, kMaxLocals, "local variables");
  uint16_t& most = tree_.functions[function_.id].locals;
  most = std::max(most, static_cast<uint16_t>(function_.locals));
}

NodeId Parser::declaration(const Lexeme& name) {
  count_locals(1);
  return add(Kind::Declare, name.at, tree_.add_symbol(name.name, function_.id));
}

void Parser::activate(NodeId first) {
  if (syntax_ != nullptr) return;
  for (NodeId id = first; tree_[id].kind == Kind::Declare; id = tree_[id].next) {
    scope_.declare(tree_[id].value, tree_.name_of(tree_[id]));
  }
}

NodeId Parser::reference(const Lexeme& name) {
  const SymbolId id = scope_.resolve(name.name);
  if (id == 0) return add(Kind::Global, name.at, name.name);
  Symbol& symbol = tree_.symbols[id];
  ++symbol.reads;
  symbol.first_use = std::min(symbol.first_use, name.at);
  if (symbol.function != function_.id) capture(id);
  return add(Kind::Variable, name.at, id);
}

// Functions are numbered as they open, so an open one already has this upvalue exactly when the
// last function to capture it is itself or a later one.
void Parser::capture(SymbolId symbol) {
  if (symbol >= last_captor_.size()) last_captor_.resize(tree_.symbols.size() * 2);
  const FunctionId known = std::max(last_captor_[symbol], tree_.symbols[symbol].function);
  for (FunctionId id = function_.id; id > known; id = tree_.functions[id].parent) {
    if (++tree_.functions[id].upvalues > kMaxUpvalues) fail_limit(id, kMaxUpvalues, "upvalues");
  }
  last_captor_[symbol] = std::max(known, function_.id);
}

void Parser::mark_target(NodeId id) {
  if (syntax_ != nullptr) check_target(id);
  Node& node = tree_[id];
  if (node.kind == Kind::Call || node.kind == Kind::Paren) {
    fail("E0101", "only a variable or a field can be assigned to");
  }
  node.set(kTarget);
  if (node.kind != Kind::Variable) return;
  --tree_.symbols[node.value].reads;
  ++tree_.symbols[node.value].writes;
}

}  // namespace wowlua
