#include "optimize/budget.h"

#include <utility>
#include <vector>

namespace wowlua::optimize {

bool UpvalueBudget::spend(std::span<const Capture> captures) {
  std::vector<uint64_t> added;
  for (const Capture& capture : captures) {
    // A function also carries the upvalues of the functions inside it.
    for (FunctionId id = capture.user; id > capture.owner; id = tree_.functions[id].parent) {
      const uint64_t key = uint64_t{capture.symbol} << 32 | id;
      if (!counted_.insert(key).second) break;
      added.push_back(key);
      if (++tree_.functions[id].upvalues <= kUpvalueBudget) continue;
      for (const uint64_t undone : added) {
        --tree_.functions[static_cast<FunctionId>(undone)].upvalues;
        counted_.erase(undone);
      }
      return false;
    }
  }
  return true;
}

NodeId Hoister::copy_to_top(NodeId id) {
  Node copy = tree_[id];
  if (copy.kind == Kind::String) tree_.respell(copy, std::string(tree_.text(copy)));
  const NodeId child = copy.first != 0 ? copy_to_top(copy.first) : 0;
  const NodeId result = tree_.synthesize(copy.kind, tree_[tree_.root].at, copy.value, child);
  if (copy.has(kRespelled)) tree_[result].set(kRespelled);
  return result;
}

bool Hoister::hoist(std::string_view name, std::span<const NodeId> uses) {
  if (tree_.functions[0].locals >= kLocalBudget) return false;
  const auto symbol = static_cast<SymbolId>(tree_.symbols.size());
  std::vector<Capture> captures;
  for (const NodeId use : uses) {
    const FunctionId user = tree_.function_at(tree_[use].at);
    if (captures.empty() || captures.back().user != user) captures.push_back({symbol, 0, user});
  }
  if (!upvalues_.spend(captures)) return false;

  ++tree_.functions[0].locals;
  tree_.add_symbol(tree_.names.intern_copy(name), 0);
  tree_.symbols[symbol].reads = static_cast<uint32_t>(uses.size());
  tree_.symbols[symbol].first_use = 0;
  names_.append(tree_, tree_.synthesize(Kind::Declare, tree_[tree_.root].at, symbol));
  values_.append(tree_, copy_to_top(uses[0]));
  for (const NodeId use : uses) {
    Node& node = tree_[use];
    if (node.kind == Kind::Field) {
      node.at = tree_[node.first].at;
      tree_[std::exchange(node.first, 0)] = {};
    }
    if (node.kind != Kind::Global) node.set(kSynthetic);
    node.kind = Kind::Variable;
    node.value = symbol;
  }
  return true;
}

void Hoister::finish() {
  if (names_.first == 0) return;
  names_.append(tree_, values_.first);
  const uint32_t at = tree_[tree_.root].at;
  const NodeId statement = tree_.synthesize(Kind::Local, at, at, names_.first);
  tree_[statement].next = std::exchange(tree_[tree_.root].first, statement);
}

}  // namespace wowlua::optimize
