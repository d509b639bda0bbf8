#include "lower/passes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "flavors.h"
#include "lower/constants.h"
#include "lower/flavor_text.h"
#include "lower/types.h"
#include "support/suggest.h"
#include "support/text.h"
#include "syntax/operators.h"
#include "syntax/scope.h"
#include "syntax/walk.h"

namespace wowlua::lower {
namespace {

using dialect::Decorator;
using dialect::kAbstract;
using dialect::kExported;
using Is = Meaning::Is;
using Role = Binding::Role;

// Short of Lua's 200 and 60, since generated code adds some of its own.
constexpr size_t kManyLocals = 140;
constexpr uint32_t kManyUpvalues = 52;
// Of one statement.
constexpr uint32_t kMostTemporaries = 32;

constexpr std::array<std::string_view, 5> kLevels = {"trace", "debug", "info", "warn", "error"};
constexpr std::array<std::string_view, 6> kStatementsOnly = {"assert",  "dump",  "time",
                                                             "timeEnd", "watch", "resetStats"};
constexpr std::array<std::string_view, 7> kOtherDebugCalls = {
    "measure", "stats", "todo", "unreachable", "location", "nameof", "typeName"};
constexpr std::array<std::string_view, 8> kNeedMetadata = {
    "fields",     "methods",      "properties", "decorators",
    "interfaces", "functionInfo", "getClass",   "classes"};

// The position of a log level. `off` is none, and so ranks above them all.
ptrdiff_t rank(std::string_view level) {
  return std::ranges::find(kLevels, level) - kLevels.begin();
}

constexpr std::string_view kMeta = "wowlua:meta";

template <class... Forms>
constexpr uint32_t forms(Forms... each) {
  return (0U | ... | (1U << static_cast<int>(each)));
}

constexpr uint32_t kAnything = UINT32_MAX;
constexpr uint32_t kRoutines = forms(Form::Function, Form::Method);
constexpr uint32_t kCallables = kRoutines | forms(Form::Constructor);
constexpr uint32_t kAccessors = forms(Form::Getter, Form::Setter);
constexpr uint32_t kClass = forms(Form::Class);

struct CoreDecorator {
  std::string_view name;
  uint32_t targets;
  std::string_view meant_for;
};

// In the order of Core.
constexpr std::array<CoreDecorator, 17> kCore = {{
    {"if", kAnything, ""},
    {"global", kClass | forms(Form::Function, Form::Enum, Form::Local, Form::Const),
     "a function, class, enum, `local` or `const`"},
    {"deprecated", ~forms(Form::Import), "a declaration"},
    {"debugOnly", kRoutines, "a function or method"},
    {"script", forms(Form::Method), "an instance method of a widget class"},
    {"inline", kRoutines, "a function"},
    {"profile", kCallables | kClass | kAccessors, "a function, class or method"},
    {"noprofile", kCallables | kClass, "a function, class or method"},
    {"trace", kCallables | kClass, "a function, class or method"},
    {"reflect", kClass | forms(Form::Enum, Form::Function), "a class, enum or function"},
    {"checked", kCallables, "a function or method"},
    {"unchecked", kCallables, "a function or method"},
    {"nocheck", kCallables | kClass | kAccessors, "a function, class or method"},
    {"widget", forms(Form::AmbientClass), "a `declare class`"},
    {"onDemand", forms(Form::AmbientValue, Form::AmbientFunction),
     "a `declare global` or `declare function`"},
    {"deferred", 0, "a parameter of a declaration"},
    {"intrinsic", kAnything, ""},
}};

// The standard decorators that hand a function to something, and never replace it.
constexpr WordList kRegistering = {"event",   "unitEvent",    "bucket",  "slash",
                                   "hook",    "hookScript",   "binding", "onLoad",
                                   "onLogin", "onEnterWorld", "onLogout"};

std::optional<Core> core_named(std::string_view name) {
  const auto* found = std::ranges::find(kCore, name, &CoreDecorator::name);
  if (found == kCore.end()) return std::nullopt;
  return static_cast<Core>(found - kCore.begin());
}

constexpr auto kNativeTypes = std::to_array<std::string_view>(
    {"Frame",       "Button",     "CheckButton", "ItemButton",     "ColorSelect",
     "Cooldown",    "EditBox",    "GameTooltip", "MessageFrame",   "ScrollingMessageFrame",
     "Minimap",     "Model",      "PlayerModel", "CinematicModel", "DressUpModel",
     "TabardModel", "ModelScene", "MovieFrame",  "ScrollFrame",    "SimpleHTML",
     "Slider",      "StatusBar",  "FontString",  "Texture",        "Line",
     "MaskTexture"});
constexpr auto kMetamethods = std::to_array<std::string_view>(
    {"__tostring", "__eq", "__lt", "__le", "__add", "__sub", "__mul", "__div", "__mod", "__pow",
     "__unm", "__concat", "__call"});

// One walk of the tree, in the order in which the code runs: a name is resolved, and a constant
// folded, with what has been declared up to there. The bodies of the main chunk's functions come
// last, so that they see every class, enum and function of the file, wherever it is declared.
//
// Code that this build drops is not walked. Its names are never counted as read, which is what lets
// an import that only such code uses go too.
class Analyzer {
 public:
  explicit Analyzer(Analysis& analysis)
      : out_(analysis),
        tools_(analysis.instruments()),
        tree_(analysis.tree),
        facts_(analysis.facts),
        bindings_(analysis.bindings),
        declarations_(analysis.syntax.declarations),
        closures_(1),
        scope_(tree_, closures_),
        is_marked_(tree_.names.size()) {
    facts_.resize(tree_.size());
    bindings_.resize(tree_.symbols.size());
    out_.plans.resize(declarations_.size());
    out_.is_local.resize(tree_.names.size());
    out_.meanings.resize(2);
    out_.meanings[kUndecided].is = Is::Undecided;
  }

  Sites run() {
    hoist();
    statements(tree_.root);
    out_.lowered.side_effect_free = out_.syntax.is_module;
    for (const NodeId id : tree_.children(tree_.root)) {
      out_.lowered.side_effect_free &= facts_[id].has(kInert | kDropped);
    }
    depth_ = 1;
    for (const Postponed& job : postponed_) {
      restore_scope(job.newest);
      frame_ = job.frame;
      function_body(job.node);
    }
    // The table of an enum that is read differs in a debug build, so the file depends on that.
    for (const Declaration& declared : declarations_) {
      const Treatment& planned = out_.plan(declared);
      if (declared.form == Form::Enum && planned.symbol != 0 &&
          tree_.symbols[planned.symbol].reads > 0) {
        debug();
      }
    }
    for (const NodeId id : flavor_uses_) {
      tree_[id].kind == Kind::Index ? check_flavor_keys(out_, id) : resolve_flavor_text(out_, id);
    }
    check_unknown_imports();
    relieve_closures();
    drop_stripped_imports();
    return std::move(sites_);
  }

 private:
  // Where in the file the walk is.
  struct Frame {
    FunctionId function = 0;             // in `closures_`
    size_t first_local = 0;              // how many locals were in scope when that function began
    NodeId loop = 0;                     // the Block of the innermost loop
    const Declaration* owner = nullptr;  // the class
    const Declaration* member = nullptr;
    SymbolId self = 0;          // the member's
    bool before_super = false;  // in a constructor that has yet to call `super(…)`
    NodeId name = 0;            // of the innermost function that has one and is no member
  };

  // A Function, or the initializer of an instance field, with the place where the walk met it.
  struct Postponed {
    NodeId node;
    SymbolId newest;
    Frame frame;
  };

  // Sums up operands that are evaluated in order.
  struct Operands {
    Fact fact;
    uint32_t unsaved = 0;  // how many would need a temporary if a later one needs statements
    bool inert = true;
  };

  // ---- Scopes and names

  SymbolId newest() const { return scope_.active().empty() ? 0 : scope_.active().back().symbol; }

  // 0 for an export that is used like any other variable.
  MeaningId meaning_of(const Export& item) {
    if (item.kind == Export::Kind::Constant) return out_.add({Is::Constant, item.value, {}, &item});
    const bool is_special =
        item.kind >= Export::Kind::Enum || item.deprecated || item.debug_only || item.is_flavor;
    return is_special ? out_.add({.is = Is::Item, .item = &item}) : 0;
  }

  SymbolId new_symbol(NameId name) {
    bindings_.emplace_back();
    return tree_.add_symbol(name, frame_.function);
  }

  void declare(SymbolId symbol) {
    const NameId name = tree_.symbols[symbol].name;
    tree_.symbols[symbol].function = frame_.function;
    bindings_[symbol].below = newest();
    bindings_[symbol].depth = static_cast<uint32_t>(scope_.active().size());
    out_.is_local[name] = true;
    scope_.declare(symbol, name);
    out_.near_limits |= scope_.active().size() - frame_.first_local > kManyLocals;
  }

  void declare_names(NodeId owner) {
    for (NodeId id = tree_[owner].first; tree_[id].kind == Kind::Declare; id = tree_[id].next) {
      if (frame_.owner != nullptr && tree_.name_of(tree_[id]) == dialect::word("super")) {
        out_.report(E3040, "inside a class, `super` cannot name a variable", id);
      }
      if (tree_.name_of(tree_[id]) == kSelf && id != tree_[owner].first &&
          frame_.member != nullptr && frame_.member->node == owner &&
          tree_[tree_[owner].first].has(kImplicit)) {
        out_.report(E3040, "this parameter hides the `self` that the member has already", id,
                    "remove it, or give it another name");
      }
      declare(tree_[id].value);
    }
  }

  // Brings back the scope in which `newest` was the newest local, for a postponed body. It keeps
  // the locals that both scopes share, so that a file of many functions takes linear time.
  void restore_scope(SymbolId newest) {
    std::vector<SymbolId> missing;
    const std::vector<Scope::Entry>& active = scope_.active();
    for (; newest != 0; newest = bindings_[newest].below) {
      const uint32_t depth = bindings_[newest].depth;
      if (depth < active.size() && active[depth].symbol == newest) break;
      missing.push_back(newest);
    }
    scope_.shrink(newest == 0 ? 0 : bindings_[newest].depth + 1);
    std::ranges::reverse(missing);
    for (const SymbolId symbol : missing) scope_.declare(symbol, tree_.symbols[symbol].name);
  }

  // Resolves a mention of a name, and gives it the meaning of its local.
  void name(NodeId id) {
    Node& node = tree_[id];
    if (node.value == dialect::word("super") && frame_.owner != nullptr) return super_name(id);
    const SymbolId symbol = scope_.bind(node);
    if (symbol == 0) {
      if (is_marked_[node.value]) find_marked(id);
      return;
    }
    const Binding& binding = bindings_[symbol];
    facts_[id].set(kInert);
    if (binding.role != Role::Local || binding.unready || binding.hidden || frame_.before_super) {
      check_binding(id, binding);
    }
    if (binding.role == Role::Import) facts_[id].set(kRewritten);
    if (binding.meaning == 0) return;
    facts_[id].meaning = binding.meaning;
    if (out_.is(id) == Is::Constant) facts_[id].set(kRewritten | kBuildTime);
    if (out_.is(id) == Is::Setting) resolve_setting(id, out_.meaning(id).path);
    note_deprecation(id);
  }

  // Reports a mention of a local that has no value at this point.
  void check_binding(NodeId id, const Binding& binding) {
    const SymbolId symbol = tree_[id].value;
    const bool undefined = binding.role == Role::Hoisted && binding.defined_at == UINT32_MAX;
    read_constant_ |= binding.role == Role::Import && binding.import != kMetaImport;
    if (binding.role == Role::Deleted || (undefined && binding.was_deleted)) {
      report_deleted(id);
    } else if (undefined) {
      out_.report(E1037,
                  std::format("`{}` is used before its declaration has run", out_.name_of(id)), id,
                  "move the declaration up");
    } else if (binding.unready && tree_.symbols[symbol].function == frame_.function) {
      out_.report(
          E1004,
          std::format("a default cannot read `{}`, which has no value yet", out_.name_of(id)), id);
    } else if (binding.hidden) {
      out_.report(E0107,
                  std::format("`continue` could skip the declaration of `{}`", out_.name_of(id)),
                  id, "declare it before the loop");
    } else if (frame_.before_super && symbol == frame_.self) {
      out_.report(E3001, "`self` is used before `super(…)` has run", id);
    }
  }

