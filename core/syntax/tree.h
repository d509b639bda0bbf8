#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/diagnostic.h"
#include "syntax/names.h"

namespace wowlua::syntax {

using NodeId = uint32_t;      // 0 is "none"
using SymbolId = uint32_t;    // 0 is "none"
using FunctionId = uint32_t;  // 0 is the main chunk

// The comment beside a kind lists its children. Unless it says otherwise, Node::at is where the
// first token is, and Node::value is unused. Ranges of kinds are tested, so their order matters.
enum class Kind : uint8_t {
  Removed,  // no longer part of the tree

  Nil,
  True,
  False,
  Number,  // value: the token's length; see Tree::text
  String,  // the same
  Vararg,
  Variable,  // a local or an upvalue; value: SymbolId
  Global,    // value: NameId
  Function,  // Declare..., [Vararg], Block; value: FunctionId
  Table,     // (expression | NamedItem | KeyedItem)...; value: where `}` is
  Template,  // only in `.wowlua`: (String | expression)...; value: where it ends
  Paren,     // expression; value: where `)` is
  Unary,     // operand
  // These five form chains, such as `a.b(c)[d] + e`, which nest through the first child to any
  // depth. So code must loop over that child, and never recurse into it. The last four are
  // suffixes.
  Binary,  // left, right; at: the operator
  Field,   // object; at: the name; value: NameId
  Method,  // the same after a colon; a callee, or a FunctionStatement's target
  Index,   // object, key; at: `[`; value: where `]` is
  Call,    // callee, argument...; at: `(`; value: where `)` is

  NamedItem,  // value; value: NameId
  KeyedItem,  // key, value; value: where `]` is
  Declare,    // [default, in `.wowlua`]; value: SymbolId
  Block,      // statement...; at: the token that opens it; value: where the closing token is
  Clause,     // [condition], Block

  // For a statement, `value` is where its last token ends.
  Local,              // Declare..., value...
  LocalFunction,      // Declare, Function
  FunctionStatement,  // target, Function
  Assign,             // target..., value...
  CallStatement,      // Call
  Do,                 // Block
  While,              // condition, Block
  Repeat,             // Block, condition
  If,                 // Clause...
  NumericFor,         // Declare, start, limit, [step], Block
  GenericFor,         // Declare..., value..., Block
  Return,             // value...
  Break,
  // Only in `.wowlua`.
  Continue,
  Compound,     // target, value; with `op`
  Destructure,  // Declare..., value
  Declared,     // value: DeclarationId
};

constexpr bool is_literal(Kind kind) { return kind >= Kind::Nil && kind <= Kind::String; }
constexpr bool leans_left(Kind kind) { return kind >= Kind::Binary && kind <= Kind::Call; }
constexpr bool is_statement(Kind kind) { return kind >= Kind::Local; }
// Whether it gives any number of values at the end of a list.
constexpr bool is_multiple(Kind kind) { return kind == Kind::Call || kind == Kind::Vararg; }

// clang-format off
enum class Op : uint8_t {
  Or, And,
  Less, Greater, LessEqual, GreaterEqual, NotEqual, Equal,
  Concat,
  Add, Subtract, Multiply, Divide, Modulo, Power,
  Not, Negate, Length,
  // Only in `.wowlua`.
  Coalesce, FloorDivide, BitOr, BitXor, BitAnd, ShiftLeft, ShiftRight, BitNot,
};
// clang-format on

enum Flag : uint16_t {
  // Made by a pass. Its tokens are not in the source, and print on the line of `at`.
  kSynthetic = 1 << 0,
  kTarget = 1 << 1,       // is assigned to
  kSemicolon = 1 << 2,    // a statement or table item that `;` follows
  kBreakBefore = 1 << 3,  // a list item that was a statement, and keeps its line break
  kTrailing = 1 << 4,     // a Table with a separator after its last item
  kBare = 1 << 5,         // a Call written `f"x"` or `f{}`
  kWrapped = 1 << 6,      // a Call whose `(` starts a line, legal only in `{ f <break> (x) }`
  kImplicit = 1 << 7,     // the Declare of a method's `self`
  kMultiline = 1 << 8,    // a String that spans lines
  kRespelled = 1 << 9,    // a literal whose `value` indexes Tree::spellings
  // Only in `.wowlua`.
  kOptional = 1 << 10,  // a suffix written with `?`
  kCast = 1 << 11,      // an expression that `:: Type` follows
  kProperty = 1 << 12,  // a constructor's parameter that is also a field
  kDeferred = 1 << 13,  // a parameter marked `@deferred`
  kReturns = 1 << 14,   // a Function that has a `return` with a value
};

// Positions are byte offsets into the source. Punctuation has none: the printer finds it there.
struct Node {
  Kind kind = Kind::Removed;
  Op op = Op::Or;
  uint16_t flags = 0;
  uint32_t at = 0;
  uint32_t value = 0;
  NodeId first = 0;  // child
  NodeId next = 0;   // sibling

