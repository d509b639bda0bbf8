#pragma once

#include <cstdint>
#include <string_view>

// What the functions of Lua, the game, the usual libraries and our runtime do with their arguments.
// Their code is not among the addon's files, or need not be, so it cannot be read instead.
namespace wowlua::order {

enum class KnownCall : uint8_t {
  Unknown,
  Table,      // has known fields, but an addon may have a global of that name too
  Inert,      // Lua's own, and calls nothing
  Deferred,   // keeps its callbacks for later
  Protected,  // calls its first argument with the others, and gives a status before the results
  Handled,    // the same, with an error handler in between
  Secure,     // calls its first argument, or the global of that name, with the others
  CallsBack,  // calls the functions among its later arguments
  Prints,     // turns its arguments into text
  Iterates,   // gives each key and value of its first argument
  Takes,      // gives values of its first argument
  Inserts,
  Hook,
  Type,
  Select,
  Assert,
  RawGet,
  RawSet,
  GetGlobal,
  SetGlobal,
  RunText,
  GetEnvironment,
  SetEnvironment,
  SetMetatable,
  Mixin,
  CreateFromMixins,
  CreateAndInit,
  CreateFrame,
  Wrap,  // gives something that stands for its first argument
  // Members of `__wowlua`.
  Module,
  Require,
  Define,
  Class,
  Super,
  Accessors,
  CreateWidget,
  Decorate,
  Register,
  Cast,     // gives its last argument
  Measure,  // calls its third argument with the rest
  Runtime,  // any other
};

// `path` is a global, or a field of a known one: `C_Timer.After`.
KnownCall known_global(std::string_view path);
// `nested`: of a table in `__wowlua`, as in `prof.wrap`.
KnownCall known_runtime_member(std::string_view name, bool nested);

// What a function of some name does, on whatever object. The addon may have one of that name too,
// so the call is followed as usual besides.
struct KnownMethod {
  enum class Role : uint8_t {
    None,
    Defers,        // the game calls its callbacks, and never while loading
    Keeps,         // stores its callbacks, which code of the addon may call
    Hooks,         // the same, and needs the function that its first arguments name
    SetsScript,    // of a frame
    FiresScript,   // word: the script
    NamesRegion,   // its first argument becomes a global
    Creates,       // word: the registry that gets a table under the name that is passed
    Fetches,       // the same, to get it back
    CreatesChild,  // as those two, but each object has a registry of its own
    FetchesChild,
  };

  Role role = Role::None;
  std::string_view word;
};

KnownMethod known_method(std::string_view name);
// The key under which a frame keeps this script, if a call can fire it; otherwise empty.
std::string_view script_word(std::string_view script);

constexpr std::string_view kLibrariesWord = "<library>";

}  // namespace wowlua::order