  // The key in `marked_` of a chain of names such as `A.b.c`. Empty for any other expression, and
  // for a very long chain.
  std::string path_key(NodeId id) const {
    constexpr size_t kLongest = 100;
    std::string key;
    for (; tree_[id].kind == Kind::Field && key.size() < kLongest; id = tree_[id].first) {
      key += std::format("{}.", tree_[id].value);
    }
    const Node& root = tree_[id];
    if (root.kind != Kind::Global && root.kind != Kind::Variable) return {};
    return key + std::format("{}{}", root.kind == Kind::Global ? 'g' : 'l', root.value);
  }

  // Notes that a global or a field was declared with the decorators in `marked`, or with none if
  // that is null. A declaration that `@if` deletes does not replace one that it kept.
  void mark_path(NodeId path, const Treatment* marked) {
    const std::string key = path_key(path);
    if (key.empty()) return;
    const auto [entry, added] = marked_.try_emplace(key, marked);
    if (marked == nullptr || !marked->deleted) entry->second = marked;
    if (marked != nullptr) is_marked_[tree_[path].value] = true;
  }

  // Gives a global or a field the meaning that mark_path() noted for it.
  void find_marked(NodeId id) {
    const auto found = marked_.find(path_key(id));
    if (found == marked_.end() || found->second == nullptr) return;
    if (found->second->deleted) return report_deleted(id);
    facts_[id].meaning = meaning_of(found->second->item);
    note_deprecation(id);
  }

  // Asks whether this is a debug build, which also makes the file depend on that.
  bool debug() { return out_.debug = flag("debug"); }

  // Whether a key of the profile is set.
  bool flag(const char* key) {
    const Value* value = out_.setting({"profile", key});
    return value != nullptr && is_truthy(*value);
  }

  // Counts a read, and notes which functions capture an import by it.
  void use(SymbolId symbol) {
    scope_.read(symbol, frame_.function, [&](FunctionId captor) {
      if (bindings_[symbol].role == Role::Import) captured_imports_.emplace_back(captor, symbol);
    });
  }

  void report_deleted(NodeId id) {
    out_.report(E1020, std::format("`{}` is deleted by its `@if` in this build", out_.name_of(id)),
                id, "put this use under the same condition");
  }

  // ---- Expressions

  // Analyzes an expression whose value the program needs.
  void expression(NodeId id) {
    reference(id);
    settle(id);
  }

  // Analyzes an expression, but does not yet count it as read: `Color` in `Color.Red` never is.
  // A chain may be of any length, so this loops over it instead of recursing.
  void reference(NodeId id) {
    const size_t base = spine_.size();
    for (; leans_left(tree_[id].kind); id = tree_[id].first) spine_.push_back(id);
    leftmost(id);
    for (;;) {
      if (tree_[id].has(kCast)) facts_[id].set(kRewritten);
      if (spine_.size() == base) return;
      id = spine_.back();
      spine_.pop_back();
      if (tree_[id].kind == Kind::Binary) {
        binary(id);
      } else {
        suffix(id);
      }
    }
  }

  // The operand that a chain of operators and suffixes starts with.
  void leftmost(NodeId id) {
    const Node& node = tree_[id];
    switch (node.kind) {
      case Kind::Global: return name(id);
      case Kind::Function: {
        const NodeId name = assigned_.first == id ? assigned_.second : 0;
        sites_.functions.push_back({id, name});
        return function(id, name);
      }
      case Kind::Table: return table(id);
      case Kind::Template: return backtick_string(id);
      case Kind::Vararg: return;
      case Kind::Paren:
      case Kind::Unary: {
        expression(node.first);
        const Fact inner = facts_[node.first];
        facts_[id].weight = inner.weight;
        facts_[id].set(inner.traits & (kRewritten | kPreceded | kBuildTime));
        if (node.kind == Kind::Paren) facts_[id].set(inner.traits & kInert);
        if (node.op == Op::BitNot) facts_[id].set(kRewritten);
        return fold_operation(id);
      }
      default: facts_[id].set(node.has(kRespelled) ? kInert | kRewritten : kInert);
    }
  }

  // Adds the next operand. If it needs statements ahead of it, all before it must be saved in
  // temporaries; where those would be too many, its statements go in a function instead.
  void gather(Operands& operands, NodeId id) {
    Fact& fact = facts_[id];
    if (fact.has(kPreceded)) {
      const uint32_t weight = operands.fact.weight + operands.unsaved + fact.weight;
      const bool is_first = weight == fact.weight;
      if (weight > kMostTemporaries && !is_first && !tree_[id].has(kTarget)) {
        fact.set(kEnclosed);
      } else {
        operands.fact.set(kPreceded);
        operands.fact.weight = static_cast<uint8_t>(std::min(weight, 2 * kMostTemporaries));
        operands.unsaved = 0;
      }
    }
    operands.fact.set(fact.traits & kRewritten);
    operands.inert &= fact.has(kInert);
    if (!is_literal(tree_[id].kind) || tree_[id].has(kMultiline)) ++operands.unsaved;
  }

  void values(Operands& operands, NodeId first) {
    for (NodeId id = first; id != 0 && tree_[id].kind != Kind::Block; id = tree_[id].next) {
      expression(id);
      gather(operands, id);
    }
  }

  void table(NodeId id) {
    Operands operands;
    for (const NodeId item : tree_.children(id)) {
      const Node& node = tree_[item];
      if (node.kind != Kind::NamedItem && node.kind != Kind::KeyedItem) {
        expression(item);
        gather(operands, item);
        continue;
      }
      values(operands, node.first);
      if (node.kind == Kind::KeyedItem && operands.inert) {
        const Value* key = out_.constant(node.first);
        operands.inert = key != nullptr && key->type != Value::Type::Nil;
      }
    }
    facts_[id] = operands.fact;
    if (operands.inert) facts_[id].set(kInert);
  }

  void backtick_string(NodeId id) {
    Operands operands;
    std::string text;
    bool known = true;
    bool undecided = false;
    for (const NodeId part : tree_.children(id)) {
      expression(part);
      gather(operands, part);
      operands.fact.set(facts_[part].traits & kBuildTime);
      const Value* value = out_.constant(part);
      undecided |= out_.is(part) == Is::Undecided;
      known = known && may_be_constant(part) && (value != nullptr || undecided) &&
              text.size() <= kLongestConstant;
      if (known && value != nullptr) text += display(*value);
    }
    facts_[id] = operands.fact;
    facts_[id].set(kRewritten);
    if (known && undecided) facts_[id].meaning = kUndecided;
    if (known && !undecided) out_.make_constant(id, Value::of(std::move(text)));
  }

  // True for a constant, and during a scan also for what settings or imports may make one.
  bool may_be_constant(NodeId id) const {
    return is_literal(tree_[id].kind) || out_.is(id) == Is::Constant ||
           out_.is(id) == Is::Undecided;
  }

  void fold_operation(NodeId id) {
    const Node& node = tree_[id];
    const NodeId last = node.kind == Kind::Binary ? tree_.second(id) : node.first;
    if (!may_be_constant(node.first) || !may_be_constant(last)) return;
    if (out_.is(node.first) == Is::Undecided || out_.is(last) == Is::Undecided) {
      facts_[id].meaning = kUndecided;
      return;
    }
    const Value* left = out_.constant(node.first);
    const Value* right = out_.constant(last);
    if (left == nullptr || right == nullptr) return;
    std::optional<Value> value = node.kind == Kind::Paren ? *left : fold(node.op, *left, *right);
    if (value) out_.make_constant(id, std::move(*value));
  }

  void binary(NodeId id) {
    const Op op = tree_[id].op;
    const NodeId left = tree_[id].first;
    const NodeId right = tree_[left].next;
    settle(left);
    const bool lazy = short_circuits(op);
    const Value* known = lazy && (facts_[left].has(kBuildTime) || op == Op::Coalesce)
                             ? out_.constant(left)
                             : nullptr;
    if (known != nullptr && decides(op, *known)) {
      facts_[id].set(kRewritten | (facts_[left].traits & kBuildTime));
      return out_.make_constant(id, *known);
    }
    expression(right);
    Fact& fact = facts_[id];
    if (lazy) {
      // The right side's temporaries end with its `if`.
      const Fact& other = facts_[right];
      fact.set((facts_[left].traits | other.traits) & (kRewritten | kPreceded));
      if (op == Op::Coalesce && known == nullptr) fact.set(kPreceded);
      fact.weight = std::max(facts_[left].weight, static_cast<uint8_t>(other.weight + 1));
      if (known != nullptr) fact.set(kRewritten | kForwards);
      if (out_.is(left) == Is::Undecided) fact.meaning = kUndecided;
    } else {
      Operands operands;
      gather(operands, left);
      gather(operands, right);
      fact = operands.fact;
    }
    fact.set((facts_[left].traits | facts_[right].traits) & kBuildTime);
    if (op > Op::Length) fact.set(kRewritten);
    if (op == Op::Equal || op == Op::NotEqual) compare_flavor(id);
    if (op == Op::FloorDivide && !facts_[right].has(kInert)) fix_left_operand(left);
    fold_operation(id);
  }

  // `a // f()` becomes `math.floor(a / f())`, where Lua reads the local `a` only after the call has
  // had its chance to assign it. So this asks for a copy of `a`.
  void fix_left_operand(NodeId id) {
    while (tree_[id].kind == Kind::Paren || facts_[id].has(kForwards)) {
      facts_[id].set(kRewritten);
      id = tree_[id].kind == Kind::Paren ? tree_[id].first : tree_.second(id);
    }
    if (tree_[id].kind == Kind::Variable && bindings_[tree_[id].value].role == Role::Local)
      facts_[id].set(kRewritten | kCopied);
  }

  // A field, index, method or call, whose object has been analyzed.
  void suffix(NodeId id) {
    const Node& node = tree_[id];
    const NodeId left = node.first;
    if (node.kind == Kind::Index) {
      expression(tree_[left].next);
      if (!out_.scanning() && is_flavor(out_, tree_[left].next, false)) flavor_uses_.push_back(id);
    }
    if (facts_[left].meaning != 0 && !node.has(kOptional) && fold_suffix(id)) return;
    if (facts_[left].has(kSuper)) super_suffix(id);
    if (node.kind != Kind::Call) {
      settle(left);
    } else if (!check_call(id)) {
      return;
    }
    Operands operands;
    gather(operands, left);
    if (node.kind == Kind::Index) gather(operands, tree_[left].next);
    if (node.kind == Kind::Call) {
      values(operands, tree_[left].next);
      if (out_.provenance(left)) sites_.calls.push_back({id, frame_.function == 0 && depth_ == 1});
    }
    Fact& fact = facts_[id] = operands.fact;
    if (node.has(kOptional) || facts_[left].has(kChained)) {
      fact.set(kRewritten | kPreceded | kChained);
      fact.weight = std::max<uint8_t>(fact.weight, 1);
    }
    if (node.kind == Kind::Index || node.kind == Kind::Call) return;
    if (node.kind == Kind::Field && is_marked_[node.value] && !fact.has(kChained)) find_marked(id);
    if (!out_.scanning() && !out_.context->renames.empty() &&
        out_.context->renames.contains(std::string(out_.name_of(id)))) {
      fact.set(kRewritten);
    }
  }

  // Settles the callee, and returns whether this build has the call.
  bool check_call(NodeId id) {
    const NodeId callee = tree_[id].first;
    const Node& node = tree_[callee];
    if (out_.is(callee) == Is::Library && !tree_[id].has(kOptional)) return library_call(id);
    const Export* item = facts_[callee].meaning != 0 ? out_.meaning(callee).item : nullptr;
    if (item != nullptr && item->debug_only && id == call_statement_) {
      if (item->stripped) {
        facts_[id].set(kDropped | kRewritten);
        return false;
      }
      facts_[callee].meaning = out_.add({Is::Item});
    }
    settle(callee);
    if (node.kind == Kind::Field && facts_[node.first].meaning != 0 &&
        out_.name_of(callee) == "new") {
      item = out_.meaning(node.first).item;
    }
    if (item != nullptr && item->shape.is_abstract) {
      out_.report(E3002, "an abstract class has no instances of its own", callee);
    }
    return true;
  }

