#pragma once

#include <optional>
#include <unordered_map>

#include "syntax/tree.h"

// Lua folds arithmetic on literals, and keeps 0 and -0 in one constant slot per function, where the
// first wins. So where there is a -0, adding or removing any 0 may change a result.
namespace wowlua::optimize {

using namespace syntax;

constexpr bool is_operation(Kind kind) { return kind >= Kind::Paren && kind <= Kind::Binary; }

// Predicts what Lua's own compiler folds. It changes no tree.
class NumberFolder {
 public:
  explicit NumberFolder(const Tree& tree) : tree_(tree) {}

  // The number that Lua may fold this operator or Paren to. Call it for the operands first.
  std::optional<double> fold(NodeId id);

 private:
  std::optional<double> evaluate(const Node& node) const;
  bool is_number(NodeId id) const;
  std::optional<double> value_of(NodeId id) const;

  const Tree& tree_;
  std::unordered_map<NodeId, double> values_;
};

// If so, no pass may add or remove a number.
bool may_have_negative_zero(const Tree& tree);

}  // namespace wowlua::optimize
