
#include "minify/minify.h"
#include "minify/rewritable.h"
#include "syntax/operators.h"

namespace wowlua::minify {
namespace {

// Whether a call in this place would give all its values.
bool ends_list(const Tree& tree, const Node& parent, const Node& child) {
  switch (parent.kind) {
    case Kind::GenericFor: return tree[child.next].kind == Kind::Block;
    case Kind::Call: return child.next == 0 && &child != &tree[parent.first];
    case Kind::Table:
    case Kind::Local:
    case Kind::Assign:
    case Kind::Return: return child.next == 0;
    default: return false;
  }
}

void drop_parentheses(Tree& tree, const Node& parent, NodeId id) {
  while (tree[id].kind == Kind::Paren) {
    const Node& inner = tree[tree[id].first];
    if (is_multiple(inner.kind) && ends_list(tree, parent, tree[id])) return;
    if (needs_parentheses(parent, inner, id == parent.first)) return;
    tree.replace(id, tree[id].first);
  }
}

void invert_equality(Tree& tree, NodeId negation) {
  const NodeId paren = tree[negation].first;
  if (tree[paren].kind != Kind::Paren) return;
  const NodeId test = tree[paren].first;
  Node& node = tree[test];
  if (node.kind != Kind::Binary || (node.op != Op::Equal && node.op != Op::NotEqual)) return;
  node.op = node.op == Op::Equal ? Op::NotEqual : Op::Equal;
  tree.replace(negation, test);
  tree[paren] = {};
}

// The two lists of a Local.
struct LocalLists {
  LocalLists() = default;
  LocalLists(const Tree& tree, NodeId id) : statement(id) {
    for (const NodeId part : tree.children(id)) {
      const bool is_name = tree[part].kind == Kind::Declare;
      NodeList& list = is_name ? names : values;
      list = {list.first != 0 ? list.first : part, part};
      ++(is_name ? name_count : value_count);
    }
  }

  NodeId statement = 0;
  NodeList names;
  NodeList values;
  size_t name_count = 0;
  size_t value_count = 0;
};

// Drops semicolons, and merges neighbouring `local` statements where each name keeps its value.
class Blocks {
 public:
  Blocks(Tree& tree, const CompileSettings& settings)
      : tree_(tree),
        preserve_(settings.line_mode == LineMode::Preserve),
        across_lines_(settings.line_mode == LineMode::Statement && settings.minify.strip_comments),
        // In a long list it is hard to see which value a name gets.
        most_names_(settings.minify.compact ? SIZE_MAX : 4) {}

  void simplify(NodeId block) {
    LocalLists open;
    for (const NodeId id : tree_.children(block)) {
      drop_semicolon(tree_[id]);
      if (tree_[id].kind != Kind::Local || tree_[id].has(kSynthetic)) {
        open = {};
        continue;
      }
      const LocalLists next(tree_, id);
      if (open.statement != 0 && may_merge(open, next)) {
        merge(open, next);
      } else {
        open = next;
      }
    }
  }

 private:
  void drop_semicolon(Node& statement) const {
    // On a later line, it gives that line to the instruction that ends the block.
    if (statement.has(kSemicolon) &&
        (!preserve_ ||
         tree_.source[tree_.source.find_first_not_of(" \t", statement.value)] == ';')) {
      statement.clear(kSemicolon);
    }
  }

  bool may_merge(const LocalLists& first, const LocalLists& second) const {
    if (first.name_count + second.name_count > most_names_) return false;
    const bool aligned = second.value_count != 0 ? first.value_count == first.name_count
                                                 : first.value_count <= first.name_count &&
                                                       !is_multiple(tree_[first.values.last].kind);
    const uint32_t end = tree_[second.statement].value;
    if (!aligned || !(across_lines_ || on_one_line(tree_, tree_[first.statement].at, end))) {
      return false;
    }
    for (NodeId id = first.names.first; tree_[id].kind == Kind::Declare; id = tree_[id].next) {
      const Symbol& symbol = tree_.symbols[tree_[id].value];
      if (symbol.first_use < end) return false;
      for (NodeId other = second.names.first; tree_[other].kind == Kind::Declare;
           other = tree_[other].next) {
        if (tree_.name_of(tree_[other]) == symbol.name) return false;
      }
    }
    return true;
  }

  void merge(LocalLists& first, const LocalLists& second) {
    Node& statement = tree_[first.statement];
    for (NodeId id = second.names.first; tree_[id].kind == Kind::Declare; id = tree_[id].next) {
      tree_[id].set(kSynthetic);
    }
    // An error names a line, which must still lead to one statement of the source.
    tree_[second.value_count != 0 ? second.values.first : second.names.first].set(kBreakBefore);
    first.names.append(tree_, second.names.first);
    first.names.last = second.names.last;
    if (second.value_count != 0) {
      first.values.append(tree_, second.values.first);
      first.values.last = second.values.last;
    }
    tree_[first.names.last].next = first.values.first;
    first.name_count += second.name_count;
    first.value_count += second.value_count;

    Node& gone = tree_[second.statement];
    statement.value = gone.value;
    statement.flags = gone.flags;
    statement.next = gone.next;
    gone = {.next = gone.next};  // the loop over the block goes on from here
  }

  Tree& tree_;
  bool preserve_;
  bool across_lines_;
  size_t most_names_;
};

}  // namespace

void simplify(Tree& tree, const CompileSettings& settings) {
  int64_t waiting = 0;  // parentheses whose parent is still to come
  for_each_rewritable(tree, settings.line_mode, [&](NodeId id) {
    const Node& node = tree[id];
    if (node.kind == Kind::Paren) ++waiting;
    if (waiting == 0) return;
    for (const NodeId child : tree.children(id)) {
      if (tree[child].kind != Kind::Paren) continue;
      --waiting;
      drop_parentheses(tree, node, child);
    }
    if (node.kind == Kind::Unary && node.op == Op::Not) invert_equality(tree, id);
  });
  Blocks blocks(tree, settings);
  for (NodeId id = 1; id < tree.size(); ++id) {
    tree[id].clear(kTrailing);
    if (tree[id].kind == Kind::Block) blocks.simplify(id);
  }
}

}  // namespace wowlua::minify
