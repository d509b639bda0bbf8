#pragma once

#include "support/settings.h"
#include "syntax/tree.h"
#include "syntax/walk.h"

namespace wowlua::minify {

using namespace syntax;

inline bool on_one_line(const Tree& tree, uint32_t from, uint32_t to) {
  const size_t next = tree.line_of(from) + 1;
  return next == tree.line_starts.size() || to < tree.line_starts[next];
}

// Calls `visit(id)` for each node where tokens may be added or dropped. Lua gives an instruction
// the line of the last token that it read, so to preserve lines only a statement on one line
// qualifies, or a one-line header such as `if … then`.
template <class Visit>
void for_each_rewritable(const Tree& tree, LineMode mode, const Visit& visit) {
  if (mode != LineMode::Preserve) {
    for (NodeId id = 1; id < tree.size(); ++id) visit(id);
    return;
  }
  walk_down(tree, tree.root, [&](NodeId id) {
    const Node& node = tree[id];
    if (is_statement(node.kind) && on_one_line(tree, node.at, node.value)) {
      walk_up(tree, id, visit);
      return false;
    }
    if (node.kind != Kind::Clause && node.kind != Kind::While && node.kind != Kind::NumericFor &&
        node.kind != Kind::GenericFor) {
      return true;
    }
    const NodeId body = tree.body_of(id);
    if (on_one_line(tree, node.at, tree[body].at)) {
      for (NodeId part = node.first; part != body; part = tree[part].next)
        walk_up(tree, part, visit);
      visit(id);
    }
    return true;
  });
}

}  // namespace wowlua::minify