  // A function in the main chunk is postponed, and until then counts as rewritten. `name` is what
  // it is assigned to, if anything.
  void function(NodeId id, NodeId name) {
    const NodeId outer = std::exchange(frame_.name, name != 0 ? name : frame_.name);
    if (frame_.function != 0 || in_until_ > 0) {
      function_body(id);
    } else {
      postponed_.push_back({id, newest(), frame_});
      facts_[id].set(kRewritten | kInert);
    }
    frame_.name = outer;
  }

  // Also takes the initializer of an instance field, which runs inside the constructor.
  void function_body(NodeId id) {
    const Frame outer = frame_;
    const size_t mark = scope_.active().size();
    const bool is_member =
        outer.member != nullptr && outer.member->node == id && outer.function == 0;
    frame_.function = static_cast<FunctionId>(closures_.size());
    frame_.first_local = mark;
    frame_.loop = 0;
    closures_.push_back({.parent = outer.function});
    if (is_member && outer.member->form == Form::Field && !outer.member->has(dialect::kStatic)) {
      declare(frame_.self = new_symbol(kSelf));
      expression(id);
    } else {
      declare_names(id);
      NodeId body = tree_[id].first;
      bool rewritten = tree_[id].has(kCast);
      if (is_member && tree_[body].has(kImplicit)) frame_.self = tree_[body].value;
      for (; tree_[body].kind != Kind::Block; body = tree_[body].next) {
        if (tree_[body].kind == Kind::Declare) bindings_[tree_[body].value].unready = true;
      }
      if (is_member && outer.member->form == Form::Constructor) find_super_call(body);
      for (NodeId part = tree_[id].first; tree_[part].kind == Kind::Declare;
           part = tree_[part].next) {
        if (tree_[part].first != 0) expression(tree_[part].first);
        rewritten |= tree_[part].first != 0;
        bindings_[tree_[part].value].unready = false;
      }
      statements(body);
      facts_[id].clear(kRewritten);
      facts_[id].set(rewritten || facts_[body].has(kRewritten) ? kInert | kRewritten : kInert);
    }
    scope_.shrink(mark);
    frame_ = outer;
  }

  // For each `==` and `~=`, before it is folded.
  void compare_flavor(NodeId id) {
    const NodeId left = tree_[id].first;
    const NodeId right = tree_[left].next;
    if (out_.scanning() || is_flavor(out_, left, false) == is_flavor(out_, right, false)) return;
    facts_[id].set(kRewritten);
    if (may_be_constant(left) && may_be_constant(right)) return resolve_flavor_text(out_, id);
    // A function further down may still assign a local that holds the flavor.
    flavor_uses_.push_back(id);
  }

  // ---- Suffixes that are followed at build time: into settings, modules and enums

  // No suffix that follows can be folded, so the program needs this as a value: counts the read, or
  // reports that it has no value at run time.
  void settle(NodeId id) {
    if (facts_[id].meaning != 0) {
      const Meaning& meaning = out_.meaning(id);
      if (meaning.is == Is::Constant) return;
      if (meaning.is == Is::Asset) {
        return out_.report(E1038, "`asset` can only be called, with a constant path", id);
      }
      if (meaning.is == Is::Setting) {
        std::vector<ValuePath> paths = {meaning.path};
        if (meaning.path.empty())
          paths = {{"addon"}, {"build"}, {"config"}, {"features"}, {"flavor"}};
        for (const ValuePath& path : paths) {
          out_.setting(path);
          out_.lowered.meta_reads.push_back(path);
        }
        if (out_.scanning()) facts_[id].meaning = kUndecided;
        return;
      }
      if (meaning.is == Is::Library) check_library_value(id);
      if (meaning.item != nullptr && meaning.item->debug_only) {
        out_.report(E3032, "a `@debugOnly` function can only be called, as a statement", id);
      }
      while (tree_[id].kind == Kind::Field || tree_[id].kind == Kind::Index) id = tree_[id].first;
    }
    if (tree_[id].kind == Kind::Variable) use(tree_[id].value);
  }

  // Returns whether the build knows what this suffix of a setting, module or enum gives.
  bool fold_suffix(NodeId id) {
    const Node& node = tree_[id];
    const NodeId left = node.first;
    const Meaning& object = out_.meaning(left);
    if (node.kind == Kind::Call && object.is == Is::Asset) {
      asset(id);
      return true;
    }
    if (node.kind == Kind::Call || node.kind == Kind::Method || node.has(kTarget)) return false;
    const bool is_enum =
        object.is == Is::Item && object.item != nullptr && object.item->kind == Export::Kind::Enum;
    if (object.is == Is::Constant || (object.is == Is::Item && !is_enum)) return false;
    const NodeId index = tree_[left].next;
    const Value name =
        node.kind == Kind::Field ? Value::of(std::string(out_.name_of(id))) : Value{};
    const Value* key = node.kind == Kind::Field ? &name : out_.constant(index);
    if (object.is == Is::Undecided || (key == nullptr && out_.is(index) == Is::Undecided)) {
      settle(left);
      facts_[id].meaning = kUndecided;
      return true;
    }
    if (key == nullptr) return false;
    if (object.is == Is::Setting) {
      setting_suffix(id, *key);
    } else if (is_enum && key->type == Value::Type::String) {
      enum_suffix(id, *key);
    } else if (object.is == Is::Module && node.kind == Kind::Field) {
      module_suffix(id, key->text);
    } else if (object.is == Is::Library && key->type == Value::Type::String) {
      library_suffix(id, key->text);
    }
    return facts_[id].meaning != 0;
  }

  // A scalar becomes a constant. A table, or what only the game knows, stays a Setting.
  void resolve_setting(NodeId id, ValuePath path) {
    facts_[id].set(kRewritten | kBuildTime | kInert);
    if (path == ValuePath{"flavor"}) facts_[id].set(kFlavor);
    if (path == ValuePath{"asset"}) {
      facts_[id].meaning = out_.add({Is::Asset});
      return;
    }
    if (!out_.scanning()) {
      const Value* value = out_.setting(path);
      const bool at_run_time = path.size() < 2 || path == ValuePath{"addon", "interface"};
      if (value == nullptr && !at_run_time) return out_.make_constant(id, {});
      if (value != nullptr && value->type != Value::Type::Table && !path.empty()) {
        return out_.make_constant(id, *value);
      }
    }
    facts_[id].meaning = out_.add({.is = Is::Setting, .path = std::move(path)});
  }

  void setting_suffix(NodeId id, const Value& key) {
    constexpr size_t kDeepest = 256;
    ValuePath path = out_.meaning(tree_[id].first).path;
    if (path.size() > kDeepest) return;
    if (key.type == Value::Type::String) {
      path.push_back(key.text);
      return resolve_setting(id, std::move(path));
    }
    if (key.type != Value::Type::Number || path.empty()) return;
    const Value* list = out_.setting(path);
    if (path == ValuePath{"addon", "flavors"}) facts_[id].set(kFlavor);
    if (out_.scanning()) facts_[id].meaning = kUndecided;
    if (list == nullptr || !list->keys.empty() || key.number != std::floor(key.number)) return;
    const bool within = key.number >= 1 && key.number <= static_cast<double>(list->items.size());
    Value item = within ? list->items[static_cast<size_t>(key.number) - 1] : Value{};
    if (item.type == Value::Type::Table) return;
    facts_[id].set(kRewritten | kBuildTime);
    out_.make_constant(id, std::move(item));
  }

  void module_suffix(NodeId id, const std::string& key) {
    const SymbolId symbol = tree_[tree_[id].first].value;
    const MeaningId special =
        library_meaning(bindings_[symbol].import, key, {tree_[id].at, out_.end_of(id)});
    if (out_.scanning()) {
      for (SymbolId each = symbol; each != 0; each = bindings_[each].twin) {
        out_.scan.imports[bindings_[each].import].names.push_back(key);
      }
      facts_[id].meaning = special != 0 ? special : kUndecided;
      return;
    }
    const ImportedModule* module = imported(bindings_[symbol].import);
    if (module == nullptr) return;
    const auto found = module->exports.find(key);
    if (found == module->exports.end()) {
      return out_.report(E1012, std::format("`{}` exports no `{}`", module->id, key), id);
    }
    facts_[id].meaning = special != 0 ? special : meaning_of(found->second);
    if (out_.is(id) == Is::Constant) facts_[id].set(kRewritten | kBuildTime | kInert);
    note_deprecation(id);
  }

  void enum_suffix(NodeId id, const Value& key) {
    const Value& members = out_.meaning(tree_[id].first).item->value;
    const Value* member = members.find(key.text);
    if (member == nullptr && !out_.scanning()) {
      out_.report(E2003,
                  std::format("`{}` has no member `{}`", out_.name_of(tree_[id].first), key.text),
                  id, suggest(key.text, members.keys));
    }
    facts_[id].set(kRewritten | kBuildTime);
    out_.make_constant(id, member != nullptr ? *member : Value{});
  }

  void asset(NodeId call) {
    const NodeId argument = tree_.second(call);
    Operands ignored;
    values(ignored, argument);
    const Value* path =
        argument != 0 && tree_[argument].next == 0 ? out_.constant(argument) : nullptr;
    const bool is_text = path != nullptr && path->type == Value::Type::String;
    const Value* found =
        out_.setting(is_text ? ValuePath{"assets", path->text} : ValuePath{"assets"});
    if (out_.scanning()) {
      facts_[call].meaning = kUndecided;
      return;
    }
    if (!is_text) {
      out_.report(E1038, "`asset` can only be called, with a constant path", call);
    } else if (found == nullptr) {
      out_.report(E1038, std::format("`{}` is not among the package's assets", path->text),
                  argument,
                  "give the path from the package's root, with `/` and in its exact case");
    } else if (found->type != Value::Type::String) {
      out_.report(E4307, std::format("this build leaves out the asset `{}`", path->text), argument);
    }
    facts_[call].set(kRewritten | kBuildTime);
    out_.make_constant(call, Value::of(found != nullptr ? found->text : ""));
  }

  void note_deprecation(NodeId id) {
    const Export* item = out_.meaning(id).item;
    if (item == nullptr || !item->deprecated || tree_[id].has(kTarget)) return;
    out_.report(W3030, std::format("`{}` is deprecated", out_.name_of(id)), id, *item->deprecated);
  }

  // ---- Calls of the standard library that a build strips, folds or gives their location

  // The meaning of an export of the standard library whose calls the compiler strips, folds or
  // redirects. 0 for any other.
  MeaningId library_meaning(uint32_t import, const std::string& name, dialect::Span where) {
    const std::string& specifier = out_.scan.imports[import].specifier;
    if (specifier == "wowlua:reflect" && std::ranges::contains(kNeedMetadata, name))
      need_reflection(name, out_.place(where));
    ValuePath path;
    if (specifier == "wowlua:log" && name == "log") {
      path = {"log"};
    } else if (specifier == "wowlua:log" && std::ranges::contains(kLevels, name)) {
      path = {"log", name};
    } else if (specifier == "wowlua:debug" && (std::ranges::contains(kStatementsOnly, name) ||
                                               std::ranges::contains(kOtherDebugCalls, name))) {
      path = {"debug", name};
    } else if (specifier == "wowlua:color" && (name == "hex" || name == "colorize")) {
      path = {"color", name};
    } else if (specifier == "wowlua:locale" && name == "L") {
      path = {"locale"};
    }
    return path.empty() ? 0 : out_.add({.is = Is::Library, .path = std::move(path)});
  }

  void library_suffix(NodeId id, const std::string& key) {
    const ValuePath& object = out_.meaning(tree_[id].first).path;
    if (object[0] == "locale") {
      out_.lowered.locale_keys.push_back({key, out_.place(id)});
    } else if (object.size() == 1 && std::ranges::contains(kLevels, key)) {
      facts_[id].meaning = out_.add({.is = Is::Library, .path = {"log", key}});
      facts_[id].set(kRewritten);
    }
  }

