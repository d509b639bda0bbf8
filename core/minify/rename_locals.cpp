#include <algorithm>
#include <vector>

#include "minify/minify.h"
#include "minify/short_names.h"
#include "syntax/scope.h"

namespace wowlua::minify {
namespace {

// Two locals need different names exactly when the outer is mentioned in the scope of the inner.
class Conflicts {
 public:
  explicit Conflicts(const Tree& tree) : heads_(tree.symbols.size()), edges_(1) {
    Scope scope;
    std::vector<uint32_t> checked(tree.symbols.size());  // against the locals up to this serial
    walk_scopes(tree, scope, [&](NodeId id, NodeId /*parent*/) {
      if (tree[id].kind != Kind::Variable) return;
      const SymbolId outer = tree[id].value;
      for (auto inner = scope.active().rbegin(); inner != scope.active().rend(); ++inner) {
        if (inner->symbol == outer || inner->serial <= checked[outer]) break;
        connect(outer, inner->symbol);
        connect(inner->symbol, outer);
      }
      checked[outer] = std::max(checked[outer], scope.active().back().serial);
    });
  }

  template <class Visit>
  void for_each(SymbolId symbol, const Visit& visit) const {
    for (uint32_t at = heads_[symbol]; at != 0; at = edges_[at].next) visit(edges_[at].symbol);
  }

 private:
  struct Edge {
    SymbolId symbol;
    uint32_t next;
  };

  void connect(SymbolId from, SymbolId to) {
    edges_.push_back({to, heads_[from]});
    heads_[from] = static_cast<uint32_t>(edges_.size() - 1);
  }

  std::vector<uint32_t> heads_;
  std::vector<Edge> edges_;
};

}  // namespace

void rename_locals(Tree& tree) {
  std::vector<SymbolId> order;
  for (const Node& node : tree.nodes) {
    if (node.kind == Kind::Declare && !node.has(kImplicit) && tree.name_of(node) != kArg) {
      order.push_back(node.value);
    }
  }
  std::ranges::stable_sort(order, std::greater{}, [&](SymbolId id) {
    return tree.symbols[id].reads + tree.symbols[id].writes;
  });

  const Conflicts conflicts(tree);
  ShortNames names(tree, tree.global_names());
  // Ranks count from 1. A rank is taken while it is marked with the symbol in hand.
  std::vector<uint32_t> rank_of(tree.symbols.size());
  std::vector<SymbolId> marks(tree.symbols.size() + 1);
  for (const SymbolId symbol : order) {
    conflicts.for_each(symbol, [&](SymbolId other) { marks[rank_of[other]] = symbol; });
    uint32_t rank = 1;
    while (marks[rank] == symbol) ++rank;
    rank_of[symbol] = rank;
    tree.symbols[symbol].spelling = names[rank - 1];
  }
  // The names that dedupe-strings made up are in no source, so a map must not offer them.
  const NodeId first = tree[tree.root].first;
  if (tree[first].kind != Kind::Local || !tree[first].has(kSynthetic)) return;
  tree.for_each_initialized(first, [&](SymbolId symbol, NodeId value) {
    if (tree[value].kind == Kind::String) tree.symbols[symbol].name = tree.symbols[symbol].spelling;
  });
}

}  // namespace wowlua::minify
