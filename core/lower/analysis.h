#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "lower/module.h"
#include "lower/types.h"
#include "syntax/dialect.h"

// What the steps of lowering share. The analyzer resolves names, folds constants and finds most
// faults; the passes of passes.h add to its result; the emitter then copies the source, and
// rewrites only the nodes that were marked.
namespace wowlua::lower {

using namespace syntax;

using dialect::Declaration;
using dialect::Form;

// What the build knows an expression to be. Most are Unknown: ordinary values that only the game
// computes. The others are what lets `Color.Red` fold, or `log.trace(…)` vanish.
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
    Redirected,  // a callee that is replaced by `path`, with `value` as its first arguments
    EmptyTable,  // a call that this build replaces by `{}`
  };

  Is is = Is::Unknown;
  Value value;
  ValuePath path;
  const Export* item = nullptr;
};

// A position in Analysis::meanings, where 0 is Unknown.
using MeaningId = uint32_t;
constexpr MeaningId kUndecided = 1;

// What the analysis tells the emitter about a node.
enum Trait : uint32_t {
  kRewritten = 1 << 0,        // its text cannot just be copied
  kPreceded = 1 << 1,         // like `a ?? b`, it needs statements ahead of the one that holds it
  kEnclosed = 1 << 2,         // those statements go in a function that is called in place
  kBuildTime = 1 << 3,        // mentions a `const` or a setting
  kInert = 1 << 4,            // evaluating it has no effect
  kChained = 1 << 5,          // a suffix that is optional, or follows one that is
  kForwards = 1 << 6,         // an operator whose result is always its right operand
  kSuper = 1 << 7,            // the word `super` in a class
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

// What is known of one node. If a node is kRewritten then so is all that holds it, because the
// emitter copies any other node whole, without a look inside.
struct Fact {
  uint32_t traits = 0;
  uint8_t weight = 0;  // at most how many temporaries it needs
  MeaningId meaning = 0;
  uint32_t temporary = 0;  // the one that holds its value, once the emitter has saved it

  bool has(uint32_t trait) const { return (traits & trait) != 0; }
  void set(uint32_t trait) { traits |= trait; }
  void clear(uint32_t trait) { traits &= ~trait; }
  bool needs_statements() const { return (traits & (kPreceded | kEnclosed)) == kPreceded; }
};

// In Binding::import: `wowlua:meta`, which is no module and has no entry in ModuleScan::imports.
constexpr uint32_t kMetaImport = UINT32_MAX;

// What a Symbol stands for. A Hoisted one is in scope from the top of the file, ahead of its
// declaration; a Deleted one stands for a declaration that `@if` has removed.
struct Binding {
  enum class Role : uint8_t { Local, Const, Import, Hoisted, Deleted };

  Role role = Role::Local;
  bool exported = false;
  bool was_deleted = false;         // a Hoisted one, in at least one of its declarations
  bool unready = false;             // a parameter whose default has not been applied
  bool hidden = false;              // while in an `until`, if a `continue` may skip its declaration
  bool lazy = false;                // an import that is read from the export table at each use
  bool assigned_elsewhere = false;  // by another function than its own, so a call may change it
  NodeId initial = 0;               // the value that a `local` or `const` gives it
  // One past where a Hoisted function is first declared; 0 once a class or an enum is.
  uint32_t defined_at = UINT32_MAX;
  MeaningId meaning = 0;
  uint32_t import = 0;        // in ModuleScan::imports
  NameId original = kNoName;  // the export that it imports
  SymbolId twin = 0;          // during a scan: the module that it hides, unless `@if` deletes it
  SymbolId below = 0;         // the newest local that was in scope before it
  uint32_t depth = 0;         // how many were
};

// An import, by where it comes from: what `timer.after` is, however it is spelled.
struct Provenance {
  std::string_view specifier;
  std::string_view name;
};

// The decorators that the compiler carries out itself. Any other is a function of the program.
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

// What this build does with a Declaration, once its `@if` and other decorators are known.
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
  std::vector<std::pair<const dialect::Decorator*, Core>> core;
  std::string global;            // the name that `@global` gives; empty for its own
  std::string widget;            // that of `@widget`
  std::vector<Applied> applied;  // the decorators that are not Core
  std::vector<Script> scripts;
  Export item;                 // what code that uses it may know of it, exported or not
  SymbolId symbol = 0;         // of a class or enum
  std::vector<Value> members;  // of an enum, in order
  bool inert = true;           // declaring the class has no effect
  Base base = Base::None;
  const ClassShape* inherited = nullptr;  // null unless the base is a known class
  bool uses_super = false;
  NodeId super_call = 0;        // the statement
  bool aliases_self = false;    // a `super` in it lies where another `self` hides its own
  bool hides_property = false;  // at its `super(…)`, a local hides a parameter that is a field
  uint32_t import = 0;          // of an import: its position in ModuleScan::imports
  std::string metadata;         // of a class or enum that is reflected, as Lua