  void check_library_value(NodeId id) {
    const ValuePath& path = out_.meaning(id).path;
    if (path.size() < 2) return;
    if (path[0] == "log") {
      out_.report(E8118, std::format("the log function `{}` can only be called", path[1]), id,
                  "a build strips its calls; pass a function that calls it");
    } else if (std::ranges::contains(kStatementsOnly, path[1])) {
      out_.report(E3045, std::format("`{}` can only be called, as a statement", path[1]), id,
                  "a build may strip the call, so it has no value");
    }
  }

  // This and the functions that it calls return whether the arguments are still to be analyzed.
  bool library_call(NodeId id) {
    const NodeId callee = tree_[id].first;
    const ValuePath path = out_.meaning(callee).path;
    if (path.size() < 2 ||
        (std::ranges::contains(kStatementsOnly, path[1]) && id != call_statement_)) {
      settle(callee);
      return true;
    }
    if (path[0] == "debug") return debug_call(id, path[1]);
    if (path[0] == "color") return color_call(id, path[1]);
    const Value* lowest = out_.setting({"profile", "log-level"});
    const bool located = debug();
    if (lowest != nullptr && rank(path[1]) < rank(lowest->text)) return replace_call(id, {});
    return located ? redirect(id, {"log"}, {Value::of(path[1]), Value::of(out_.location(id))})
                   : keep_call(id);
  }

  // Checks a literal color, and turns `hex("…")` into a call of `CreateColor`.
  bool color_call(NodeId id, const std::string& name) {
    const NodeId callee = tree_[id].first;
    const NodeId first = tree_[callee].next;
    if (tree_[first].kind != Kind::String || out_.scanning()) return keep_call(id);
    const std::string written = out_.constant(first)->text;
    std::string digits = lowercase(written).substr(written.starts_with('#') ? 1 : 0);
    if (digits.size() == 6) digits.insert(0, "ff");
    if (digits.size() != 8 || digits.find_first_not_of("0123456789abcdef") != kNotFound) {
      out_.report(E8390, std::format("`{}` is not a color", written), first,
                  "write the hexadecimal digits `rrggbb` or `aarrggbb`");
      return keep_call(id);
    }
    if (name != "hex" || tree_[first].next != 0) return keep_call(id);
    const auto part = [&](size_t at) {
      return Value::of(std::stoi(digits.substr(at, 2), nullptr, 16) / 255.0);
    };
    redirect(id, {"_G", "CreateColor"}, {part(2), part(4), part(6), part(0)});
    tree_[callee].next = 0;
    return true;
  }

  std::string location_in_function(NodeId id) {
    const std::string function = out_.routine_name(frame_.name, frame_.member, frame_.owner);
    return out_.location(id) + (function.empty() ? "" : " (" + function + ")");
  }

  bool debug_call(NodeId id, const std::string& name) {
    const NodeId callee = tree_[id].first;
    const NodeId first = tree_[callee].next;
    if (name == "nameof") return replace_call(id, Value::of(written_name(id)));
    if (name == "typeName") return replace_call(id, Value::of(static_type(first)));
    if (name == "location") {
      replace_call(id, Value::of(location_in_function(id)));
      if (out_.scanning()) facts_[id].meaning = kUndecided;
      return false;
    }
    const bool debugging = debug();
    const bool asserts = flag("assertions");
    const bool minified = flag("minified");
    if (flag("release") && name == "todo") {
      out_.report(W7001, "this release has code that is not implemented", callee);
    }
    if (out_.scanning()) return keep_call(id);
    if (name == "watch" ||
        (name == "assert" ? !asserts
                          : !debugging && std::ranges::contains(kStatementsOnly, name))) {
      return replace_call(id, {});
    }
    if (name == "stats" && !debugging && tools_.profile == Coverage::None) {
      if (id == call_statement_) return replace_call(id, {});
      facts_[id].set(kRewritten);
      facts_[id].meaning = out_.add({Is::EmptyTable});
      return false;
    }
    if (name == "stats" || name == "resetStats" || name == "timeEnd") return keep_call(id);
    if (name == "measure" && !debugging) {
      const NodeId function = tree_[first].next;
      // At the end of the list, a call may give both the function and its arguments.
      if (function == 0 || (tree_[function].next == 0 && is_multiple(tree_[function].kind))) {
        return keep_call(id);
      }
      redirect(id, {}, {});
      tree_[callee].next = function;
      return true;
    }
    std::vector<Value> leading = {Value::of(
        name == "assert" || name == "dump" ? location_in_function(id) : out_.location(id))};
    if (name == "dump") {
      Value& texts = leading.emplace_back(Value::list({}));
      for (NodeId each = first; each != 0; each = tree_[each].next) {
        texts.items.push_back(Value::of(out_.source_text(each)));
      }
    }
    if (name == "measure" || name == "time") out_.lowered.slices.emplace_back("prof");
    redirect(id, {"debug", name}, std::move(leading));
    if (name == "unreachable" && minified) tree_[callee].next = 0;
    return true;
  }

  // Leaves the call as it is written.
  bool keep_call(NodeId id) {
    const NodeId callee = tree_[id].first;
    facts_[callee].meaning = out_.add({Is::Item});
    settle(callee);
    return true;
  }

  // Replaces the call and its arguments by a constant.
  bool replace_call(NodeId id, Value value) {
    facts_[id].set(kRewritten);
    out_.make_constant(id, std::move(value));
    return false;
  }

  // Sends the call to a function of the runtime, or to a global if `path` starts with `_G`, with
  // `leading` ahead of its arguments. With no `path`, its own first argument is called.
  bool redirect(NodeId id, ValuePath path, std::vector<Value> leading) {
    const NodeId callee = tree_[id].first;
    const NodeId root = tree_.leftmost(callee);
    if (!path.empty()) called_imports_.insert(bindings_[tree_[root].value].import);
    tree_[id].value = out_.end_of(id) - 1;
    tree_[id].clear(kBare);
    facts_[callee].set(kRewritten);
    facts_[callee].meaning =
        out_.add({Is::Redirected, Value::list(std::move(leading)), std::move(path)});
    return true;
  }

  // So that a release does not ship a module whose calls were all stripped.
  void drop_stripped_imports() {
    for (const Declaration& declared : declarations_) {
      if (declared.form != Form::Import || declared.entries.empty()) continue;
      const std::string& specifier = out_.constant(declared.node)->text;
      if ((specifier != "wowlua:log" && specifier != "wowlua:debug") || debug()) continue;
      const bool is_read = std::ranges::any_of(declared.entries, [&](const dialect::Entry& entry) {
        return tree_.symbols[tree_[entry.node].value].reads > 0;
      });
      const uint32_t position = out_.plan(declared).import;
      if (!is_read && !called_imports_.contains(position))
        std::erase(out_.lowered.kept_imports, position);
    }
  }

  // The result of `nameof`.
  std::string written_name(NodeId call) {
    const NodeId id = tree_.second(call);
    const Kind kind = tree_[id].next == 0 ? tree_[id].kind : Kind::Removed;
    if (kind == Kind::Global || kind == Kind::Field) return std::string(out_.name_of(id));
    if (kind == Kind::Index && tree_[tree_.second(id)].kind == Kind::String) {
      return out_.constant(tree_.second(id))->text;
    }
    out_.report(E7001, "`nameof` takes one name, field or string index", call);
    return {};
  }

  // The result of `typeName`.
  std::string static_type(NodeId id) {
    while (tree_[id].kind == Kind::Paren && !tree_[id].has(kCast)) id = tree_[id].first;
    if (tree_[id].has(kCast)) return type_text(out_.annotation(id));
    switch (tree_[id].kind) {
      case Kind::Nil: return "nil";
      case Kind::True:
      case Kind::False: return "boolean";
      case Kind::Number: return "number";
      case Kind::String:
      case Kind::Template: return "string";
      case Kind::Global: break;
      default: return "any";
    }
    const SymbolId symbol = scope_.resolve(tree_[id].value);
    for (const dialect::Annotation& each : out_.syntax.annotations) {
      if (tree_[each.node].kind == Kind::Declare && tree_[each.node].value == symbol) {
        return type_text(out_.annotation(each.node));
      }
    }
    return "any";
  }

  void need_reflection(std::string_view what, const Place& where) {
    if (tools_.reflection != Coverage::None) return;
    out_.report(W7010, std::format("`{}` has no effect, as this profile keeps no metadata", what),
                where, "set the profile's `reflection` to `decorated`");
  }

  // ---- Statements

  // Leaves the locals of the block in scope, for the `until` of a `repeat`.
  void statements(NodeId block) {
    const NodeId outer = std::exchange(block_, block);
    ++depth_;
    for (const NodeId id : tree_.children(block)) {
      statement(id);
      facts_[block].set(facts_[id].traits & kRewritten);
    }
    --depth_;
    block_ = outer;
  }

  void block(NodeId id) {
    const size_t mark = scope_.active().size();
    statements(id);
    scope_.shrink(mark);
  }

  void loop_body(NodeId id) {
    const NodeId outer = std::exchange(frame_.loop, id);
    statements(id);
    frame_.loop = outer;
  }

  void statement(NodeId id) {
    const Node& node = tree_[id];
    switch (node.kind) {
      case Kind::Local: return local(id);
      case Kind::Destructure: return destructuring(id);
      case Kind::Assign:
      case Kind::Compound: return assignment(id);
      case Kind::LocalFunction:
      case Kind::FunctionStatement:
        function_statement(id, node.at);
        if (tree_[node.first].kind == Kind::Global) mark_path(node.first, nullptr);
        sites_.functions.push_back({tree_.second(id), node.first, id});
        function(tree_.second(id), node.first);
        return facts_[id].set(facts_[tree_.second(id)].traits & kRewritten);
      case Kind::If: return if_statement(id);
      case Kind::While:
      case Kind::NumericFor:
      case Kind::GenericFor: return for_statement(id);
      case Kind::Repeat: return repeat_statement(id);
      case Kind::Declared: return declaration(id);
      case Kind::Do: block(node.first); return facts_[id].set(facts_[node.first].traits);
      case Kind::CallStatement: return call_statement(id);
      case Kind::Return: {
        if (frame_.function == 0 && out_.syntax.is_module) {
          out_.report(E1032, "a module cannot `return` outside a function", tree_.place(node.at, 6),
                      "use `export`, or put the code under an `if`");
        }
        Operands operands;
        values(operands, node.first);
        facts_[id] = operands.fact;
        return;
      }
      default:
        facts_[frame_.loop].set(node.kind == Kind::Break ? kBreaks : kContinues);
        facts_[id].set(kRewritten);
    }
  }

  void call_statement(NodeId id) {
    const NodeId call = tree_[id].first;
    const NodeId outer = std::exchange(call_statement_, call);
    expression(call);
    call_statement_ = outer;
    facts_[id] = facts_[call];
    if (out_.folded(call) != nullptr) facts_[id].set(kDropped);
    if (frame_.before_super && id == out_.plan(*frame_.member).super_call) {
      frame_.before_super = false;
      check_constructor_scope();
    }
  }

  // Analyzes what is assigned to, and refuses constants, imports and exports.
  void target(NodeId id) {
    reference(id);
    const NodeId root = tree_.leftmost(id);
    if (facts_[id].has(kSuper)) out_.report(E3040, "`super` cannot be assigned to", id);
    if (tree_[root].kind != Kind::Variable) return;
    const SymbolId symbol = tree_[root].value;
    const Binding& binding = bindings_[symbol];
    const Meaning& object = out_.meaning(root == id ? id : tree_[id].first);
    const bool is_enum = object.item != nullptr && object.item->kind == Export::Kind::Enum;
    const auto refuse = [&](Code code, std::string_view what) {
      out_.report(code, std::format("`{}` {} and cannot be assigned to", out_.name_of(root), what),
                  id);
    };
    if (binding.role == Role::Import && binding.import == kMetaImport) {
      refuse(E2010, "is build metadata");
    } else if (root == id ? binding.role == Role::Import : object.is == Is::Module) {
      refuse(E1010, "is imported");
    } else if (is_enum || (root == id && binding.role == Role::Const)) {
      refuse(E2010, is_enum ? "is an enum" : "is a constant");
    } else if (root == id && binding.exported) {
      refuse(E1010, "is exported");
    }
    if (root != id) return;
    use(symbol);
    ++tree_.symbols[symbol].writes;
    bindings_[symbol].assigned_elsewhere |= tree_.symbols[symbol].function != frame_.function;
  }