  bool has(Flag flag) const { return (flags & flag) != 0; }
  void set(Flag flag) { flags |= flag; }
  void clear(Flag flag) { flags &= static_cast<uint16_t>(~flag); }
};

// One local variable.
struct Symbol {
  NameId name = 0;
  NameId spelling = 0;  // how it prints
  FunctionId function = 0;
  uint32_t reads = 0;
  uint32_t writes = 0;              // its declaration aside
  uint32_t first_use = UINT32_MAX;  // no mention comes earlier
};

// One function, with how close it is to Lua's limits. A pass that changes the tree may leave both
// counts too high, but never too low. Tree::functions has them in source order.
struct FunctionInfo {
  FunctionId parent = 0;
  uint32_t at = 0;
  uint32_t end = UINT32_MAX;
  uint16_t locals = 0;  // the most that are active at once
  uint16_t upvalues = 0;
};

struct Comment {
  uint32_t at = 0;
  uint32_t end = 0;
  bool block = false;  // code may follow on its line
  bool license = false;
  bool removed = false;
};

// The text that a pass has given a literal, and the length of the token that it replaces.
struct Spelling {
  std::string text;
  uint32_t source_length = 0;
};

// One parsed file. Its nodes lie in one array and refer to each other by position, which makes a
// tree quick to build, copy and free. The text stays in `source`, which must outlive the tree.
//
// For Lua, the parser puts each node after its children, so a pass that needs no context is a plain
// loop over `nodes`. Node 0 is a Removed node without children, so "none" can be looked at like any
// other. Adding a node invalidates references to the others.
class Tree {
 public:
  class Children {
   public:
    struct Iterator {
      const Tree* tree;
      NodeId id;
      NodeId operator*() const { return id; }
      void operator++() { id = (*tree)[id].next; }
      bool operator!=(const Iterator& other) const { return id != other.id; }
    };
    Children(const Tree& tree, NodeId first) : first_{&tree, first} {}
    Iterator begin() const { return first_; }
    Iterator end() const { return {first_.tree, 0}; }

   private:
    Iterator first_;
  };

  explicit Tree(std::string_view text);

  Node& operator[](NodeId id) { return nodes[id]; }
  const Node& operator[](NodeId id) const { return nodes[id]; }
  NodeId size() const { return static_cast<NodeId>(nodes.size()); }
  Children children(NodeId id) const { return {*this, nodes[id].first}; }
  NodeId second(NodeId id) const { return nodes[nodes[id].first].next; }
  // The items of a Table; none for any other node.
  Children items(NodeId id) const { return children(nodes[id].kind == Kind::Table ? id : 0); }
  // The operand that a chain starts with: `a` in `a.b(c) + d`.
  NodeId leftmost(NodeId id) const {
    while (leans_left(nodes[id].kind)) id = nodes[id].first;
    return id;
  }
  // Where the first token of a node is.
  uint32_t start_of(NodeId id) const { return nodes[leftmost(id)].at; }
  // The Block of a loop, a Clause or a Function.
  NodeId body_of(NodeId id) const;
  // The first child that is not a Declare: a Local's first value, or 0.
  NodeId after_names(NodeId id) const;
  // Calls `visit(symbol, value)` for each name of a Local that has a value of its own.
  template <class Visit>
  void for_each_initialized(NodeId local, const Visit& visit) const {
    NodeId name = nodes[local].first;
    for (NodeId value = after_names(local); value != 0 && nodes[name].kind == Kind::Declare;
         value = nodes[value].next, name = nodes[name].next) {
      visit(nodes[name].value, value);
    }
  }
  // The parent of each node, in a tree that no pass has changed.
  std::vector<NodeId> parents() const;

  NodeId add(const Node& node) {
    nodes.emplace_back() = node;  // unlike push_back, this is inlined
    return size() - 1;
  }
  // A node that prints on the line of `at`. For a given line, pass line_starts[line].
  NodeId synthesize(Kind kind, uint32_t at, uint32_t value = 0, NodeId first = 0);
  SymbolId add_symbol(NameId name, FunctionId function);
  // Moves node `with` into the place that `id` has among its siblings.
  void replace(NodeId id, NodeId with);
  // Marks a subtree Removed, and takes its mentions off the symbols' counts. It is not unlinked.
  void discard(NodeId id);
  // Discards a statement and the comments inside it. Call prune() after the last one.
  void remove_statement(NodeId id);
  void prune();

  // A literal as it prints, quotes included.
  std::string_view text(const Node& literal) const {
    return literal.has(kRespelled) ? spellings[literal.value].text
                                   : std::string_view(source.data() + literal.at, literal.value);
  }
  void respell(Node& literal, std::string text);
  // The name in a Variable, Declare, Global, Field, Method or NamedItem.
  NameId name_of(const Node& node) const {
    return node.kind == Kind::Variable || node.kind == Kind::Declare ? symbols[node.value].name
                                                                     : node.value;
  }

  // By name: whether it occurs as a global.
  std::vector<bool> global_names() const;

  // Counts from 0.
  uint32_t line_of(uint32_t at) const;
  Place place(uint32_t at, uint32_t length) const;
  FunctionId function_at(uint32_t at) const;
  // For messages: "function `Totals:Redraw` (line 12)".
  std::string describe(FunctionId function) const;
  size_t bytes() const;

  std::string_view source;
  std::vector<Node> nodes;
  NodeId root = 0;  // a Block
  Names names;
  std::vector<Symbol> symbols;
  std::vector<FunctionInfo> functions;
  std::vector<Comment> comments;
  std::vector<uint32_t> line_starts;
  std::vector<Spelling> spellings;
  bool shebang = false;
  // What scan() found that cache-globals could hoist, so that compile() need not look again.
  std::optional<std::vector<std::string>> hoistable;
};

// Collects siblings in order.
struct NodeList {
  NodeId first = 0;
  NodeId last = 0;

  void append(Tree& tree, NodeId id) {
    (last != 0 ? tree[last].next : first) = id;
    last = id;
  }
};

}  // namespace wowlua::syntax
