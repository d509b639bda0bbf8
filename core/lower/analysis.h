#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "lower/module.h"
#include "lower/types.h"
#include "syntax/dialect.h"

// Lowering has two steps. The analysis resolves names, folds constants and finds every fault. The
// emitter then copies the source, and rewrites only the nodes that were marked.
namespace wowlua::lowering {

using dialect::Declaration;
using dialect::Form;

// What an expression is known to be.
struct Meaning {
  enum class Is : uint8_t {
    Unknown,
    Undecided,  // during a scan: may be a constant, once settings and imports are known
    Constant,
    Setting,     // a table of `wowlua:meta`, or a value that only the runtime has
    Asset,       // the function of that name
    Module,      // after `import * as`
    Item,        // a declaration, here or in another module
    Library,     // an export of the standard library that the compiler knows: {"log", "info"}
    Redirected,  // a callee that gives way to `path` of the runtime, with `value` as first
                 // arguments
    EmptyTable,
  };

  Is is = Is::Unknown;
  Value value;
  ValuePath path;
  const Export* item = nullptr;
};

using MeaningId = uint32_t;
constexpr MeaningId kUndecided = 1;

enum Trait : uint32_t {
  kRewritten = 1 << 0,  // its text cannot just be copied
  kPreceded = 1 << 1,   // needs statements ahead of the one that holds it
  kEnclosed = 1 << 2,   // those go in a function, called in place: temporaries would be too many
  kBuildTime = 1 << 3,  // mentions a `const` or a setting
  kInert = 1 << 4,      // evaluating it has no effect
  kChained = 1 << 5,    // a link that is optional, or follows one that is
  kForwards = 1 << 6,   // an operator whose result is always its right operand
  kSuper = 1 << 7,
  kDropped = 1 << 8,          // a statement or Clause that this build does not have
  kCertain = 1 << 9,          // a Clause whose condition is true in this build
  kContinues = 1 << 10,       // a loop's Block that has a `continue`
  kBreaks = 1 << 11,          // or a `break`
  kStringified = 1 << 12,     // a hole whose temporary holds its text
  kChecked = 1 << 13,         // has an entry in Analysis::casts
  kFlavor = 1 << 14,          // its value is the id of a flavor
  kComparesFlavor = 1 << 15,  // an `==` or `~=` whose other side may be an alias at run time
  kThroughSelf = 1 << 16,     // a `super` whose member may need the instance
  kCopied = 1 << 17,          // a local that is read before the operand to its right can assign it
};

struct Fact {
  uint32_t traits = 0;
  // At most how many temporaries it needs. Once the emitter has saved it, `temporary` says in
  // which.
  uint8_t weight = 0;
  MeaningId meaning = 0;
  uint32_t temporary = 0;

  bool has(uint32_t trait) const { return (traits & trait) != 0; }
  void set(uint32_t trait) { traits |= trait; }
  void clear(uint32_t trait) { traits &= ~trait; }
  bool needs_statements() const { return (traits & (kPreceded | kEnclosed)) == kPreceded; }
};

// What a Symbol stands for.
struct Binding {
  enum class Role : uint8_t { Local, Const, Import, Hoisted, Deleted };

  Role role = Role::Local;
  bool exported = false;
  bool was_deleted = false;         // a Hoisted one, in at least one of its declarations
  bool unready = false;             // a parameter whose default has not been applied
  bool hidden = false;              // from `until`, by a `continue`
  bool lazy = false;                // an import that is read from the export table at each use
  bool assigned_elsewhere = false;  // by another function than its own, so a call may change it
  NodeId initial = 0;               // the value that a `local` or `const` gives it
  // One past where a Hoisted function is first declared; 0 once a class or an enum is.
  uint32_t defined_at = UINT32_MAX;
  MeaningId meaning = 0;
  uint32_t import = 0;        // in ModuleScan::imports
  NameId original = kNoName;  // the export that it imports
  SymbolId twin = 0;          // during a scan: what it hides, unless its `@if` deletes it
  SymbolId below = 0;         // the newest local that was in scope before it
  uint32_t depth = 0;         // how many were
  FunctionId captor = 0;      // the last function to capture it
};

// An import, by where it comes from: what `timer.after` is, however it is spelled.
struct Provenance {
  std::string_view specifier;
  std::string_view name;
};

enum class Core : uint8_t {
  If,
  Global,
  Deprecated,
  DebugOnly,
  Script,
  Inline,
  Profile,
  NoProfile,
  Trace,
  Reflect,
  Checked,
  Unchecked,
  NoCheck,
  Widget,
  OnDemand,
  Deferred,
  Intrinsic,
};

// What becomes of a Declaration.
struct Treatment {
  struct Applied {
    const dialect::Decorator* decorator;
    bool registers;  // else it may replace the value
  };
  struct Script {
    std::string name;
    bool hook;
  };
  enum class Base : uint8_t { None, Class, Native };