  void assigned_values(Operands& operands, NodeId statement, NodeId first) {
    const NodeId name = tree_[statement].first;
    if (tree_[name].next == first) assigned_ = {first, name};
    values(operands, first);
  }

  void assignment(NodeId id) {
    Operands operands;
    NodeId part = tree_[id].first;
    for (; tree_[part].has(kTarget); part = tree_[part].next) {
      target(part);
      gather(operands, part);
      ++operands.unsaved;
    }
    assigned_values(operands, id, part);
    facts_[id] = operands.fact;
    if (tree_[id].kind == Kind::Compound) facts_[id].set(kRewritten);
  }

  void local(NodeId id) {
    Operands operands;
    assigned_values(operands, id, tree_.after_names(id));
    facts_[id] = operands.fact;
    if (operands.inert) facts_[id].set(kInert);
    tree_.for_each_initialized(
        id, [&](SymbolId symbol, NodeId value) { bindings_[symbol].initial = value; });
    declare_names(id);
  }

  void destructuring(NodeId id) {
    expression(tree_.after_names(id));
    declare_names(id);
    for (NodeId name = tree_[id].first; tree_[name].kind == Kind::Declare;
         name = tree_[name].next) {
      if (tree_[name].first == 0) continue;
      expression(tree_[name].first);
      ++tree_.symbols[tree_[name].value].writes;
    }
    facts_[id].set(kRewritten);
  }

  // Declares or assigns the name. The caller analyzes the function.
  void function_statement(NodeId id, uint32_t start) {
    const NodeId path = tree_[id].first;
    if (tree_[id].kind == Kind::LocalFunction) {
      facts_[id].set(kInert);
      return declare_names(id);
    }
    if (is_hoisted_function(id)) {
      Binding& binding = bindings_[scope_.resolve(tree_[path].value)];
      facts_[id].set(kRewritten | kInert);
      if (binding.defined_at == UINT32_MAX) {
        binding.defined_at = start + 1;
        return name(path);
      }
    }
    target(path);
    facts_[id].set(facts_[path].traits & kRewritten);
  }

  // A condition that is known at build time drops the clauses that it rules out, unanalyzed.
  void if_statement(NodeId id) {
    // Each such condition nests the rest of the chain one level deeper.
    constexpr int kMostPreceded = 8;
    int preceded = 0;
    bool decided = false;
    bool inert = true;
    for (const NodeId clause : tree_.children(id)) {
      const NodeId first = tree_[clause].first;
      const bool conditional = tree_[first].kind != Kind::Block;
      Fact& fact = facts_[clause];
      if (decided) {
        fact.set(kDropped | kRewritten);
      } else if (conditional) {
        expression(first);
        fact.set(facts_[first].traits & kRewritten);
        if (facts_[first].has(kPreceded) && ++preceded > kMostPreceded)
          facts_[first].set(kEnclosed);
        if (const Value* value = facts_[first].has(kBuildTime) ? out_.constant(first) : nullptr) {
          decided = is_truthy(*value);
          fact.set(decided ? kCertain : kDropped);
        }
      }
      if (!fact.has(kDropped)) {
        const NodeId body = conditional ? tree_[first].next : first;
        block(body);
        fact.set(facts_[body].traits & kRewritten);
        inert = false;
      }
      facts_[id].set(fact.traits & kRewritten);
    }
    if (inert) facts_[id].set(kInert);
  }

  // Also takes a `while`, which is a loop without names.
  void for_statement(NodeId id) {
    Operands operands;
    const NodeId body = tree_.body_of(id);
    values(operands, tree_.after_names(id));
    const size_t mark = scope_.active().size();
    declare_names(id);
    loop_body(body);
    scope_.shrink(mark);
    facts_[id] = operands.fact;
    facts_[id].set(facts_[body].traits & kRewritten);
  }

  void repeat_statement(NodeId id) {
    const NodeId body = tree_[id].first;
    const NodeId condition = tree_[body].next;
    const size_t mark = scope_.active().size();
    loop_body(body);
    const auto hide = [&](bool hidden) {
      for (size_t i = mark; i < scope_.active().size(); ++i) {
        bindings_[scope_.active()[i].symbol].hidden = hidden;
      }
    };
    const bool continues = facts_[body].has(kContinues);
    hide(continues);
    in_until_ += continues ? 1 : 0;
    expression(condition);
    in_until_ -= continues ? 1 : 0;
    hide(false);
    scope_.shrink(mark);
    facts_[id].set((facts_[body].traits | facts_[condition].traits) & kRewritten);
  }

  // ---- Declarations

  // Declares classes, enums and a module's functions, which are in scope from the top of the file.
  void hoist() {
    std::vector<bool> taken(tree_.names.size());
    for (NodeId id : tree_.children(tree_.root)) {
      NameId name = kNoName;
      bool is_certain = true;
      if (tree_[id].kind == Kind::Declared) {
        const Declaration& declared = declarations_[tree_[id].value];
        if (declared.form == Form::Class || declared.form == Form::Enum) name = declared.name;
        is_certain = std::ranges::none_of(
            declared.decorators, [&](const auto& each) { return core_of(each) == Core::If; });
        id = declared.form <= Form::Const ? declared.node : 0;
      }
      const NodeId first = tree_[id].first;
      if (tree_[id].kind == Kind::FunctionStatement && tree_[first].kind == Kind::Global &&
          out_.syntax.is_module) {
        name = tree_[first].value;
      } else if (tree_[id].kind != Kind::NumericFor && tree_[id].kind != Kind::GenericFor) {
        for (NodeId part = first; tree_[part].kind == Kind::Declare; part = tree_[part].next) {
          if (is_certain) taken[tree_.name_of(tree_[part])] = true;
        }
      }
      if (name == kNoName || taken[name]) continue;
      taken[name] = true;
      const SymbolId symbol = new_symbol(name);
      bindings_[symbol].role = Role::Hoisted;
      declare(symbol);
    }
    // An `@if` on an import may come before the import of what it reads.
    for (const Declaration& declared : declarations_) {
      if (declared.form == Form::Import && declared.decorators.empty()) import_meta(declared);
    }
  }

  bool is_hoisted_function(NodeId statement) const {
    const Node& path = tree_[tree_[statement].first];
    return depth_ == 1 && out_.syntax.is_module && path.kind == Kind::Global &&
           bindings_[scope_.resolve(path.value)].role == Role::Hoisted;
  }

  void declaration(NodeId id) {
    const Declaration& declared = declarations_[tree_[id].value];
    facts_[id].set(kRewritten | kInert);
    if (declared.form == Form::Import) return import(declared);
    if (declared.has(dialect::kAmbient)) return ambient(declared, "", nullptr);
    if (!survives(declared)) return delete_names(declared);
    Treatment& planned = out_.plan(declared);
    core_decorators(declared);
    switch (declared.form) {
      case Form::Function: function_declaration(declared, tree_[id].at); break;
      case Form::Local:
      case Form::Const: local_declaration(declared); break;
      case Form::Class: class_declaration(declared); break;
      case Form::Enum: enumeration(declared); break;
      case Form::Overload: {
        const Node& next = tree_[tree_[id].next];
        check_overload(declared, next.kind == Kind::Declared ? &declarations_[next.value] : nullptr,
                       tree_[id].next);
        break;
      }
      case Form::Interface:
        if (!interfaces_.emplace(block_, declared.name).second) {
          out_.report(
              E1031,
              std::format("the interface `{}` is declared twice", tree_.names[declared.name]),
              declared);
        }
        for (const auto inner : declared.members) ambient(declarations_[inner], "", nullptr);
        [[fallthrough]];
      default:
        type_names_.insert(declared.name);
        planned.item.kind = Export::Kind::Type;
        publish(declared, 0);
    }
    if (declared.form != Form::Class && !planned.item.stripped) user_decorators(declared);
    if (declared.form == Form::Function && !planned.item.stripped) {
      sites_.functions.push_back(
          {out_.function_of(declared), tree_[declared.node].first, declared.node, &declared});
    }
    const bool inert = declared.form <= Form::Const   ? facts_[declared.node].has(kInert)
                       : declared.form == Form::Class ? planned.inert
                                                      : true;
    if (!inert || !planned.applied.empty() || planned.has(Core::Global)) facts_[id].clear(kInert);
  }

  // Keeps the names of a declaration that `@if` deletes, so that a use of one is an error and not a
  // read of a global.
  void delete_names(const Declaration& declared) {
    const auto delete_name = [&](NameId name) {
      const SymbolId visible = scope_.resolve(name);
      bindings_[visible].was_deleted = true;
      if (visible != 0) return;
      const SymbolId symbol = new_symbol(name);
      bindings_[symbol].role = Role::Deleted;
      declare(symbol);
    };
    if (declared.form == Form::Class || declared.form == Form::Enum) delete_name(declared.name);
    if (declared.form == Form::Import && !declared.has(dialect::kTypesOnly)) {
      for (const dialect::Entry& entry : declared.entries)
        delete_name(tree_.name_of(tree_[entry.node]));
    }
    if (declared.form > Form::Const) return;
    NodeId name = tree_[declared.node].first;
    if (tree_[name].kind == Kind::Global) {
      const SymbolId visible = scope_.resolve(declared.name);
      bindings_[visible].was_deleted = true;
      if (visible == 0) mark_path(name, &out_.plan(declared));
    }
    for (; tree_[name].kind == Kind::Declare; name = tree_[name].next) {
      delete_name(tree_.name_of(tree_[name]));
    }
  }

  void local_declaration(const Declaration& declared) {
    Treatment& planned = out_.plan(declared);
    const size_t mark = scope_.active().size();
    statement(declared.node);
    const NodeId value = tree_.after_names(declared.node);
    bool undecided = planned.undecided;
    if (declared.form == Form::Const) {
      undecided |= out_.is(value) == Is::Undecided;
      const Value* known = undecided ? nullptr : out_.constant(value);
      if (known != nullptr && known->text.size() <= kLongestConstant) {
        planned.item.kind = Export::Kind::Constant;
        planned.item.value = *known;
      }
    }
    if (declared.has(kExported) && tree_[declared.node].kind == Kind::Local) {
      planned.item.is_flavor = tree_.second(declared.node) == value && is_flavor(out_, value, true);
    }
    if (undecided && declared.has(kExported)) out_.scan.exports_are_final = false;
    bool hides_path = false;
    for (size_t i = mark; i < scope_.active().size(); ++i) {
      const Scope::Entry& entry = scope_.active()[i];
      if (declared.form == Form::Const) bindings_[entry.symbol].role = Role::Const;
      bindings_[entry.symbol].meaning = undecided ? kUndecided : meaning_of(planned.item);
      publish(declared, entry.symbol);
      hides_path |= out_.meanings[bindings_[entry.hidden].meaning].is > Is::Constant;
    }
    // What it may not hide after all must still be seen to be read.
    if (planned.undecided && hides_path) scope_.shrink(mark);
  }

  void function_declaration(const Declaration& declared, uint32_t start) {
    Treatment& planned = out_.plan(declared);
    const NodeId path = tree_[declared.node].first;
    const NodeId body = tree_[path].next;
    planned.item.kind = Export::Kind::Function;
    function_statement(declared.node, start);
    if (planned.has(Core::DebugOnly)) debug_only(declared, body);
    if (planned.item.deprecated) debug();
    const Kind kind = tree_[path].kind;
    if (kind == Kind::Declare || kind == Kind::Variable) {
      bindings_[tree_[path].value].meaning = meaning_of(planned.item);
      publish(declared, tree_[path].value);
    } else if (kind != Kind::Method) {
      mark_path(path, &planned);
    }
    if (!planned.item.stripped) function(body, path);
  }

