#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wowlua {

// A Lua value that is known at build time: a constant, a setting, or a table of them.
struct Value {
  enum class Type : uint8_t { Nil, Boolean, Number, String, Table };

  Type type = Type::Nil;
  double number = 0;  // for a Boolean, 1 or 0
  std::string text;
  std::vector<std::string> keys;  // a Table's, sorted; empty if it is a list
  std::vector<Value> items;       // one for each key, or the list

  static Value boolean(bool value) { return {Type::Boolean, value ? 1.0 : 0.0}; }
  static Value of(double value) { return {Type::Number, value}; }
  static Value of(std::string value) { return {Type::String, 0, std::move(value)}; }
  static Value list(std::vector<Value> items) { return {Type::Table, 0, {}, {}, std::move(items)}; }

  // Null if there is no such field.
  const Value* find(std::string_view key) const;
  // Makes this a Table, and the field if it is absent.
  Value& operator[](std::string_view key);

  bool operator==(const Value&) const = default;
};

// The way down to one value: {"config", "limits", "gold"}.
using ValuePath = std::vector<std::string>;

// `tree` with only what lies on or below `paths`. A path stops early at a list or a scalar.
Value select(const Value& tree, const std::vector<ValuePath>& paths);

}  // namespace wowlua
