#include "optimize/folding.h"

#include <cmath>

#include "syntax/literals.h"
#include "syntax/operators.h"

namespace wowlua::optimize {

bool NumberFolder::is_number(NodeId id) const {
  const Kind kind = tree_[id].kind;
  return kind == Kind::Number || (is_operation(kind) && values_.contains(id));
}

// Empty for a numeral that we do not trust ourselves to read.
std::optional<double> NumberFolder::value_of(NodeId id) const {
  return tree_[id].kind == Kind::Number ? number_value(tree_.text(tree_[id])) : values_.at(id);
}

std::optional<double> NumberFolder::evaluate(const Node& node) const {
  const bool binary = node.kind == Kind::Binary;
  const NodeId last = binary ? tree_[node.first].next : node.first;
  // To Lua, `true and 0` is the number 0.
  const bool passes_on = node.kind == Kind::Paren || node.op <= Op::And;
  const bool computes = node.op == Op::Negate || (node.op >= Op::Add && node.op <= Op::Power);
  if (!(passes_on || computes) || !is_number(last)) return std::nullopt;
  if (passes_on) return value_of(last).value_or(-0.0);
  if (!is_number(node.first)) return std::nullopt;
  const std::optional<double> left = value_of(node.first);
  const std::optional<double> right = value_of(last);
  if (!left || !right) return -0.0;
  return arithmetic(node.op, *left, *right);
}

std::optional<double> NumberFolder::fold(NodeId id) {
  const Node& node = tree_[id];
  if (!is_operation(node.kind)) return std::nullopt;
  const std::optional<double> value = evaluate(node);
  if (value) values_[id] = *value;
  return value;
}

bool may_have_negative_zero(const Tree& tree) {
  NumberFolder folder(tree);
  for (NodeId id = 1; id < tree.size(); ++id) {
    if (!is_operation(tree[id].kind)) continue;
    const std::optional<double> value = folder.fold(id);
    if (value && *value == 0 && std::signbit(*value)) return true;
  }
  return false;
}

}  // namespace wowlua::optimize
