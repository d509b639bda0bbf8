#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "syntax/tree.h"
#include "syntax/walk.h"

namespace wowlua::syntax {

// The locals that are in scope at one point of a file. Looking a name up is one array access,
// because each declaration remembers the local that it hides, and puts it back when its block ends.
class Scope {
 public:
  struct Entry {
    SymbolId symbol;
    NameId name;
    SymbolId hidden;  // the outer local of the same name, or 0
    uint32_t serial;  // counts declarations from 1
  };

  void declare(SymbolId symbol, NameId name) {
    if (name >= bindings_.size()) bindings_.resize(name * 2 + 64);
    active_.push_back({symbol, name, bindings_[name], ++declared_});
    bindings_[name] = symbol;
  }
  // Declares the run of Declare nodes that starts at `first`.
  void declare_names(const Tree& tree, NodeId first) {
    for (NodeId id = first; tree[id].kind == Kind::Declare; id = tree[id].next) {
      declare(tree[id].value, tree.name_of(tree[id]));
    }
  }
  // Ends the scope of all but the oldest `count` locals.
  void shrink(size_t count) {
    for (; active_.size() > count; active_.pop_back()) {
      bindings_[active_.back().name] = active_.back().hidden;
    }
  }
  // The local that the name means here, or 0 for a global.
  SymbolId resolve(NameId name) const { return name < bindings_.size() ? bindings_[name] : 0; }
  const std::vector<Entry>& active() const { return active_; }

 private:
  std::vector<Entry> active_;       // oldest first
  std::vector<SymbolId> bindings_;  // by name
  uint32_t declared_ = 0;
};

// Ties each mention of a name to its local, and counts reads and upvalues as Lua does. The parser
// drives it for Lua. For `.wowlua` the analyzer does, since what is in scope there depends on `@if`
// and on declarations further down.
//
// `functions` must be numbered in the order in which the caller enters them.
class NameResolver : public Scope {
 public:
  NameResolver(Tree& tree, std::vector<FunctionInfo>& functions)
      : tree_(tree), functions_(functions) {}

  // Turns a Global into a Variable if a local has its name. Returns that local, or 0.
  SymbolId bind(Node& mention) {
    const SymbolId symbol = resolve(mention.value);
    if (symbol == 0) return 0;
    mention.kind = Kind::Variable;
    mention.value = symbol;
    tree_.symbols[symbol].first_use = std::min(tree_.symbols[symbol].first_use, mention.at);
    return symbol;
  }

  // Counts a read in the function `reader`, and calls `captured(function)` for each function that
  // gains an upvalue by it.
  template <class Visit>
  void read(SymbolId symbol, FunctionId reader, const Visit& captured) {
    Symbol& local = tree_.symbols[symbol];
    ++local.reads;
    if (local.function == reader) return;
    if (symbol >= last_captor_.size()) last_captor_.resize(tree_.symbols.size() * 2);
    // An enclosing function has this upvalue already exactly when the last function to capture it
    // is that one or a later one.
    const FunctionId known = std::max(last_captor_[symbol], local.function);
    for (FunctionId id = reader; id > known; id = functions_[id].parent) {
      ++functions_[id].upvalues;
      captured(id);
    }
    last_captor_[symbol] = std::max(known, reader);
  }

 private:
  Tree& tree_;
  std::vector<FunctionInfo>& functions_;
  std::vector<FunctionId> last_captor_;  // by symbol
};

// Calls `visit(id, parent)` for every node of a resolved tree, children first, and keeps in `scope`
// the locals that are visible at that node.
template <class Visit>
void walk_scopes(const Tree& tree, Scope& scope, const Visit& visit) {
  std::vector<size_t> marks;
  const auto enter = [&](NodeId id, NodeId parent) {
    if (tree[id].kind == Kind::Block) {
      marks.push_back(scope.active().size());
      scope.declare_names(tree, tree[parent].first);  // parameters, or a loop's names
    } else if (tree[id].kind == Kind::LocalFunction) {
      scope.declare_names(tree, tree[id].first);
    }
    return true;
  };
  walk(tree, tree.root, enter, [&](NodeId id, NodeId parent) {
    const Kind kind = tree[id].kind;
    if (kind == Kind::Local) scope.declare_names(tree, tree[id].first);
    // The test of a `repeat` sees the locals of its body.
    if (kind == Kind::Repeat || (kind == Kind::Block && tree[parent].kind != Kind::Repeat)) {
      scope.shrink(marks.back());
      marks.pop_back();
    }
    visit(id, parent);
  });
}

}  // namespace wowlua::syntax
