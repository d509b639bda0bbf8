#pragma once

#include <vector>

#include "syntax/tree.h"

// Traversals that keep their own stack, since a chain such as `1+1+…` has no limit on its depth.
namespace wowlua {

// Calls `enter(id, parent)` before a node's children and `leave(id, parent)` after them. When
// `enter` returns false, both the children and `leave` are skipped. The root's parent is 0.
template <class Enter, class Leave>
void walk(const Tree& tree, NodeId root, const Enter& enter, const Leave& leave) {
  std::vector<NodeId> above;
  NodeId parent = 0;
  for (NodeId id = root;; id = tree[id].next) {
    while (enter(id, parent)) {
      if (tree[id].first == 0) {
        leave(id, parent);
        break;
      }
      above.push_back(parent);
      parent = id;
      id = tree[id].first;
    }
    while (parent != 0 && tree[id].next == 0) {
      id = parent;
      parent = above.back();
      above.pop_back();
      leave(id, parent);
    }
    if (parent == 0) return;
  }
}

// Parents first. `visit(id)` returns whether to go on into the children.
template <class Visit>
void walk_down(const Tree& tree, NodeId root, const Visit& visit) {
  walk(tree, root, [&](NodeId id, NodeId) { return visit(id); }, [](NodeId, NodeId) {});
}

// Children first.
template <class Visit>
void walk_up(const Tree& tree, NodeId root, const Visit& visit) {
  walk(tree, root, [](NodeId, NodeId) { return true; }, [&](NodeId id, NodeId) { visit(id); });
}

// The locals that are in scope at one point of a file.
class Scope {
 public:
  struct Entry {
    SymbolId symbol;
    NameId name;
    SymbolId hidden;
    uint32_t serial;  // counts declarations from 1
  };

  void declare(SymbolId symbol, NameId name) {
    if (name >= bindings_.size()) bindings_.resize(name * 2 + 64);
    active_.push_back({symbol, name, bindings_[name], ++declared_});
    bindings_[name] = symbol;
  }
  // Ends the scope of all but the oldest `count` locals.
  void shrink(size_t count) {
    for (; active_.size() > count; active_.pop_back()) {
      bindings_[active_.back().name] = active_.back().hidden;
    }
  }
  // 0 for a global.
  SymbolId resolve(NameId name) const { return name < bindings_.size() ? bindings_[name] : 0; }
  const std::vector<Entry>& active() const { return active_; }

 private:
  std::vector<Entry> active_;  // oldest first
  std::vector<SymbolId> bindings_;
  uint32_t declared_ = 0;
};

// Calls `visit(id, parent)` for every node, children first, while `scope` follows along.
template <class Visit>
void walk_scopes(const Tree& tree, Scope& scope, const Visit& visit) {
  std::vector<size_t> marks;
  const auto declare_names = [&](NodeId owner) {
    for (NodeId id = tree[owner].first; tree[id].kind == Kind::Declare; id = tree[id].next) {
      scope.declare(tree[id].value, tree.name_of(tree[id]));
    }
  };
  const auto enter = [&](NodeId id, NodeId parent) {
    if (tree[id].kind == Kind::Block) {
      marks.push_back(scope.active().size());
      declare_names(parent);  // parameters, or a loop's names
    } else if (tree[id].kind == Kind::LocalFunction) {
      declare_names(id);
    }
    return true;
  };
  walk(tree, tree.root, enter, [&](NodeId id, NodeId parent) {
    const Kind kind = tree[id].kind;
    if (kind == Kind::Local) declare_names(id);
    // The test of a `repeat` sees the locals of its body.
    if (kind == Kind::Repeat || (kind == Kind::Block && tree[parent].kind != Kind::Repeat)) {
      scope.shrink(marks.back());
      marks.pop_back();
    }
    visit(id, parent);
  });
}

}  // namespace wowlua
