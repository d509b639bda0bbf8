#pragma once

#include <array>
#include <string_view>

#include "syntax/tree.h"

namespace wowlua {

// An operator takes the operand to its left when `left` beats the `right` of the operator before.
struct Operator {
  std::string_view text;
  uint8_t left;
  uint8_t right;
};

constexpr uint8_t kUnaryPriority = 8;

// In the order of Op.
constexpr std::array<Operator, 18> kOperators = {{
    {"or", 1, 1},
    {"and", 2, 2},
    {"<", 3, 3},
    {">", 3, 3},
    {"<=", 3, 3},
    {">=", 3, 3},
    {"~=", 3, 3},
    {"==", 3, 3},
    {"..", 5, 4},
    {"+", 6, 6},
    {"-", 6, 6},
    {"*", 7, 7},
    {"/", 7, 7},
    {"%", 7, 7},
    {"^", 10, 9},
    {"not", kUnaryPriority, kUnaryPriority},
    {"-", kUnaryPriority, kUnaryPriority},
    {"#", kUnaryPriority, kUnaryPriority},
}};

constexpr const Operator& operator_of(Op op) { return kOperators[static_cast<size_t>(op)]; }

// Whether `child` would read differently under `parent` without parentheses around it.
inline bool needs_parentheses(const Node& parent, const Node& child, bool first_child) {
  const bool has_operator = child.kind == Kind::Binary || child.kind == Kind::Unary;
  if (parent.kind == Kind::Binary && first_child) {
    return has_operator && operator_of(parent.op).left > operator_of(child.op).right;
  }
  if (parent.kind == Kind::Binary || parent.kind == Kind::Unary) {
    return child.kind == Kind::Binary && operator_of(child.op).left <= operator_of(parent.op).right;
  }
  return first_child && leans_left(parent.kind) &&
         (has_operator || is_literal(child.kind) || child.kind == Kind::Vararg ||
          child.kind == Kind::Function || child.kind == Kind::Table);
}

}  // namespace wowlua