  bool deleted = false;
  bool undecided = false;  // during a scan: its `@if` may delete it
  uint32_t core = 0;       // a bit for each Core decorator that it has
  std::string global;      // the name that `@global` gives; empty for its own
  std::string widget;      // that of `@widget`
  std::vector<Applied> applied;
  std::vector<Script> scripts;
  Export item;
  SymbolId symbol = 0;         // of a class or enum
  std::vector<Value> members;  // of an enum, in order
  bool inert = true;           // declaring the class has no effect
  Base base = Base::None;
  const ClassShape* inherited = nullptr;
  bool uses_super = false;
  NodeId super_call = 0;        // the statement
  bool aliases_self = false;    // a `super` in it lies where another `self` hides its own
  bool hides_property = false;  // at its `super(…)`, a local hides a parameter that is a field
  uint32_t import = 0;
  std::string metadata;  // of a class or enum that is reflected, as Lua

  bool has(Core decorator) const { return (core >> static_cast<int>(decorator) & 1) != 0; }
};

// A run-time check of a parameter or a cast.
struct Check {
  NodeId node = 0;
  uint32_t position = 0;  // among the arguments
  std::string expected;
  std::vector<TypeOption> options;
};

// What is added to a function.
struct Routine {
  std::string name;
  std::vector<Check> checks;
  bool timed = false;
  bool counts_memory = false;
  bool counts_errors = false;
  bool traced = false;
  bool shows_arguments = true;
};

struct Analysis {
  // Without a context it only fills in `scan`, and its diagnostics mean nothing.
  Analysis(std::string_view source, const ModuleContext* given);

  const Meaning& meaning(NodeId id) const { return meanings[facts[id].meaning]; }
  // Null unless the node has been folded.
  const Value* folded(NodeId id) const {
    return facts[id].meaning != 0 && meaning(id).is == Meaning::Is::Constant ? &meaning(id).value
                                                                             : nullptr;
  }
  const Treatment& plan(const Declaration& declared) const {
    return plans[static_cast<size_t>(&declared - syntax.declarations.data())];
  }
  std::optional<Provenance> provenance(NodeId id) const;
  // 0 unless it is a function or a member that is one.
  NodeId function_of(const Declaration& declared) const;
  // `src/hud.wowlua:31`.
  std::string location(NodeId id) const;
  uint32_t start_of(NodeId id) const;
  uint32_t end_of(NodeId id) const;

  const ModuleContext* context;
  dialect::Syntax syntax;
  Tree tree;
  std::vector<Fact> facts;        // by node
  std::vector<Binding> bindings;  // by symbol
  std::vector<Treatment> plans;   // by declaration
  std::deque<Meaning> meanings;
  std::vector<bool> is_local;                    // by name: whether any local has it
  std::unordered_map<NodeId, Routine> routines;  // by Function
  std::unordered_map<NodeId, Check> casts;
  std::unordered_map<NodeId, std::string> function_metadata;  // by statement, as Lua
  bool analyzed = false;  // else it is Lua, to which nothing is added
  bool debug = false;
  bool near_limits = false;      // of locals or upvalues
  bool gathers_imports = false;  // one table holds the export tables of all lazy imports
  ModuleScan scan;
  Lowered lowered;  // all but `text`, and the slices that the emitter adds
};

// Returns the text, and adds the slices that it needs to `analysis.lowered`.
std::string emit(Analysis& analysis);

}  // namespace wowlua::lowering
