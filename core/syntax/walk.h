#pragma once

#include <vector>

#include "syntax/tree.h"

// Traversals that keep their own stack, since a chain such as `1+1+…` has no limit on its depth.
namespace wowlua::syntax {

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

}  // namespace wowlua::syntax
