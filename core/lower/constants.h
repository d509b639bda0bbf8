#pragma once

#include <optional>
#include <string>

#include "support/value.h"
#include "syntax/tree.h"

namespace wowlua::lower {

using namespace syntax;

// Every use of a constant is a copy of it, so longer text stays in a variable.
constexpr size_t kLongestConstant = 2048;

inline bool is_truthy(const Value& value) {
  return value.type == Value::Type::Boolean ? value.number != 0 : value.type != Value::Type::Nil;
}

// Whether the left operand of `and`, `or` or `??` is its result.
bool decides(Op op, const Value& left);

// Empty unless every client would compute the same. A unary operator ignores `right`.
std::optional<Value> fold(Op op, const Value& left, const Value& right);

std::optional<Value> literal_value(const Tree& tree, const Node& literal);

// As `tostring` gives it.
std::string display(const Value& value);
// As an expression on one line.
std::string lua_text(const Value& value);
// `.name`, or `["any text"]`.
std::string field_text(std::string_view key);

}  // namespace wowlua::lower