  // Gives the local of a class or an enum: the hoisted one, or a new one if that is taken.
  SymbolId define(const Declaration& declared) {
    SymbolId symbol = scope_.resolve(declared.name);
    if (bindings_[symbol].role == Role::Hoisted && bindings_[symbol].defined_at == UINT32_MAX) {
      bindings_[symbol].defined_at = 0;
    } else {
      declare(symbol = new_symbol(declared.name));
    }
    return out_.plan(declared).symbol = symbol;
  }

  void enumeration(const Declaration& declared) {
    Treatment& planned = out_.plan(declared);
    enum_members(declared);
    const SymbolId symbol = define(declared);
    bindings_[symbol].meaning = planned.undecided ? kUndecided : meaning_of(planned.item);
    if (declared.has(kExported) || planned.has(Core::Global)) use(symbol);
    publish(declared, symbol);
  }

  void enum_members(const Declaration& declared) {
    Treatment& planned = out_.plan(declared);
    std::map<std::string, Value> members;
    std::set<std::string> seen;
    Value previous = Value::of(0.0);
    for (const dialect::Entry& entry : declared.entries) {
      const std::string name(tree_.names[entry.name]);
      const auto refuse = [&](Code code, std::string_view reason) {
        out_.report(code, std::format("`{}` {}", name, reason),
                    tree_.place(entry.at, static_cast<uint32_t>(name.size())));
      };
      Value value = Value::of(previous.number + 1);
      if (entry.node != 0) {
        expression(entry.node);
        planned.undecided |= out_.is(entry.node) == Is::Undecided;
        const Value* given = out_.constant(entry.node);
        value = given != nullptr ? *given : Value{};
      }
      if (value.type != Value::Type::Number && value.type != Value::Type::String) {
        refuse(E3010, "needs a constant number or string");
      } else if (!members.empty() && value.type != previous.type) {
        refuse(E3010, entry.node == 0 ? "needs a value, as the enum holds strings"
                                      : "mixes numbers and strings in one enum");
      } else if (members.contains(name) || !seen.insert(lua_text(value)).second) {
        refuse(E3011, "repeats the name or the value of an earlier member");
      } else {
        previous = value;
      }
      planned.members.push_back(value);
      members.emplace(name, std::move(value));
    }
    if (planned.undecided) return;
    planned.item.kind = Export::Kind::Enum;
    planned.item.value.type = Value::Type::Table;
    for (auto& [name, value] : members) planned.item.value[name] = std::move(value);
  }

  // Adds a declaration to the exports, if it is one. `symbol` is 0 for a type.
  void publish(const Declaration& declared, SymbolId symbol) {
    if (!declared.has(kExported)) return;
    const Treatment& planned = out_.plan(declared);
    const std::string name(tree_.names[symbol != 0 ? tree_.symbols[symbol].name : declared.name]);
    if (planned.undecided) out_.scan.exports_are_final = false;
    if (symbol == 0) {
      out_.lowered.exports.try_emplace(name, planned.item);
    } else {
      bindings_[symbol].exported = true;
      out_.lowered.exports[name] = planned.item;
    }
  }

  // What follows an overload, be it the declaration `next` or `statement`, must have its name.
  void check_overload(const Declaration& declared, const Declaration* next, NodeId statement = 0) {
    const Kind kind = tree_[statement].kind;
    const bool is_plain = kind == Kind::LocalFunction || kind == Kind::FunctionStatement;
    if (is_plain ? tree_.name_of(tree_[tree_[statement].first]) == declared.name
                 : next != nullptr && next->name == declared.name &&
                       (next->form == declared.form || next->form == Form::Function)) {
      return;
    }
    out_.report(E3047,
                std::format("the implementation of `{}` must follow its overloads",
                            tree_.names[declared.name]),
                declared);
  }

  // ---- Imports, and declarations of what is defined elsewhere

  // Null during a scan, and for an import that leads nowhere.
  const ImportedModule* imported(uint32_t position) const {
    if (out_.scanning() || position >= out_.context->imports.size()) return nullptr;
    const ImportedModule& module = out_.context->imports[position];
    return module.kind != ImportedModule::Kind::Missing ? &module : nullptr;
  }

  void import(const Declaration& declared) {
    const std::string& specifier = out_.constant(declared.node)->text;
    Treatment& planned = out_.plan(declared);
    if (specifier != kMeta) {
      planned.import = static_cast<uint32_t>(out_.scan.imports.size());
      const auto kind = declared.has(dialect::kOrderOnly)   ? Import::Kind::Order
                        : declared.has(dialect::kTypesOnly) ? Import::Kind::Types
                                                            : Import::Kind::Values;
      out_.scan.imports.push_back({specifier, kind, {}, out_.place(declared.node)});
    }
    if (!survives(declared)) return delete_names(declared);
    core_decorators(declared);
    user_decorators(declared);
    if (specifier == kMeta) {
      if (!declared.decorators.empty()) import_meta(declared);
      return;
    }
    out_.lowered.kept_imports.push_back(planned.import);
    for (const dialect::Entry& entry : declared.entries) import_name(declared, entry);
  }

  void import_meta(const Declaration& declared) {
    if (out_.constant(declared.node)->text != kMeta || declared.has(dialect::kTypesOnly)) return;
    const std::vector<std::string> exports = {"addon",  "asset",    "build",
                                              "config", "features", "flavor"};
    for (const dialect::Entry& entry : declared.entries) {
      ValuePath path;
      if (!declared.has(dialect::kWholeModule)) path.emplace_back(tree_.names[entry.name]);
      // The standard library also reads the profile's keys.
      const bool trusted =
          !out_.scanning() && out_.context->origin >= ModuleContext::Origin::Standard;
      if (!path.empty() && !trusted && !std::ranges::binary_search(exports, path[0])) {
        out_.report(E1012, std::format("`{}` exports no `{}`", kMeta, path[0]),
                    tree_.place(entry.at, static_cast<uint32_t>(path[0].size())),
                    suggest(path[0], exports));
      }
      const SymbolId symbol = tree_[entry.node].value;
      bindings_[symbol].role = Role::Import;
      bindings_[symbol].import = kMetaImport;
      bindings_[symbol].meaning = out_.add({.is = Is::Setting, .path = std::move(path)});
      declare(symbol);
    }
  }

  void import_name(const Declaration& declared, const dialect::Entry& entry) {
    const uint32_t position = out_.plan(declared).import;
    const ImportedModule* module = imported(position);
    const SymbolId symbol = tree_[entry.node].value;
    const NameId local = tree_.symbols[symbol].name;
    const bool whole = declared.has(dialect::kWholeModule);
    const std::string name(tree_.names[entry.name]);
    const Export* item = nullptr;
    if (!whole) out_.scan.imports[position].names.push_back(name);
    if (module != nullptr && module->exports.contains(name) && !whole) {
      item = &module->exports.at(name);
    } else if (module != nullptr && declared.has(dialect::kTypesOnly) &&
               module->id.starts_with("wowlua:")) {
      // As with any type that we do not know, its name does no harm.
    } else if (module != nullptr && !whole && module->id.starts_with("wowlua:") && name[0] >= 'A' &&
               name[0] <= 'Z') {
      unknown_imports_.emplace_back(
          symbol, diagnose(E1012, std::format("`{}` exports no `{}`", module->id, name),
                           tree_.place(entry.at, static_cast<uint32_t>(name.size()))));
    } else if (module != nullptr && (!whole || module->kind == ImportedModule::Kind::Script)) {
      const bool script = module->kind == ImportedModule::Kind::Script;
      out_.report(
          E1012,
          std::format("`{}` exports {}", out_.scan.imports[position].specifier,
                      whole ? "nothing" : std::format("no `{}`", name)),
          tree_.place(entry.at, static_cast<uint32_t>(name.size())),
          script ? "load it first with `import _`, or describe it with `declare module`" : "");
    }
    if (declared.has(dialect::kTypesOnly) ||
        (item != nullptr && item->kind == Export::Kind::Type)) {
      type_names_.insert(local);
      return;
    }
    const SymbolId hidden = scope_.resolve(local);
    Binding& binding = bindings_[symbol];
    binding.role = Role::Import;
    binding.import = position;
    if (whole) {
      binding.meaning = out_.add({Is::Module});
      if (out_.meanings[bindings_[hidden].meaning].is == Is::Module) binding.twin = hidden;
    } else {
      binding.original = entry.name;
      binding.lazy = module != nullptr && module->lazy;
      binding.meaning = library_meaning(position, name,
                                        {entry.at, entry.at + static_cast<uint32_t>(name.size())});
      if (binding.meaning == 0)
        binding.meaning = out_.scanning() ? kUndecided : item != nullptr ? meaning_of(*item) : 0;
    }
    declare(symbol);
  }

  // A capitalized name that a standard module does not export may be one of its types. That is
  // accepted if the file mentions the name again, but never as a value.
  void check_unknown_imports() {
    if (unknown_imports_.empty()) return;
    std::map<std::string_view, int> mentions;
    for_each_word(tree_.source, [&](std::string_view word) { ++mentions[word]; });
    for (auto& [symbol, fault] : unknown_imports_) {
      const Symbol& local = tree_.symbols[symbol];
      if (local.first_use != UINT32_MAX || mentions[tree_.names[local.name]] < 2)
        out_.lowered.diagnostics.push_back(std::move(fault));
    }
  }

  // Imports that would take a function past Lua's limits are read at each use, through one table.
  void relieve_closures() {
    const auto gather_import = [&](SymbolId symbol) {
      Binding& binding = bindings_[symbol];
      if (binding.import == kMetaImport) return;
      binding.lazy = out_.gathers_imports = out_.near_limits = true;
    };
    std::vector<SymbolId> all;
    for (SymbolId symbol = 1; symbol < bindings_.size(); ++symbol) {
      if (bindings_[symbol].role == Role::Import && tree_.symbols[symbol].reads > 0)
        all.push_back(symbol);
    }
    // Fields' initializers and decorators go into functions that the walk has not counted.
    const auto is_wrapped = [](const Declaration& declared) {
      return declared.form == Form::Field || !declared.decorators.empty();
    };
    if (out_.near_limits ||
        (all.size() > kManyUpvalues && std::ranges::any_of(declarations_, is_wrapped))) {
      std::ranges::for_each(all, gather_import);
    }
    for (const FunctionInfo& closure : closures_)
      out_.near_limits |= closure.upvalues > kManyUpvalues;
    for (const auto& [captor, symbol] : captured_imports_) {
      if (closures_[captor].upvalues > kManyUpvalues) gather_import(symbol);
    }
  }

  void collect_deferred(NodeId function, const std::string& name) {
    uint32_t position = 0;
    for (const NodeId id : tree_.children(function)) {
      if (!tree_[id].has(kImplicit)) ++position;
      if (tree_[id].has(kDeferred)) out_.scan.deferred.emplace_back(name, position);
    }
  }

  // A `declare`, which describes something that is defined elsewhere. `prefix` is the path of its
  // namespace, and `module` holds the exports of the `declare module` that it stands in.
  void ambient(const Declaration& declared, const std::string& prefix, Exports* module) {
    if (!survives(declared)) return;
    core_decorators(declared);
    user_decorators(declared);
    Treatment& planned = out_.plan(declared);
    const std::string name(declared.name != kNoName ? tree_.names[declared.name] : "");
    const bool is_global = module == nullptr && prefix.empty();
    Exports* inner_module = nullptr;
    switch (declared.form) {
      case Form::Module:
        inner_module = &out_.scan.declared_modules[out_.constant(declared.node)->text];
        break;
      case Form::Method: collect_deferred(declared.node, name); break;
      case Form::AmbientFunction: {
        const bool is_method = tree_[declared.path].kind == Kind::Method;
        std::string path;
        walk_up(tree_, declared.path,
                [&](NodeId id) { path.append(path.empty() ? "" : ".").append(out_.name_of(id)); });
        collect_deferred(declared.node, is_method ? name : prefix + path);
        planned.item.kind = Export::Kind::Function;
        if (is_global && !is_method) mark_path(declared.path, &planned);
        break;
      }
      case Form::AmbientValue:
        if (is_global && planned.item.deprecated) {
          marked_[std::format("g{}", declared.name)] = &planned;
          is_marked_[declared.name] = true;
        }
        break;
      case Form::AmbientClass:
        if (planned.widget.empty() && declared.node != 0)
          planned.widget = native_type(declared.node);
        if (!planned.widget.empty()) out_.scan.declared_widgets[name] = planned.widget;
        if (planned.widget.empty() && tree_[declared.node].kind == Kind::Global)
          out_.scan.declared_bases[name] = out_.name_of(declared.node);
        planned.item.kind = Export::Kind::Class;
        planned.item.shape.complete = false;
        break;
      case Form::Enum: enum_members(declared); break;
      case Form::Interface:
      case Form::Alias: planned.item.kind = Export::Kind::Type; break;
      default: break;
    }
    if (module != nullptr) (*module)[name] = planned.item;
    const std::string inner_prefix = declared.form == Form::Namespace ? prefix + name + "." : "";
    for (const auto inner : declared.members)
      ambient(declarations_[inner], inner_prefix, inner_module);
  }

