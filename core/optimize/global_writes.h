#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// The ways in which Lua can change a global without naming it.
namespace wowlua::global_writes {

// A value through which a file could change a stable global, or see its own stack.
enum class Value : uint8_t {
  Other,
  String,  // the libraries whose fields are hoisted, in the order of kLibraries
  Table,
  Math,
  Coroutine,
  AnyLibrary,
  Globals,
  GetEnvironment,
  SetEnvironment,
  LoadCode,
  GetMetatable,
  RawGet,
  RawSet,
  GetGlobal,
  SetGlobal,
  Hook,
  NamesFrame,
  Inspects,  // keeps nothing of its argument
  Iterates,
  Stack,
};

struct Special {
  std::string_view name;
  Value value;
};

constexpr auto kSpecial = std::to_array<Special>({
    {"string", Value::String},
    {"table", Value::Table},
    {"math", Value::Math},
    {"coroutine", Value::Coroutine},
    {"_G", Value::Globals},
    {"getfenv", Value::GetEnvironment},
    {"setfenv", Value::SetEnvironment},
    {"loadstring", Value::LoadCode},
    {"RunScript", Value::LoadCode},
    {"getmetatable", Value::GetMetatable},
    {"rawget", Value::RawGet},
    {"rawset", Value::RawSet},
    {"getglobal", Value::GetGlobal},
    {"setglobal", Value::SetGlobal},
    {"hooksecurefunc", Value::Hook},
    {"CreateFrame", Value::NamesFrame},
    {"type", Value::Inspects},
    {"pairs", Value::Iterates},
    {"next", Value::Iterates},
    {"debugstack", Value::Stack},
    {"debuglocals", Value::Stack},
});

inline bool is_library(Value value) { return value >= Value::String && value <= Value::AnyLibrary; }

// What is known of a computed key: all of it, or how it starts and ends.
struct Key {
  bool exact = false;
  std::string prefix;
  std::string suffix;

  bool may_be(std::string_view name) const {
    return exact ? name == prefix : name.starts_with(prefix) && name.ends_with(suffix);
  }
};

// What `table[key]` may be.
Value read(Value table, const Key& key);

// The stable globals that one file may change.
class Writes {
 public:
  void write_name(std::string_view name);
  // Notes that `table[key]` may be assigned.
  void write(Value table, const Key& key);
  // For a value that goes out of sight.
  void escape(Value value);
  // As GlobalUse::writes.
  std::vector<std::string> sorted() const;

 private:
  std::set<std::string> writes_;
};

}  // namespace wowlua::global_writes
