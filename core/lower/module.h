#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lower/claim.h"
#include "lower/prologue.h"
#include "support/diagnostic.h"
#include "support/value.h"

// What one `.wowlua` file needs from the rest of the build, and what it gives. Nothing that another
// file reads holds a line number, so that an edit to a function's body stops here.
namespace wowlua::lower {

// What a class that extends another must know of it.
struct ClassShape {
  enum Member : uint8_t { kField = 1, kMethod = 2, kGetter = 4, kSetter = 8, kUnimplemented = 16 };
  static constexpr uint8_t kAccessor = kGetter | kSetter;

  // The Member bits of that name, or 0.
  uint8_t kinds(std::string_view name, bool is_static = false) const {
    const auto found = members.find(std::string(is_static ? "static " : "").append(name));
    return found != members.end() ? found->second : uint8_t{0};
  }

  bool is_abstract = false;
  bool is_global = false;                  // it or an ancestor is `@global`
  bool complete = true;                    // all its ancestors are known
  std::string widget;                      // the native type that it ends in, if any
  std::map<std::string, uint8_t> members;  // inherited ones too; a static's name follows `static `
};

// What the importers of a name need to know of it as they are lowered.
struct Export {
  enum class Kind : uint8_t { Type, Variable, Function, Constant, Enum, Class };

  Kind kind = Kind::Variable;
  Value value;  // of a Constant; an Enum's table
  ClassShape shape;
  std::optional<std::string> deprecated;  // why; may be empty
  bool debug_only = false;
  bool stripped = false;   // it is `@debugOnly`, and this is no debug build
  bool is_flavor = false;  // it holds `flavor`
};

using Exports = std::map<std::string, Export>;

struct Import {
  enum class Kind : uint8_t { Values, Types, Order };  // the last is `import _`

  std::string specifier;
  Kind kind = Kind::Values;
  // The exports that the file names: for `import * as M`, each `M.name` that it has.
  std::vector<std::string> names;
  Place place;  // of the specifier
};

// What can be said of a file from its text alone.
struct ModuleScan {
  Diagnostics errors;           // of syntax; then the rest may be incomplete
  bool is_module = false;       // has an `import` or an `export`
  std::vector<Import> imports;  // those under an `@if` too; none for `wowlua:meta`
  // All that lowering it will look up in ModuleContext::settings.
  std::vector<ValuePath> settings;
  // With what depends on a setting or an import left unfolded, as for a member of an import cycle.
  Exports exports;
  bool exports_are_final = true;                    // nothing had to be left
  std::map<std::string, Exports> declared_modules;  // by the specifier of each `declare module`
  // Of each `@deferred` parameter: the path of its function or the name of its method, and its
  // position among the arguments, from 1.
  std::vector<std::pair<std::string, uint32_t>> deferred;
  // The native type of each `declare class` that is a widget.
  std::map<std::string, std::string> declared_widgets;
  // The base of each other one, which another file may declare to be.
  std::map<std::string, std::string> declared_bases;
  // All that lowering it will look up in ModuleContext::widgets.
  std::vector<std::string> global_bases;
};

// Where one import leads.
struct ImportedModule {
  enum class Kind : uint8_t {
    Missing,   // only a fault if the import survives its `@if`; the caller reports it
    Module,    // has an export table at run time
    Script,    // Lua or XML that can only be ordered
    Declared,  // a `.d.wowlua` file with no code beside it
  };

  Kind kind = Kind::Missing;
  std::string id;
  Exports exports;    // those of Import::names that it has
  bool lazy = false;  // it loads after the importer
};

// Which functions a debug feature applies to.
enum class Coverage : uint8_t { None, Decorated, Exports, All };

// What a profile asks of a file, whether or not the file mentions it.
struct Instruments {
  Coverage profile = Coverage::None;
  Coverage checks = Coverage::Decorated;
  Coverage reflection = Coverage::Decorated;
  bool profile_errors = false;
  bool profile_garbage = false;
  bool trace = false;
  bool rename_private = false;
};

// What a file says of the methods that `rename-private` might rename.
struct MethodUse {
  // Names that it only gives to private methods, or uses on `self` and `super` for a known method.
  std::set<std::string> resolved;
  std::set<std::string> pinned;  // the members of classes that other code may reach
  bool pins_all = false;         // it computes a key, or stores in a global what another file made
};

// All that lowering one file may read besides its text. It is part of the cache key, so the build
// puts in only what the file's scan asked for, and a change to anything else leaves the file alone.
struct ModuleContext {
  std::string id;    // `bank/ledger`, `wowlua:timer`
  std::string path;  // within its package: `src/bank/ledger.wowlua`
  enum class Origin : uint8_t { Project, Library, Standard, Runtime } origin = Origin::Project;
  // Those of ModuleScan::settings that exist. The tree has the exports of `wowlua:meta` (`addon`,
  // `build`, `flavor`, `config`, `features`); `profile`, with the profile's keys as the manifest
  // spells them; and `assets`, from each asset's path to its path in the game, or to false if this
  // build leaves it out. Where one build serves all flavors, `flavor` and `addon.interface` are
  // absent.
  Value settings;
  std::vector<ImportedModule> imports;  // one for each of ModuleScan::imports
  // Those of ModuleScan::global_bases that are declared.
  std::map<std::string, std::string> widgets;
  std::map<std::string, std::string> renames;  // of private methods
  Instruments instruments;
};

// The Lua for one file, and what the rest of the build needs to know of it.
struct Lowered {
  Diagnostics diagnostics;
  std::string text;  // Lua 5.1, each statement on its source line; empty after an error
  Exports exports;
  std::vector<uint32_t> kept_imports;  // positions in ModuleScan::imports
  bool side_effect_free = false;       // its top level only declares
  std::vector<std::string> slices;     // of the runtime, that it needs; sorted
  std::vector<ValuePath> meta_reads;   // what it reads from `__wl.meta` at run time
  std::vector<Claim> claims;
  std::vector<LocaleUse> locale_keys;
  MethodUse methods;  // only for `rename-private`
  Prologue prologue;
};

}  // namespace wowlua::lower
