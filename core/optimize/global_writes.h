#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// The ways in which Lua can change a global without naming it.
namespace wowlua::optimize::global_writes {

// One of the game's own tables or functions through which a file could change a stable global, or
// see its own stack. Any other value is Other.
enum class Builtin : uint8_t {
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
  Builtin value;
};

constexpr auto kSpecial = std::to_array<Special>({
    {"string", Builtin::String},
    {"table", Builtin::Table},
    {"math", Builtin::Math},
    {"coroutine", Builtin::Coroutine},
    {"_G", Builtin::Globals},
    {"getfenv", Builtin::GetEnvironment},
    {"setfenv", Builtin::SetEnvironment},
    {"loadstring", Builtin::LoadCode},
    {"RunScript", Builtin::LoadCode},
    {"getmetatable", Builtin::GetMetatable},
    {"rawget", Builtin::RawGet},
    {"rawset", Builtin::RawSet},
    {"getglobal", Builtin::GetGlobal},
    {"setglobal", Builtin::SetGlobal},
    {"hooksecurefunc", Builtin::Hook},
    {"CreateFrame", Builtin::NamesFrame},
    {"type", Builtin::Inspects},
    {"pairs", Builtin::Iterates},
    {"next", Builtin::Iterates},
    {"debugstack", Builtin::Stack},
    {"debuglocals", Builtin::Stack},
});

inline bool is_library(Builtin value) {
  return value >= Builtin::String && value <= Builtin::AnyLibrary;
}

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
Builtin read(Builtin table, const Key& key);

// The stable globals that one file may change.
class Writes {
 public:
  void write_name(std::string_view name);
  // Notes that `table[key]` may be assigned.
  void write(Builtin table, const Key& key);
  // For a value that goes out of sight.
  void escape(Builtin value);
  // As GlobalUse::writes.
  std::vector<std::string> sorted() const;

 private:
  std::set<std::string> writes_;
};

}  // namespace wowlua::optimize::global_writes
