#pragma once

#include <string>
#include <string_view>
#include <vector>

// What the text of an annotation says by itself.
namespace wowlua::lower {

// One way for a value to have a type.
struct TypeOption {
  struct Field {
    std::string name;
    std::vector<TypeOption> options;
  };

  std::string primitive;      // as `type` gives it; empty for a literal
  std::string literal;        // as Lua
  std::vector<Field> fields;  // that a record must have
};

// Empty if the text lets any value pass.
std::vector<TypeOption> type_options(std::string_view annotation);

// On one line, without comments, and spaced in one way.
std::string type_text(std::string_view annotation);

}  // namespace wowlua::lower