  // ---- Decorators

  bool imports_debug(const Binding& binding) const {
    return binding.role == Role::Import && binding.import != kMetaImport &&
           out_.scan.imports[binding.import].specifier == "wowlua:debug";
  }

  // Which of the compiler's own decorators this is, if any.
  std::optional<Core> core_of(const Decorator& decorator) const {
    const Node& path = tree_[decorator.path];
    if (path.kind == Kind::Global && core_named(out_.name_of(decorator.path)))
      return core_named(out_.name_of(decorator.path));
    // `wowlua:debug` has other names for some.
    const Node& root = path.kind == Kind::Field ? tree_[path.first] : path;
    const Binding& binding = bindings_[root.kind == Kind::Global ? scope_.resolve(root.value) : 0];
    if (!imports_debug(binding)) return std::nullopt;
    const NameId name = path.kind == Kind::Field ? path.value : binding.original;
    return name != kNoName ? core_named(tree_.names[name]) : std::nullopt;
  }

  // Decides its `@if`, and returns whether it is kept.
  bool survives(const Declaration& declared) {
    for (const Decorator& decorator : declared.decorators) {
      if (!out_.plan(declared).deleted && core_of(decorator) == Core::If)
        condition(declared, decorator);
    }
    return !out_.plan(declared).deleted;
  }

  void condition(const Declaration& declared, const Decorator& decorator) {
    const NodeId test = out_.first_argument(decorator);
    if (test == 0 || tree_[test].next != 0) {
      return out_.report(E3021, "`@if` takes one condition", decorator.span);
    }
    read_constant_ = false;
    const size_t reads = out_.lowered.meta_reads.size();
    expression(test);
    const Value* value = out_.constant(test);
    if (declared.form == Form::Import && read_constant_) {
      out_.report(E1040, "the condition of an import can read only `wowlua:meta`", test);
    } else if (value != nullptr) {
      out_.plan(declared).deleted = !is_truthy(*value);
    } else if (out_.scanning()) {
      out_.plan(declared).undecided = true;
    } else if (std::ranges::none_of(std::span(out_.lowered.meta_reads).subspan(reads),
                                    [](const ValuePath& path) { return path[0] == "flavor"; })) {
      out_.report(E1040, "this condition cannot be decided at build time", test,
                  "it may use literals, constants and values of `wowlua:meta`");
    } else if (!out_.context->path.ends_with(".d.wowlua")) {
      out_.report(E1039, "`@if` cannot test `flavor` when one build serves all flavors", test,
                  "use an `if` statement, or set `build.flavor-mode` to `split`");
    }
  }

  void core_decorators(const Declaration& declared) {
    for (const Decorator& decorator : declared.decorators) {
      const std::optional<Core> core = core_of(decorator);
      if (!core) continue;
      const CoreDecorator& known = kCore[static_cast<size_t>(*core)];
      const bool single = tree_[decorator.path].kind == Kind::Global;
      const Binding& binding = bindings_[single ? scope_.resolve(tree_[decorator.path].value) : 0];
      if (&binding != bindings_.data() && !imports_debug(binding)) {
        out_.report(
            W3021,
            std::format("`@{}` is the core decorator, not the local of that name", known.name),
            decorator.path, "rename the local");
      }
      if ((known.targets & forms(declared.form)) == 0) {
        out_.report(E3021, std::format("`@{}` applies only to {}", known.name, known.meant_for),
                    decorator.span);
        continue;
      }
      out_.plan(declared).core.emplace_back(&decorator, *core);
      core_decorator(declared, decorator, *core);
    }
  }

  void core_decorator(const Declaration& declared, const Decorator& decorator, Core core) {
    Treatment& planned = out_.plan(declared);
    switch (core) {
      case Core::Global: planned.global = text_argument(decorator, false); break;
      case Core::Deprecated: planned.item.deprecated = text_argument(decorator, false); break;
      case Core::Widget: planned.widget = text_argument(decorator, true); break;
      case Core::OnDemand: text_argument(decorator, true); break;
      case Core::Script: script(declared, decorator); break;
      case Core::Reflect:
        need_reflection("@reflect", out_.place(decorator.span));
        // Other modules can find a reflected class by name, so it must not be shaken out.
        planned.inert &= tools_.reflection == Coverage::None;
        break;
      case Core::Intrinsic:  // names a slice of the runtime that the declaration needs
        if (!out_.scanning() && out_.context->origin < ModuleContext::Origin::Standard) {
          out_.report(E3033, "`@intrinsic` belongs to the standard library", decorator.span);
        } else {
          out_.lowered.slices.push_back(text_argument(decorator, true));
        }
        break;
      default: break;
    }
  }

  std::string text_argument(const Decorator& decorator, bool required) {
    const NodeId argument = out_.first_argument(decorator);
    if (argument == 0 && !required) return {};
    if (argument != 0) expression(argument);
    if (out_.is(argument) == Is::Undecided) out_.scan.exports_are_final = false;
    const Value* value = argument != 0 ? out_.constant(argument) : nullptr;
    if (value != nullptr && value->type == Value::Type::String) return value->text;
    out_.report(E3021, std::format("`@{}` takes a constant string", out_.name_of(decorator.path)),
                decorator.span);
    return {};
  }

  void script(const Declaration& declared, const Decorator& decorator) {
    const ClassShape* shape =
        declared.has(dialect::kAmbient) ? nullptr : &out_.plan(*frame_.owner).item.shape;
    if (shape == nullptr || declared.has(dialect::kStatic) ||
        (shape->complete && shape->widget.empty())) {
      return out_.report(E3021, "`@script` applies only to an instance method of a widget class",
                         decorator.span);
    }
    Treatment::Script result{text_argument(decorator, true), false};
    const NodeId options = result.name.empty() ? 0 : tree_[tree_.second(decorator.expression)].next;
    bool valid = options == 0 || (tree_[options].kind == Kind::Table && tree_[options].next == 0);
    for (const NodeId item : tree_.children(valid ? options : 0)) {
      const Kind value = tree_[tree_[item].first].kind;
      valid &=
          tree_[item].kind == Kind::NamedItem && out_.name_of(item) == "hook" && is_literal(value);
      result.hook = value == Kind::True;
    }
    if (!valid) out_.report(E3021, "the options of `@script` are `{ hook = true }`", options);
    out_.plan(declared).scripts.push_back(std::move(result));
  }

  // Analyzes the decorators that are functions, and so run in the game.
  void user_decorators(const Declaration& declared) {
    const bool has_value = (declared.form == Form::Function || declared.form == Form::Class ||
                            declared.form >= Form::Field) &&
                           !declared.has(dialect::kAmbient);
    for (const Decorator& decorator : declared.decorators) {
      if (core_of(decorator)) continue;
      if (!has_value) {
        out_.report(E3021, "this decorator applies only to a function, a class or a member of one",
                    decorator.span);
        continue;
      }
      expression(decorator.expression);
      const NodeId root = tree_.leftmost(decorator.path);
      if (tree_[root].kind == Kind::Global &&
          (out_.name_of(root) != "_G" || root == decorator.path)) {
        out_.report(E3020, std::format("no local or import is named `{}`", out_.name_of(root)),
                    root,
                    std::format("import it, or write `@_G.{}` for a global", out_.name_of(root)));
      }
      const std::optional<Provenance> from = out_.provenance(decorator.path);
      const bool registers =
          from && from->specifier.starts_with("wowlua:") && is_one_of(from->name, kRegistering);
      out_.plan(declared).applied.push_back({&decorator, registers});
    }
  }

  void debug_only(const Declaration& declared, NodeId function) {
    if (tree_[function].has(kReturns)) {
      out_.report(E3032, "a `@debugOnly` function cannot return a value", declared);
    }
    out_.plan(declared).item.debug_only = true;
    out_.plan(declared).item.stripped = !debug() && !out_.scanning();
    if (declared.has(dialect::kExported)) out_.scan.exports_are_final = false;
  }

  // ---- Classes

  void class_declaration(const Declaration& declared) {
    Treatment& planned = out_.plan(declared);
    ClassShape& shape = planned.item.shape;
    if (declared.node != 0) base(declared);
    planned.item.kind = Export::Kind::Class;
    shape.is_abstract = declared.has(kAbstract);
    shape.is_global |= planned.has(Core::Global);
    const SymbolId symbol = define(declared);
    bindings_[symbol].meaning = planned.undecided ? kUndecided : meaning_of(planned.item);
    user_decorators(declared);
    own_members_.clear();
    frame_.owner = &declared;
    for (size_t i = 0; i < declared.members.size(); ++i) {
      const Declaration& inner = declarations_[declared.members[i]];
      if (!survives(inner)) continue;
      if (out_.plan(inner).undecided) out_.scan.exports_are_final = false;
      core_decorators(inner);
      if (!inner.has(dialect::kOverload)) {
        member(inner);
      } else {
        const bool last = i + 1 == declared.members.size();
        check_overload(inner, last ? nullptr : &declarations_[declared.members[i + 1]]);
      }
      for (const NodeId id : tree_.children(inner.has(dialect::kOverload) ? inner.node : 0)) {
        if (tree_[id].has(kProperty)) out_.report(E0101, "an overload cannot declare a field", id);
      }
    }
    frame_.owner = nullptr;
    for (const auto& [name, kinds] : shape.members) {
      if (shape.is_abstract || (kinds & ClassShape::kUnimplemented) == 0) continue;
      out_.report(E3003,
                  std::format("`{}` does not implement the abstract `{}`",
                              tree_.names[declared.name], name),
                  declared, "implement it, or declare the class `abstract`");
    }
    publish(declared, symbol);
  }

  // Empty unless the path is a global that names a native widget type.
  std::string native_type(NodeId path) {
    if (tree_[path].kind != Kind::Global) return {};
    std::string name(out_.name_of(path));
    if (std::ranges::contains(kNativeTypes, name)) return name;
    if (out_.scan.declared_widgets.contains(name)) return out_.scan.declared_widgets.at(name);
    out_.scan.global_bases.push_back(name);
    out_.scan.exports_are_final = false;
    return !out_.scanning() && out_.context->widgets.contains(name) ? out_.context->widgets.at(name)
                                                                    : "";
  }

  void base(const Declaration& declared) {
    // Each class has a copy of what it inherits.
    constexpr size_t kMostInherited = 1000;
    Treatment& planned = out_.plan(declared);
    ClassShape& shape = planned.item.shape;
    const NodeId path = declared.node;
    expression(path);
    const Export* item = out_.meaning(path).item;
    planned.base = Treatment::Base::Class;
    if (item != nullptr && item->kind == Export::Kind::Class) {
      planned.inherited = &item->shape;
      if (item->shape.members.size() <= kMostInherited) {
        shape = item->shape;
        return;
      }
      shape.widget = item->shape.widget;
    } else if (const std::string native = native_type(path); !native.empty()) {
      planned.base = Treatment::Base::Native;
      shape.widget = native;
      return;
    } else if ((item != nullptr && item->kind == Export::Kind::Enum) ||
               out_.is(path) == Is::Constant ||
               (tree_[path].kind == Kind::Global && type_names_.contains(tree_[path].value))) {
      out_.report(E3008,
                  std::format("`{}` is not a class that exists at run time", out_.name_of(path)),
                  path, "an interface goes after `implements`; a class needs a plain `import`");
    }
    if (out_.is(path) == Is::Undecided) out_.scan.exports_are_final = false;
    shape.complete = planned.inert = false;
  }

