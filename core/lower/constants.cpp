#include "lower/constants.h"

#include <cmath>
#include <format>

#include "syntax/literals.h"
#include "syntax/operators.h"

namespace wowlua::lower {
namespace {

using Type = Value::Type;

// As the game's `bit`, which truncates its operands and gives an unsigned result.
std::optional<double> bitwise(Op op, double left, double right) {
  constexpr double kLargest = 0x1p51;
  if (std::abs(left) > kLargest || std::abs(right) > kLargest) return std::nullopt;
  const auto a = static_cast<uint32_t>(static_cast<int64_t>(left));
  const auto b = static_cast<uint32_t>(static_cast<int64_t>(right));
  const uint32_t result = op == Op::BitAnd      ? a & b
                          : op == Op::BitOr     ? a | b
                          : op == Op::BitXor    ? a ^ b
                          : op == Op::ShiftLeft ? a << (b % 32)
                          : op == Op::BitNot    ? ~a
                                                : a >> (b % 32);
  return result;
}

std::optional<Value> compute(Op op, double left, double right) {
  switch (op) {
    case Op::Less: return Value::boolean(left < right);
    case Op::Greater: return Value::boolean(left > right);
    case Op::LessEqual: return Value::boolean(left <= right);
    case Op::GreaterEqual: return Value::boolean(left >= right);
    default: break;
  }
  const std::optional<double> result =
      is_bitwise(op) ? bitwise(op, left, right) : arithmetic(op, left, right);
  if (!result || !std::isfinite(*result) || (*result == 0 && std::signbit(*result))) {
    return std::nullopt;
  }
  return Value::of(*result);
}

bool concatenates(const Value& value) {
  return value.type == Type::Number || value.type == Type::String;
}

}  // namespace

bool decides(Op op, const Value& left) {
  return op == Op::Coalesce ? left.type != Type::Nil : is_truthy(left) == (op == Op::Or);
}

std::optional<Value> fold(Op op, const Value& left, const Value& right) {
  if (short_circuits(op)) return decides(op, left) ? left : right;
  switch (op) {
    case Op::Not: return Value::boolean(!is_truthy(left));
    case Op::Equal:
    case Op::NotEqual: return Value::boolean((left == right) == (op == Op::Equal));
    case Op::Length: return std::nullopt;
    case Op::Concat:
      if (!concatenates(left) || !concatenates(right) ||
          left.text.size() + right.text.size() > kLongestConstant) {
        return std::nullopt;
      }
      return Value::of(display(left) + display(right));
    default:
      if (left.type != Type::Number || right.type != Type::Number) return std::nullopt;
      return compute(op, left.number, right.number);
  }
}

std::optional<Value> literal_value(const Tree& tree, const Node& literal) {
  if (literal.kind == Kind::Nil) return Value{};
  if (literal.kind == Kind::Number) {
    const std::optional<double> number = number_value(tree.text(literal));
    return number ? std::optional(Value::of(*number)) : std::nullopt;
  }
  if (literal.kind != Kind::String) return Value::boolean(literal.kind == Kind::True);
  std::string buffer;
  return Value::of(std::string(string_value(tree.text(literal), buffer)));
}

std::string display(const Value& value) {
  if (value.type == Type::Number) return std::format("{:.14g}", value.number);
  return value.type == Type::String ? value.text : lua_text(value);
}

std::string lua_text(const Value& value) {
  switch (value.type) {
    case Type::Nil: return "nil";
    case Type::Boolean: return value.number != 0 ? "true" : "false";
    case Type::Number: return std::format("{}", value.number);
    case Type::String: return quote_string(value.text);
    case Type::Table: break;
  }
  std::string text = "{";
  for (size_t i = 0; i < value.items.size(); ++i) {
    text += i == 0 ? " " : ", ";
    if (!value.keys.empty()) {
      text += (is_identifier(value.keys[i]) ? value.keys[i] : field_text(value.keys[i])) + " = ";
    }
    text += lua_text(value.items[i]);
  }
  return text + (value.items.empty() ? "}" : " }");
}

std::string field_text(std::string_view key) {
  return is_identifier(key) ? "." + std::string(key) : "[" + quote_string(key) + "]";
}

}  // namespace wowlua::lower
