#pragma once

#include <array>
#include <cmath>
#include <string_view>

#include "syntax/tree.h"

namespace wowlua::syntax {

// An operator takes the operand to its left when `left` beats the `right` of the operator before.
struct Operator {
  std::string_view text;
  uint8_t left;
  uint8_t right;
};

constexpr uint8_t kUnaryPriority = 12;

// In the order of Op. For those that Lua lacks, the text is the function that does the work.
constexpr std::array<Operator, 26> kOperators = {{
    {"or", 1, 1},
    {"and", 2, 2},
    {"<", 3, 3},
    {">", 3, 3},
    {"<=", 3, 3},
    {">=", 3, 3},
    {"~=", 3, 3},
    {"==", 3, 3},
    {"..", 9, 8},
    {"+", 10, 10},
    {"-", 10, 10},
    {"*", 11, 11},
    {"/", 11, 11},
    {"%", 11, 11},
    {"^", 14, 13},
    {"not", kUnaryPriority, kUnaryPriority},
    {"-", kUnaryPriority, kUnaryPriority},
    {"#", kUnaryPriority, kUnaryPriority},
    {"", 1, 1},
    {"floor", 11, 11},
    {"bor", 4, 4},
    {"bxor", 5, 5},
    {"band", 6, 6},
    {"lshift", 7, 7},
    {"rshift", 7, 7},
    {"bnot", kUnaryPriority, kUnaryPriority},
}};

constexpr bool is_bitwise(Op op) { return op >= Op::BitOr; }
constexpr bool short_circuits(Op op) { return op <= Op::And || op == Op::Coalesce; }

// As Lua computes it. A negation reads only `left`.
inline double arithmetic(Op op, double left, double right) {
  switch (op) {
    case Op::Add: return left + right;
    case Op::Subtract: return left - right;
    case Op::Multiply: return left * right;
    case Op::Divide: return left / right;
    case Op::FloorDivide: return std::floor(left / right);
    case Op::Modulo: return left - std::floor(left / right) * right;
    case Op::Power: return std::pow(left, right);
    default: return -left;
  }
}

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

}  // namespace wowlua::syntax
