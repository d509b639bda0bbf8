#include <algorithm>
#include <unordered_set>

#include "optimize/budget.h"
#include "optimize/folding.h"
#include "optimize/optimize.h"
#include "syntax/scope.h"
#include "syntax/walk.h"

namespace wowlua::optimize {
namespace {

// Each call may grow by no more than this, which also bounds the recursion here.
constexpr int kMostNodes = 32;
constexpr size_t kMostBytes = 200;

struct Candidate {
  SymbolId symbol = 0;
  NodeId statement = 0;
  NodeId function = 0;
  NodeId result = 0;
  uint32_t calls = 0;
  bool promising = false;  // worth a walk of the whole file
  bool inlined = false;
};

// Replaces a call by a copy of the function's one result. That is done only where nothing can tell
// the difference: the arguments have no effects, and each name in the copy means at the call what
// it means in the function.
class Inliner {
 public:
  Inliner(Tree& tree, bool move_globals)
      : tree_(tree),
        move_globals_(move_globals),
        upvalues_(tree),
        folder_(tree),
        error_(tree.names.find("error")) {}

  void run() {
    if (!find_candidates() || may_have_negative_zero(tree_)) return;
    walk_scopes(tree_, scope_, [&](NodeId id, NodeId parent) {
      Candidate* candidate = callee_of(tree_[id]);
      if (candidate != nullptr && expand(*candidate, id, parent)) candidate->inlined = true;
    });
    // Last first: a function that goes may hold the last call of an earlier one.
    std::ranges::reverse(candidates_);
    for (const Candidate& candidate : candidates_) {
      if (candidate.inlined && tree_.symbols[candidate.symbol].reads == 0) {
        tree_.remove_statement(candidate.statement);
      }
    }
    tree_.prune();
  }

  std::vector<NodeId> inlinable() {
    find_candidates();
    std::vector<NodeId> result;
    for (const Candidate& candidate : candidates_) {
      bool fits = candidate_of_[candidate.symbol] != 0;
      int nodes = 0;
      walk_down(tree_, candidate.result, [&](NodeId id) {
        const Node& node = tree_[id];
        const bool recurses = node.kind == Kind::Variable && node.value == candidate.symbol;
        return fits = fits && ++nodes <= kMostNodes && may_copy(node) && !recurses;
      });
      if (fits) result.push_back(candidate.statement);
    }
    return result;
  }

 private:
  // One copy of a body, for one call.
  struct Expansion {
    const Candidate& callee;
    NodeId call;
    uint32_t at;
    FunctionId function;  // that holds the call
    int nodes = 0;
    size_t bytes = 0;
    bool refused = false;
    std::vector<Capture> captures;
  };

  struct Copy {
    NodeId id = 0;
    bool constant = false;  // only literals and operators
    bool has_argument = false;
  };

  Candidate* callee_of(const Node& call) {
    if (call.kind != Kind::Call || tree_[call.first].kind != Kind::Variable) return nullptr;
    const uint32_t number = candidate_of_[tree_[call.first].value];
    return number != 0 ? &candidates_[number - 1] : nullptr;
  }

  void consider(NodeId statement) {
    const Node& name = tree_[tree_[statement].first];
    const NodeId result = sole_result(tree_, name.next);
    if (result == 0 || tree_[name.next].next != 0 || !is_fixed(name.value)) return;
    candidates_.push_back({name.value, statement, name.next, result});
    candidate_of_[name.value] = static_cast<uint32_t>(candidates_.size());
  }

  // Keeps those that are only ever called.
  bool find_candidates() {
    candidate_of_.resize(tree_.symbols.size());
    for (NodeId id = 1; id < tree_.size(); ++id) {
      const Kind kind = tree_[id].kind;
      if (kind == Kind::Local || kind == Kind::LocalFunction) {
        consider(id);
        tree_.for_each_initialized(id, [&](SymbolId symbol, NodeId value) {
          if (is_error(tree_[value])) errors_.insert(symbol);
        });
      } else if (Candidate* callee = callee_of(tree_[id])) {
        ++callee->calls;
        callee->promising |= has_plain_arguments(id);
      }
    }
    bool any = false;
    for (const Candidate& candidate : candidates_) {
      if (candidate.calls == tree_.symbols[candidate.symbol].reads) {
        any |= candidate.promising;
      } else {
        candidate_of_[candidate.symbol] = 0;
      }
    }
    return any;
  }

  // The level that `error` takes counts stack frames, and inlining removes one.
  bool is_error(const Node& node) const {
    if (node.kind == Kind::Variable && errors_.contains(node.value)) return true;
    return (node.kind == Kind::Variable || node.kind == Kind::Global || node.kind == Kind::Field) &&
           tree_.name_of(node) == error_;
  }

  bool may_copy(const Node& node) const {
    return node.kind != Kind::Function && !node.has(kMultiline) && !is_error(node);
  }

  // Only then is reading a local late, or twice, the same as copying it at the call.
  bool is_fixed(SymbolId symbol) const {
    return tree_.symbols[symbol].writes == 0 && tree_.symbols[symbol].name != kArg;
  }

  bool is_plain_argument(const Node& node) const {
    if (node.kind == Kind::Variable) return is_fixed(node.value);
    if (node.kind == Kind::Unary) {
      return node.op == Op::Negate && tree_[node.first].kind == Kind::Number;
    }
    return is_literal(node.kind);
  }

  bool has_plain_arguments(NodeId call) const {
    for (NodeId id = tree_.second(call); id != 0; id = tree_[id].next) {
      if (!is_plain_argument(tree_[id])) return false;
    }
    return true;
  }