  bool has(Core decorator) const {
    return std::ranges::any_of(core, [&](const auto& each) { return each.second == decorator; });
  }
};

// A run-time check of a parameter or a cast.
struct Check {
  NodeId node = 0;
  uint32_t position = 0;  // among the arguments
  std::string expected;
  std::vector<TypeOption> options;
};

// The instruments of one function: what a profile or a decorator adds to it.
struct Routine {
  std::string name;
  std::vector<Check> checks;
  bool timed = false;
  bool counts_memory = false;
  bool counts_errors = false;
  bool traced = false;
  bool shows_arguments = true;
};

// One parsed `.wowlua` file, and all that lowering has learned of it. What is learned goes in
// tables beside the tree, so that each node keeps its place in the source and the emitter can copy
// the text around it.
//
// Each file is analyzed twice. A scan has no context: it lists in `scan` the imports and settings
// that the file may read, and reports nothing. The build then lowers the file with only those, so
// they are all that its cache key holds. A scan must therefore ask for every setting that lowering
// could ask for, whatever the values turn out to be.
struct Analysis {
  // Parses the file. `given` is null for a scan.
  Analysis(std::string_view source, const ModuleContext* given);

  bool scanning() const { return context == nullptr; }
  Instruments instruments() const { return scanning() ? Instruments{} : context->instruments; }
  // Null for a setting that does not exist. A scan notes the path, and always gets null.
  const Value* setting(const ValuePath& path);

  const Meaning& meaning(NodeId id) const { return meanings[facts[id].meaning]; }
  Meaning::Is is(NodeId id) const {
    return facts[id].meaning == 0 ? Meaning::Is::Unknown : meaning(id).is;
  }
  // Null unless the node has been folded. A literal is folded only once constant() has asked.
  const Value* folded(NodeId id) const {
    return is(id) == Meaning::Is::Constant ? &meaning(id).value : nullptr;
  }
  // The value of a literal or of a folded node.
  std::optional<Value> value_of(NodeId id) const;
  // As folded(), but it first folds a literal.
  const Value* constant(NodeId id);
  // Null unless the node is a constant string.
  const std::string* text_of(NodeId id);
  // The value of `key` in a table constructor; 0 if it has none, or `table` is no constructor.
  NodeId field_of(NodeId table, std::string_view key);
  std::optional<Provenance> provenance(NodeId id) const;

  MeaningId add(Meaning meaning);
  void make_constant(NodeId id, Value value);
  // For a pass: marks the node, and all that holds it, as kRewritten.
  void mark_rewritten(NodeId id);

  auto& plan(this auto& self, const Declaration& declared) {
    return self.plans[static_cast<size_t>(&declared - self.syntax.declarations.data())];
  }
  // 0 unless it is a function or a member that is one.
  NodeId function_of(const Declaration& declared) const;
  // 0 if the decorator is not called, or has no arguments.
  NodeId first_argument(const dialect::Decorator& decorator) const {
    return decorator.expression != decorator.path ? tree.second(decorator.expression) : 0;
  }

  std::string_view name_of(NodeId id) const { return tree.names[tree.name_of(tree[id])]; }
  std::string_view text_at(dialect::Span span) const {
    return tree.source.substr(span.at, span.end - span.at);
  }
  // The text of the node's type; empty if it has none.
  std::string_view annotation(NodeId id);
  // As written, but on one line.
  std::string source_text(NodeId id) const;
  // The name of a function in messages: `path`, which it is assigned to, or else `Class:member`.
  std::string routine_name(NodeId path, const Declaration* member, const Declaration* owner) const;

  uint32_t end_of(NodeId id) const;
  // `src/hud.wowlua:31`.
  std::string location(NodeId id) const;
  Place place(NodeId id) const;
  Place place(dialect::Span span) const { return tree.place(span.at, span.end - span.at); }
  Place place(const Declaration& declared) const;
  // Adds an error, or a warning if the code is one. `where` is a Place, or anything that has one.
  void report(Code code, std::string message, Place where, std::string help = {});
  void report(Code code, std::string message, const auto& where, std::string help = {}) {
    report(code, std::move(message), place(where), std::move(help));
  }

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
  bool analyzed = false;     // false after a syntax error, and for plain Lua that can ship as it is
  bool debug = false;        // this is a debug build, and something in the file depends on that
  bool near_limits = false;  // the output may pass Lua's limit of locals or upvalues
  bool gathers_imports = false;  // one table holds the export tables of all lazy imports
  ModuleScan scan;
  Lowered lowered;  // all but `text`, and the slices that the emitter adds

 private:
  // Both are by node, and are filled in when first needed.
  std::vector<dialect::Span> annotations_;
  std::vector<NodeId> parents_;
};

}  // namespace wowlua::lower
