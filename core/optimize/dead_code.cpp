#include <algorithm>
#include <optional>
#include <vector>

#include "optimize/folding.h"
#include "optimize/optimize.h"
#include "syntax/walk.h"

namespace wowlua::optimize {
namespace {

// Removes unused locals. A value stays if evaluating it could raise an error or run a metamethod.
class DeadCode {
 public:
  explicit DeadCode(Tree& tree) : tree_(tree) {}

  // Backwards, so that a local is looked at after everything that could mention it.
  void run() {
    for (NodeId id = tree_.size() - 1; id > 0; --id) {
      const Kind kind = tree_[id].kind;
      if (kind == Kind::Local) {
        thin_out(id);
      } else if (kind == Kind::LocalFunction && only_calls_itself(id)) {
        remove(id);
      }
    }
    if (removed_) tree_.prune();
  }

 private:
  void remove(NodeId statement) {
    tree_.remove_statement(statement);
    removed_ = true;
  }

  bool is_unused(NodeId name) const {
    const Symbol& symbol = tree_.symbols[tree_[name].value];
    return symbol.reads + symbol.writes == 0 && symbol.name != kArg;
  }

  bool only_calls_itself(NodeId statement) const {
    const NodeId name = tree_[statement].first;
    const SymbolId id = tree_[name].value;
    const Symbol& symbol = tree_.symbols[id];
    if (is_unused(name)) return true;
    if (symbol.first_use >= tree_[statement].value || symbol.name == kArg) return false;
    uint32_t inside = 0;
    walk_up(tree_, statement, [&](NodeId inner) {
      if (tree_[inner].kind == Kind::Variable && tree_[inner].value == id) ++inside;
    });
    return inside == symbol.reads + symbol.writes;
  }

  // Whether evaluating this node, its children aside, can neither raise nor run other code.
  bool is_inert(const Node& node) {
    const Kind first = tree_[node.first].kind;
    switch (node.kind) {
      case Kind::Number:
        if (!negative_zero_) negative_zero_ = may_have_negative_zero(tree_);
        return !*negative_zero_;
      case Kind::Unary:
        return node.op == Op::Not || (node.op == Op::Negate && first == Kind::Number);
      case Kind::KeyedItem: return is_literal(first) && first != Kind::Nil;
      case Kind::Variable:
      case Kind::Function:
      case Kind::Table:
      case Kind::NamedItem:
      case Kind::Paren: return true;
      default: return is_literal(node.kind);
    }
  }

  bool does_nothing(NodeId value) {
    bool result = true;
    walk_down(tree_, value, [&](NodeId id) {
      result = result && is_inert(tree_[id]);
      return result && tree_[id].kind != Kind::Function;
    });
    return result;
  }

  // Drops names of a Local, each with its value, where every other name keeps what it gets.
  void thin_out(NodeId statement) {
    names_.clear();
    values_.clear();
    for (const NodeId id : tree_.children(statement)) {
      (tree_[id].kind == Kind::Declare ? names_ : values_).push_back(id);
    }
    const auto unused = [&](NodeId name) { return is_unused(name); };
    if (std::ranges::none_of(names_, unused)) return;
    if (std::ranges::all_of(names_, unused) &&
        std::ranges::all_of(values_, [&](NodeId value) { return does_nothing(value); })) {
      return remove(statement);
    }
    for (size_t i = names_.size(); i-- > 0 && names_.size() > 1;) {
      if (is_unused(names_[i]) && may_drop(i)) drop(i);
    }
    NodeList parts;
    for (const NodeId name : names_) parts.append(tree_, name);
    for (const NodeId value : values_) parts.append(tree_, value);
    tree_[parts.last].next = 0;
    tree_[statement].first = parts.first;
  }

  bool may_drop(size_t i) {
    const bool last_name = i + 1 == names_.size();
    if (i >= values_.size()) {
      return last_name || values_.empty() || !is_multiple(tree_[values_.back()].kind);
    }
    const bool opens_call =
        i > 0 && i + 1 == values_.size() && is_multiple(tree_[values_[i - 1]].kind);
    return (last_name || !opens_call) && does_nothing(values_[i]);
  }

  void drop(size_t i) {
    for (std::vector<NodeId>* list : {&names_, &values_}) {
      if (i >= list->size()) continue;
      tree_.discard((*list)[i]);
      list->erase(list->begin() + static_cast<std::ptrdiff_t>(i));
    }
  }

  Tree& tree_;
  std::optional<bool> negative_zero_;
  bool removed_ = false;
  std::vector<NodeId> names_;
  std::vector<NodeId> values_;
};

}  // namespace

void remove_dead_code(Tree& tree) { DeadCode(tree).run(); }

}  // namespace wowlua::optimize