  // The argument for `symbol`, 0 when the call omits it, and nothing when it is no parameter.
  std::optional<NodeId> argument_for(const Expansion& expansion, SymbolId symbol) const {
    NodeId argument = tree_.second(expansion.call);
    for (NodeId id = tree_[expansion.callee.function].first; tree_[id].kind == Kind::Declare;
         id = tree_[id].next, argument = tree_[argument].next) {
      if (tree_[id].value == symbol) return argument;
    }
    return std::nullopt;
  }

  // Whether a node of the body means at the call what it means in the function.
  bool may_move(Expansion& expansion, const Node& node) const {
    if (node.kind == Kind::Global) {
      return move_globals_ && node.value != kArg && scope_.resolve(node.value) == 0;
    }
    if (node.kind != Kind::Variable) return true;
    const Symbol& symbol = tree_.symbols[node.value];
    expansion.captures.push_back({node.value, symbol.function, expansion.function});
    return node.value != expansion.callee.symbol && is_fixed(node.value) &&
           scope_.resolve(symbol.name) == node.value;
  }

  size_t bytes_of(const Node& node) const {
    switch (node.kind) {
      case Kind::Number:
      case Kind::String: return tree_.text(node).size();
      case Kind::Variable:
      case Kind::Global:
      case Kind::Field:
      case Kind::Method:
      case Kind::NamedItem: return tree_.names[tree_.name_of(node)].size();
      default: return 0;
    }
  }

  Copy copy(Expansion& expansion, NodeId id, bool is_argument) {
    Node node = tree_[id];
    if (node.kind == Kind::Variable && !is_argument) {
      if (const std::optional<NodeId> argument = argument_for(expansion, node.value)) {
        if (*argument != 0) return copy(expansion, *argument, true);
        node = {.kind = Kind::Nil};
        is_argument = true;
      }
    }
    expansion.bytes += bytes_of(node);
    expansion.refused |= ++expansion.nodes > kMostNodes || expansion.bytes > kMostBytes ||
                         !may_copy(node) || (!is_argument && !may_move(expansion, node));
    if (expansion.refused) return {tree_.synthesize(Kind::Nil, expansion.at)};

    Copy result{.constant = is_operation(node.kind) || is_literal(node.kind),
                .has_argument = is_argument};
    NodeList children;
    for (NodeId child = node.first; child != 0 && !expansion.refused; child = tree_[child].next) {
      const Copy part = copy(expansion, child, is_argument);
      children.append(tree_, part.id);
      result.constant &= part.constant;
      result.has_argument |= part.has_argument;
      // Before 5.1.5, Lua miscompiles some mixtures of `and`, `or` and constants.
      expansion.refused |=
          node.kind == Kind::Binary && node.op <= Op::And && part.constant && part.has_argument;
    }
    if (node.kind == Kind::Number || node.kind == Kind::String) {
      tree_.respell(node, std::string(tree_.text(node)));
    }
    if (node.kind == Kind::Variable) ++tree_.symbols[node.value].reads;
    node.set(kSynthetic);
    node.at = expansion.at;
    node.first = children.first;
    node.next = 0;
    result.id = tree_.add(node);
    if (!expansion.refused && folder_.fold(result.id) == 0.0 && result.has_argument) {
      expansion.refused = true;
    }
    return result;
  }

  bool expand(const Candidate& callee, NodeId call, NodeId parent) {
    const Node owner = tree_[parent];
    if (owner.kind == Kind::CallStatement) return false;
    // A last item that is no call changes the size that the array starts with, and so `#` of a
    // table with holes.
    if (owner.kind == Kind::Table && tree_[call].next == 0 && owner.first != call &&
        !is_multiple(tree_[callee.result].kind)) {
      return false;
    }
    if (!has_plain_arguments(call)) return false;
    const uint32_t at = tree_[tree_[call].first].at;
    Expansion expansion{callee, call, at, tree_.function_at(at)};
    const Copy result = copy(expansion, callee.result, false);
    const bool may_fold =
        owner.kind == Kind::Paren || owner.kind == Kind::Unary ||
        (owner.kind == Kind::Binary && (owner.op <= Op::And || owner.op >= Op::Add));
    if (expansion.refused || (result.constant && may_fold) ||
        !upvalues_.spend(expansion.captures)) {
      tree_.discard(result.id);
      return false;
    }
    tree_.discard(call);
    tree_.replace(call, result.id);
    return true;
  }

  Tree& tree_;
  bool move_globals_;
  UpvalueBudget upvalues_;
  NumberFolder folder_;
  NameId error_;
  Scope scope_;
  std::vector<Candidate> candidates_;
  std::vector<uint32_t> candidate_of_;   // by symbol, counting from 1
  std::unordered_set<SymbolId> errors_;  // other names of `error`
};

}  // namespace

NodeId sole_result(const Tree& tree, NodeId function) {
  if (tree[function].kind != Kind::Function) return 0;
  const Node& body = tree[tree.after_names(function)];
  const Node& statement = tree[body.first];
  if (statement.kind != Kind::Return || tree[statement.first].next != 0) return 0;
  return statement.first;
}

std::vector<NodeId> inlinable_functions(Tree& tree) { return Inliner(tree, true).inlinable(); }

void inline_calls(Tree& tree, bool move_globals) {
  // These see which function is running.
  for (const std::string_view name :
       {"setfenv", "getfenv", "debugstack", "debuglocals", "getinfo"}) {
    if (tree.names.contains(name)) return;
  }
  Inliner(tree, move_globals).run();
}

}  // namespace wowlua::optimize
