#pragma once

#include <cstdint>
#include <string_view>

// What the functions of Lua, the game and our runtime do with their arguments.
namespace wowlua {

enum class KnownCall : uint8_t {
  Unknown,
  Table,      // has known fields, but an addon may have a global of that name too
  Inert,      // Lua's own, and calls nothing
  Deferred,   // keeps its callbacks for later
  Protected,  // calls its first argument with the others
  CallsBack,  // calls the functions among its later arguments
  Type,
  Select,
  Assert,
  GetEnvironment,
  SetEnvironment,
  SetMetatable,
  Mixin,
  CreateFromMixins,
  CreateFrame,
  // Members of `__wowlua`.
  Module,
  Require,
  Define,
  Class,
  Decorate,
  Wrap,     // gives a function that stands for its first argument
  Cast,     // gives its last argument
  Measure,  // calls its third argument with the rest
  Runtime,  // any other
};

// `path` is a global, or a field of a known one: `C_Timer.After`.
KnownCall known_global(std::string_view path);
// `nested`: of a table in `__wowlua`, as in `prof.wrap`.
KnownCall known_runtime_member(std::string_view name, bool nested);
// Whether a method of this name keeps its callbacks for later, on whatever object.
bool is_deferred_method(std::string_view name);

}  // namespace wowlua