  void member(const Declaration& declared) {
    Treatment& planned = out_.plan(declared);
    Treatment& owner = out_.plan(*frame_.owner);
    const bool is_static = declared.has(dialect::kStatic);
    if (declared.form == Form::Constructor) {
      if (std::exchange(own_members_["__init"], uint8_t{ClassShape::kMethod}) != 0)
        out_.report(E3046, "the class has a constructor already", declared);
      for (const NodeId id : tree_.children(declared.node)) {
        if (!tree_[id].has(kProperty)) continue;
        add_member(declared, tree_.name_of(tree_[id]), ClassShape::kField, out_.place(id));
      }
      if (is_static || declared.has(kAbstract)) {
        return out_.report(E0101, "a constructor cannot be static or abstract", declared);
      }
    } else {
      check_member_name(declared);
      const uint8_t kind = declared.form == Form::Field    ? ClassShape::kField
                           : declared.form == Form::Method ? ClassShape::kMethod
                           : declared.form == Form::Getter ? ClassShape::kGetter
                                                           : ClassShape::kSetter;
      add_member(declared, declared.name, kind, out_.place(declared));
    }
    if (planned.has(Core::DebugOnly)) debug_only(declared, declared.node);
    if (!planned.item.stripped) user_decorators(declared);
    owner.inert &= planned.applied.empty();
    if (declared.form == Form::Method && (declared.has(kAbstract) || planned.item.deprecated))
      debug();
    if (is_static && planned.item.deprecated) {
      planned.item.debug_only = false;
      marked_[std::format("{}.l{}", declared.name, owner.symbol)] = &planned;
      is_marked_[declared.name] = true;
    }
    if (declared.node == 0 || planned.item.stripped) return;
    frame_.member = &declared;
    if (declared.form == Form::Field && is_static) {
      expression(declared.node);
      owner.inert &= facts_[declared.node].has(kInert);
    } else if (declared.form == Form::Field || !declared.has(kAbstract)) {
      if (declared.form != Form::Field)
        sites_.functions.push_back({declared.node, 0, 0, &declared, frame_.owner});
      postponed_.push_back({declared.node, newest(), frame_});
    }
    frame_.member = nullptr;
  }

  void check_member_name(const Declaration& declared) {
    const std::string_view name = tree_.names[declared.name];
    const bool is_widget = !out_.plan(*frame_.owner).item.shape.widget.empty();
    const bool is_metamethod = declared.form == Form::Method && !declared.has(dialect::kStatic) &&
                               name.starts_with("__") && std::ranges::contains(kMetamethods, name);
    if (is_metamethod && is_widget) {
      out_.report(E3007, "a widget keeps the game's metatable, so it can have no metamethod",
                  declared);
    } else if (!is_metamethod && (name == "new" || name.starts_with("__"))) {
      out_.report(E3004, std::format("the name `{}` is reserved in a class", name), declared);
    } else if (is_widget && name == "adopt" && declared.form == Form::Method &&
               !declared.has(dialect::kStatic)) {
      out_.report(E3004, "the name `adopt` is reserved in a widget class", declared);
    } else if (declared.form >= Form::Getter && is_widget) {
      out_.report(E3043, "a widget keeps the game's metatable, so it can have no accessor",
                  declared);
    }
  }

  // Adds a member to the shape of its class, and checks it against the others of that name.
  void add_member(const Declaration& declared, NameId name, uint8_t kind, const Place& where) {
    constexpr uint8_t kRoutine = ClassShape::kMethod | ClassShape::kAccessor;
    ClassShape& shape = out_.plan(*frame_.owner).item.shape;
    const bool is_static = declared.has(dialect::kStatic);
    const std::string key = (is_static ? "static " : "") + std::string(tree_.names[name]);
    uint8_t& all = shape.members[key];
    uint8_t& own = own_members_[key];
    const ClassShape* base = out_.plan(*frame_.owner).inherited;
    const uint8_t inherited =
        base != nullptr ? base->kinds(tree_.names[name], is_static) : uint8_t{0};
    const uint8_t namesake = shape.kinds(tree_.names[name], !is_static);
    const bool is_field = kind == ClassShape::kField;
    const auto refuse = [&](Code code, std::string_view reason) {
      out_.report(code, std::format("`{}` {}", tree_.names[name], reason), where);
    };
    if ((all & (is_field ? kRoutine : uint8_t{ClassShape::kField})) != 0) {
      refuse(E3042, "is both a field and a method or accessor");
    } else if (is_static ? (namesake & ClassShape::kMethod) != 0
                         : kind == ClassShape::kMethod && namesake != 0) {
      refuse(E3042, "is both a method and a static member, which share the class's table");
    } else if ((own & kind) != 0) {
      refuse(E3046, "is declared twice");
    } else if (own != 0 && ((own | kind) & ClassShape::kMethod) != 0) {
      refuse(E3042, "is both a method and an accessor of this class");
    } else if (is_field) {
      // A field needs no `override`.
    } else if (!declared.has(dialect::kOverride)) {
      const uint8_t redefined = kind == ClassShape::kMethod ? kRoutine : kind | ClassShape::kMethod;
      if (!is_static && (inherited & redefined) != 0) {
        refuse(E3005, "redefines an inherited member, so it needs `override`");
      }
    } else if (inherited == 0 && shape.complete && shape.widget.empty()) {
      refuse(E3005, "has `override`, but no ancestor has that member");
    }
    own |= kind;
    if (kind == ClassShape::kMethod) all = 0;  // it replaces any accessors
    all = static_cast<uint8_t>((all | kind) & ~ClassShape::kUnimplemented);
    if (declared.has(kAbstract) && !is_field) all |= ClassShape::kUnimplemented;
  }

  // Finds the `super(…)` of a constructor, before which `self` cannot be used.
  void find_super_call(NodeId block) {
    if (out_.plan(*frame_.owner).base == Treatment::Base::None) return;
    for (const NodeId id : tree_.children(block)) {
      const Node& callee = tree_[tree_[tree_[id].first].first];
      if (tree_[id].kind == Kind::CallStatement && callee.kind == Kind::Global &&
          callee.value == dialect::word("super")) {
        out_.plan(*frame_.member).super_call = id;
        frame_.before_super = true;
        return;
      }
    }
    out_.report(E3001, "the constructor of a derived class must call `super(…)`", *frame_.member,
                "make the call a statement of its own, directly in the constructor");
  }

  // Generated code at `super(…)` names `self` and the parameters that are fields, so a local that
  // hides one of them is refused or worked around.
  void check_constructor_scope() {
    if (scope_.resolve(kSelf) != frame_.self) {
      out_.report(E3040, "a local hides `self` from `super(…)`",
                  tree_[out_.plan(*frame_.member).super_call].first, "give the local another name");
    }
    for (const NodeId id : tree_.children(frame_.member->node)) {
      out_.plan(*frame_.member).hides_property |=
          tree_[id].has(kProperty) && scope_.resolve(tree_.name_of(tree_[id])) != tree_[id].value;
    }
  }

  void super_name(NodeId id) {
    facts_[id].set(kSuper | kRewritten);
    out_.plan(*frame_.owner).uses_super = true;
    if (out_.plan(*frame_.owner).base == Treatment::Base::None) {
      out_.report(E3001, "this class has no base for `super` to mean", id);
    }
  }

  // `super.x` reads the table of the base class, which lacks the fields and accessors of instances
  // and the methods of the game. For those the runtime must go through `self`.
  void super_member(NodeId id) {
    const Treatment& owner = out_.plan(*frame_.owner);
    const ClassShape* base = owner.inherited;
    const NodeId super = tree_[id].first;
    const std::string* key =
        tree_[id].kind == Kind::Index ? out_.text_of(tree_[super].next) : nullptr;
    const bool named = tree_[id].kind != Kind::Index || key != nullptr;
    const std::string_view name = key != nullptr ? std::string_view(*key)
                                  : named        ? out_.name_of(id)
                                                 : std::string_view();
    const uint8_t kinds = base != nullptr ? base->kinds(name) : uint8_t{0};
    const bool has_static = base != nullptr && base->kinds(name, true) != 0;
    const bool is_accessor = (kinds & ClassShape::kAccessor) != 0;
    if (is_accessor && frame_.self != 0) {
      facts_[super].set(kThroughSelf);
    } else if (has_static || (kinds & ClassShape::kMethod) != 0) {
      // The table has it.
    } else if (kinds != 0) {
      out_.report(E3001,
                  std::format("`{}` belongs to the instance, so the base class lacks it", name), id,
                  frame_.self != 0 ? std::format("write `self.{}`", name) : "");
    } else if (frame_.self != 0 && !frame_.before_super && tree_[id].kind != Kind::Method &&
               (!named || !owner.item.shape.complete || !owner.item.shape.widget.empty())) {
      facts_[super].set(kThroughSelf);
    }
  }

  void super_suffix(NodeId id) {
    const NodeId super = tree_[id].first;
    const Treatment::Base base = out_.plan(*frame_.owner).base;
    tree_[id].clear(kOptional);
    if (base == Treatment::Base::None) return;
    if (tree_[id].kind == Kind::Call) {
      if (frame_.member == nullptr || tree_[out_.plan(*frame_.member).super_call].first != id) {
        out_.report(E3001, "`super(…)` must come once, as a statement directly in the constructor",
                    super);
      }
      return;
    }
    if (base == Treatment::Base::Class) super_member(id);
    if (tree_[id].kind == Kind::Method || base == Treatment::Base::Native ||
        facts_[super].has(kThroughSelf)) {
      if (frame_.before_super)
        out_.report(E3001, "`self` is used before `super(…)` has run", super);
      if (frame_.self == 0 && base == Treatment::Base::Native) {
        out_.report(E3001, "a native type has no static members", super);
      }
      if (frame_.self != 0 && scope_.resolve(kSelf) != frame_.self) {
        out_.plan(*frame_.member).aliases_self = true;
      }
    }
  }

  Analysis& out_;
  const Instruments tools_;
  Tree& tree_;
  std::vector<Fact>& facts_;
  std::vector<Binding>& bindings_;
  const std::vector<Declaration>& declarations_;
  Sites sites_;

  // The functions, numbered as the walk enters them, which is not the order of Tree::functions.
  std::vector<FunctionInfo> closures_;
  NameResolver scope_;
  Frame frame_;
  NodeId block_ = 0;
  uint32_t depth_ = 0;     // of blocks
  uint32_t in_until_ = 0;  // in an `until` that `continue` hides locals from, nothing is postponed
  NodeId call_statement_ = 0;           // the Call that is a statement of its own
  std::pair<NodeId, NodeId> assigned_;  // a value, and the one name that it goes to
  bool read_constant_ = false;          // the condition in hand has read one of another module
  std::vector<NodeId> spine_;           // the chains that are being walked, outermost node first
  std::map<std::string, uint8_t> own_members_;  // of the class in hand, as in its shape

  // What the walk has seen so far.
  std::map<std::string, const Treatment*> marked_;  // globals and fields with core decorators
  std::vector<bool> is_marked_;  // by name: whether a key of `marked_` ends in it
  std::set<NameId> type_names_;
  std::set<std::pair<NodeId, NameId>> interfaces_;  // each with its Block

  // What waits for the end of the walk.
  std::vector<Postponed> postponed_;
  std::vector<NodeId> flavor_uses_;  // comparisons with the flavor, and lookups by it
  std::vector<std::pair<SymbolId, Diagnostic>> unknown_imports_;  // these may yet be types
  std::vector<std::pair<FunctionId, SymbolId>> captured_imports_;
  std::set<uint32_t> called_imports_;  // those whose calls go through the runtime
};

}  // namespace

Sites analyze(Analysis& analysis) { return Analyzer(analysis).run(); }

}  // namespace wowlua::lower
