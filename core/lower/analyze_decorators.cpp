
#include <algorithm>
#include <array>
#include <format>
#include <span>

#include "flavors.h"
#include "lower/analyzer.h"
#include "lower/constants.h"

namespace wowlua::lowering {
namespace {

using dialect::Decorator;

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

constexpr std::string_view kRegistering =
    "event unitEvent bucket slash hook hookScript binding onLoad onLogin onEnterWorld "
    "onLogout";

std::optional<Core> core_named(std::string_view name) {
  const auto* found = std::ranges::find(kCore, name, &CoreDecorator::name);
  if (found == kCore.end()) return std::nullopt;
  return static_cast<Core>(found - kCore.begin());
}

}  // namespace

std::optional<Core> Analyzer::core_of(const Decorator& decorator) const {
  const Node& path = tree_[decorator.path];
  if (path.kind == Kind::Global && core_named(tree_.names[path.value])) {
    return core_named(tree_.names[path.value]);
  }
  // `wowlua:debug` has other names for some.
  const Node& root = path.kind == Kind::Field ? tree_[path.first] : path;
  const Binding& binding = bindings_[root.kind == Kind::Global ? scope_.resolve(root.value) : 0];
  if (binding.role != Role::Import || binding.import == UINT32_MAX ||
      out_.scan.imports[binding.import].specifier != "wowlua:debug") {
    return std::nullopt;
  }
  const NameId name = path.kind == Kind::Field ? path.value : binding.original;
  return name != kNoName ? core_named(tree_.names[name]) : std::nullopt;
}

bool Analyzer::survives(const Declaration& declared) {
  for (const Decorator& decorator : declared.decorators) {
    if (!plan(declared).deleted && core_of(decorator) == Core::If) condition(declared, decorator);
  }
  return !plan(declared).deleted;
}

void Analyzer::condition(const Declaration& declared, const Decorator& decorator) {
  const NodeId test =
      decorator.expression != decorator.path ? tree_.second(decorator.expression) : 0;
  if (test == 0 || tree_[test].next != 0) {
    return report("E3021", "`@if` takes one condition", place(decorator.span));
  }
  read_constant_ = false;
  const size_t reads = out_.lowered.meta_reads.size();
  expression(test);
  const Value* value = constant(test);
  if (declared.form == Form::Import && read_constant_) {
    report("E1040", "the condition of an import can read only `wowlua:meta`", place(test));
  } else if (value != nullptr) {
    plan(declared).deleted = !is_truthy(*value);
  } else if (scanning()) {
    plan(declared).undecided = true;
  } else if (std::ranges::none_of(std::span(out_.lowered.meta_reads).subspan(reads),
                                  [](const ValuePath& path) { return path[0] == "flavor"; })) {
    report("E1040", "this condition cannot be decided at build time", place(test),
           "it may use literals, constants and values of `wowlua:meta`");
  } else if (!out_.context->path.ends_with(".d.wowlua")) {
    report("E1039", "`@if` cannot test `flavor` when one build serves all flavors", place(test),
           "use an `if` statement, or set `build.flavor-mode` to `split`");
  }
}

void Analyzer::core_decorators(const Declaration& declared) {
  for (const Decorator& decorator : declared.decorators) {
    const std::optional<Core> core = core_of(decorator);
    if (!core) continue;
    const CoreDecorator& known = kCore[static_cast<size_t>(*core)];
    const bool single = tree_[decorator.path].kind == Kind::Global;
    const Binding& binding = bindings_[single ? scope_.resolve(tree_[decorator.path].value) : 0];
    const bool is_its_import = binding.role == Role::Import && binding.import != UINT32_MAX &&
                               out_.scan.imports[binding.import].specifier == "wowlua:debug";
    if (&binding != bindings_.data() && !is_its_import) {
      report("W3021",
             std::format("`@{}` is the core decorator, not the local of that name", known.name),
             place(decorator.path), "rename the local");
    }
    if ((known.targets & forms(declared.form)) == 0) {
      report("E3021", std::format("`@{}` applies only to {}", known.name, known.meant_for),
             place(decorator.span));
      continue;
    }
    plan(declared).core |= 1U << static_cast<int>(*core);
    core_decorator(declared, decorator, *core);
  }
}

void Analyzer::core_decorator(const Declaration& declared, const Decorator& decorator, Core core) {
  Treatment& planned = plan(declared);
  switch (core) {
    case Core::Global: planned.global = text_argument(decorator, false); break;
    case Core::Deprecated: planned.item.deprecated = text_argument(decorator, false); break;
    case Core::Widget: planned.widget = text_argument(decorator, true); break;
    case Core::OnDemand: text_argument(decorator, true); break;
    case Core::Script: script(declared, decorator); break;
    case Core::Reflect: need_reflection("@reflect", place(decorator.span)); break;
    case Core::Intrinsic:  // names a slice of the runtime that the declaration needs
      if (!scanning() && out_.context->origin < ModuleContext::Origin::Standard) {
        report("E3033", "`@intrinsic` belongs to the standard library", place(decorator.span));
      } else {
        out_.lowered.slices.push_back(text_argument(decorator, true));
      }
      break;
    default: break;
  }
}

std::string Analyzer::text_argument(const Decorator& decorator, bool required) {
  const NodeId argument =
      decorator.expression != decorator.path ? tree_.second(decorator.expression) : 0;
  if (argument == 0 && !required) return {};
  if (argument != 0) expression(argument);
  if (is(argument) == Is::Undecided) out_.scan.exports_are_final = false;
  const Value* value = argument != 0 ? constant(argument) : nullptr;
  if (value != nullptr && value->type == Value::Type::String) return value->text;
  report("E3021", std::format("`@{}` takes a constant string", name_of(decorator.path)),
         place(decorator.span));
  return {};
}

void Analyzer::script(const Declaration& declared, const Decorator& decorator) {
  const ClassShape* shape =
      declared.has(dialect::kAmbient) ? nullptr : &plan(*frame_.owner).item.shape;
  if (shape == nullptr || declared.has(dialect::kStatic) ||
      (shape->complete && shape->widget.empty())) {
    return report("E3021", "`@script` applies only to an instance method of a widget class",
                  place(decorator.span));
  }
  Treatment::Script result{text_argument(decorator, true), false};
  const NodeId options = result.name.empty() ? 0 : tree_[tree_.second(decorator.expression)].next;
  bool valid = options == 0 || (tree_[options].kind == Kind::Table && tree_[options].next == 0);
  for (const NodeId item : tree_.children(valid ? options : 0)) {
    const Kind value = tree_[tree_[item].first].kind;
    valid &= tree_[item].kind == Kind::NamedItem && name_of(item) == "hook" && is_literal(value);
    result.hook = value == Kind::True;
  }
  if (!valid) report("E3021", "the options of `@script` are `{ hook = true }`", place(options));
  plan(declared).scripts.push_back(std::move(result));
}

void Analyzer::user_decorators(const Declaration& declared) {
  const bool has_value = (declared.form == Form::Function || declared.form == Form::Class ||
                          declared.form >= Form::Field) &&
                         !declared.has(dialect::kAmbient);
  for (const Decorator& decorator : declared.decorators) {
    if (core_of(decorator)) continue;
    if (!has_value) {
      report("E3021", "this decorator applies only to a function, a class or a member of one",
             place(decorator.span));
      continue;
    }
    expression(decorator.expression);
    NodeId root = decorator.path;
    while (tree_[root].kind == Kind::Field) root = tree_[root].first;
    if (tree_[root].kind == Kind::Global && (name_of(root) != "_G" || root == decorator.path)) {
      report("E3020", std::format("no local or import is named `{}`", name_of(root)), place(root),
             std::format("import it, or write `@_G.{}` for a global", name_of(root)));
    }
    const std::optional<Provenance> from = out_.provenance(decorator.path);
    const bool registers =
        from && from->specifier.starts_with("wowlua:") && has_word(kRegistering, from->name);
    if (from) check_library_decorator(declared, decorator, *from);
    plan(declared).applied.push_back({&decorator, registers});
  }
}

void Analyzer::debug_only(const Declaration& declared, NodeId function) {
  if (tree_[function].has(kReturns)) {
    report("E3032", "a `@debugOnly` function cannot return a value", place(declared));
  }
  plan(declared).item.debug_only = true;
  plan(declared).item.stripped = !debug() && !scanning();
  if (declared.has(dialect::kExported)) out_.scan.exports_are_final = false;
}

}  // namespace wowlua::lowering
