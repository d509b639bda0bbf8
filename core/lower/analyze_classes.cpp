
#include <format>
#include <utility>

#include "lower/analyzer.h"

namespace wowlua::lowering {
namespace {

using dialect::kAbstract;
using dialect::word;

constexpr std::string_view kNativeTypes =
    " Frame Button CheckButton ItemButton ColorSelect Cooldown EditBox GameTooltip MessageFrame"
    " ScrollingMessageFrame Minimap Model PlayerModel CinematicModel DressUpModel TabardModel"
    " ModelScene MovieFrame ScrollFrame SimpleHTML Slider StatusBar FontString Texture Line"
    " MaskTexture ";
constexpr std::string_view kMetamethods =
    " __tostring __eq __lt __le __add __sub __mul __div __mod __pow __unm __concat __call ";

bool lists(std::string_view list, std::string_view name) {
  return list.find(std::format(" {} ", name)) != std::string_view::npos;
}

}  // namespace

void Analyzer::class_declaration(const Declaration& declared) {
  Treatment& planned = plan(declared);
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
    if (plan(inner).undecided) out_.scan.exports_are_final = false;
    core_decorators(inner);
    if (!inner.has(dialect::kOverload)) {
      member(inner);
    } else {
      const bool last = i + 1 == declared.members.size();
      check_overload(inner, last ? nullptr : &declarations_[declared.members[i + 1]]);
    }
    for (const NodeId id : tree_.children(inner.has(dialect::kOverload) ? inner.node : 0)) {
      if (tree_[id].has(kProperty))
        report("E0101", "an overload cannot declare a field", place(id));
    }
  }
  frame_.owner = nullptr;
  for (const auto& [name, kinds] : shape.members) {
    if (shape.is_abstract || (kinds & ClassShape::kUnimplemented) == 0) continue;
    report(
        "E3003",
        std::format("`{}` does not implement the abstract `{}`", tree_.names[declared.name], name),
        place(declared), "implement it, or declare the class `abstract`");
  }
  publish(declared, symbol);
}

// Empty unless the path is a global that names a native widget type.
std::string Analyzer::native_type(NodeId path) {
  if (tree_[path].kind != Kind::Global) return {};
  std::string name(name_of(path));
  if (lists(kNativeTypes, name)) return name;
  if (out_.scan.declared_widgets.contains(name)) return out_.scan.declared_widgets.at(name);
  out_.scan.global_bases.push_back(name);
  out_.scan.exports_are_final = false;
  return !scanning() && out_.context->widgets.contains(name) ? out_.context->widgets.at(name) : "";
}

void Analyzer::base(const Declaration& declared) {
  // Each class has a copy of what it inherits.
  constexpr size_t kMostInherited = 1000;
  Treatment& planned = plan(declared);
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
  } else if ((item != nullptr && item->kind == Export::Kind::Enum) || is(path) == Is::Constant ||
             (tree_[path].kind == Kind::Global && type_names_.contains(tree_[path].value))) {
    report("E3008", std::format("`{}` is not a class that exists at run time", name_of(path)),
           place(path), "an interface goes after `implements`; a class needs a plain `import`");
  }
  if (is(path) == Is::Undecided) out_.scan.exports_are_final = false;
  shape.complete = planned.inert = false;
}

void Analyzer::member(const Declaration& declared) {
  Treatment& planned = plan(declared);
  Treatment& owner = plan(*frame_.owner);
  const bool is_static = declared.has(dialect::kStatic);
  if (declared.form == Form::Constructor) {
    if (std::exchange(own_members_["__init"], uint8_t{ClassShape::kMethod}) != 0)
      report("E3046", "the class has a constructor already", place(declared));
    for (const NodeId id : tree_.children(declared.node)) {
      if (!tree_[id].has(kProperty)) continue;
      add_member(declared, tree_.name_of(tree_[id]), ClassShape::kField, place(id));
    }
    if (is_static || declared.has(kAbstract)) {
      return report("E0101", "a constructor cannot be static or abstract", place(declared));
    }
  } else {
    check_member_name(declared);
    const uint8_t kind = declared.form == Form::Field    ? ClassShape::kField
                         : declared.form == Form::Method ? ClassShape::kMethod
                         : declared.form == Form::Getter ? ClassShape::kGetter
                                                         : ClassShape::kSetter;
    add_member(declared, declared.name, kind, place(declared));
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
    if (declared.form != Form::Field) instrument(declared.node, 0, &declared);
    postponed_.push_back({declared.node, newest(), frame_});
  }
  frame_.member = nullptr;
}

void Analyzer::check_member_name(const Declaration& declared) {
  const std::string_view name = tree_.names[declared.name];
  const bool is_widget = !plan(*frame_.owner).item.shape.widget.empty();
  const bool is_metamethod = declared.form == Form::Method && !declared.has(dialect::kStatic) &&
                             name.starts_with("__") && lists(kMetamethods, name);
  if (is_metamethod && is_widget) {
    report("E3007", "a widget keeps the game's metatable, so it can have no metamethod",
           place(declared));
  } else if (!is_metamethod && (name == "new" || name.starts_with("__"))) {
    report("E3004", std::format("the name `{}` is reserved in a class", name), place(declared));
  } else if (is_widget && name == "adopt" && declared.form == Form::Method &&
             !declared.has(dialect::kStatic)) {
    report("E3004", "the name `adopt` is reserved in a widget class", place(declared));
  } else if (declared.form >= Form::Getter && is_widget) {
    report("E3043", "a widget keeps the game's metatable, so it can have no accessor",
           place(declared));
  }
}

void Analyzer::add_member(const Declaration& declared, NameId name, uint8_t kind,
                          const Place& where) {
  constexpr uint8_t kRoutine = ClassShape::kMethod | ClassShape::kAccessor;
  ClassShape& shape = plan(*frame_.owner).item.shape;
  const bool is_static = declared.has(dialect::kStatic);
  const std::string key = (is_static ? "static " : "") + std::string(tree_.names[name]);
  uint8_t& all = shape.members[key];
  uint8_t& own = own_members_[key];
  const ClassShape* base = plan(*frame_.owner).inherited;
  const uint8_t inherited =
      base != nullptr ? base->kinds(tree_.names[name], is_static) : uint8_t{0};
  const uint8_t namesake = shape.kinds(tree_.names[name], !is_static);
  const bool is_field = kind == ClassShape::kField;
  const auto refuse = [&](const char* code, std::string_view reason) {
    report(code, std::format("`{}` {}", tree_.names[name], reason), where);
  };
  if ((all & (is_field ? kRoutine : uint8_t{ClassShape::kField})) != 0) {
    refuse("E3042", "is both a field and a method or accessor");
  } else if (is_static ? (namesake & ClassShape::kMethod) != 0
                       : kind == ClassShape::kMethod && namesake != 0) {
    refuse("E3042", "is both a method and a static member, which share the class's table");
  } else if ((own & kind) != 0) {
    refuse("E3046", "is declared twice");
  } else if (own != 0 && ((own | kind) & ClassShape::kMethod) != 0) {
    refuse("E3042", "is both a method and an accessor of this class");
  } else if (is_field) {
    // A field needs no `override`.
  } else if (!declared.has(dialect::kOverride)) {
    const uint8_t redefined = kind == ClassShape::kMethod ? kRoutine : kind | ClassShape::kMethod;
    if (!is_static && (inherited & redefined) != 0) {
      refuse("E3005", "redefines an inherited member, so it needs `override`");
    }
  } else if (inherited == 0 && shape.complete && shape.widget.empty()) {
    refuse("E3005", "has `override`, but no ancestor has that member");
  }
  own |= kind;
  if (kind == ClassShape::kMethod) all = 0;  // it replaces any accessors
  all = static_cast<uint8_t>((all | kind) & ~ClassShape::kUnimplemented);
  if (declared.has(kAbstract) && !is_field) all |= ClassShape::kUnimplemented;
}

void Analyzer::find_super_call(NodeId block) {
  if (plan(*frame_.owner).base == Treatment::Base::None) return;
  for (const NodeId id : tree_.children(block)) {
    const Node& callee = tree_[tree_[tree_[id].first].first];
    if (tree_[id].kind == Kind::CallStatement && callee.kind == Kind::Global &&
        callee.value == word("super")) {
      plan(*frame_.member).super_call = id;
      frame_.before_super = true;
      return;
    }
  }
  report("E3001", "the constructor of a derived class must call `super(…)`", place(*frame_.member),
         "make the call a statement of its own, directly in the constructor");
}

// At `super(…)`, where generated code names `self` and the parameters that are fields.
void Analyzer::check_constructor_scope() {
  if (scope_.resolve(kSelf) != frame_.self) {
    report("E3040", "a local hides `self` from `super(…)`",
           place(tree_[plan(*frame_.member).super_call].first), "give the local another name");
  }
  for (const NodeId id : tree_.children(frame_.member->node)) {
    plan(*frame_.member).hides_property |=
        tree_[id].has(kProperty) && scope_.resolve(tree_.name_of(tree_[id])) != tree_[id].value;
  }
}

void Analyzer::super_name(NodeId id) {
  facts_[id].set(kSuper | kRewritten);
  plan(*frame_.owner).uses_super = true;
  if (plan(*frame_.owner).base == Treatment::Base::None) {
    report("E3001", "this class has no base for `super` to mean", place(id));
  }
}

// The base's table has no fields or accessors of instances, and no methods of the game.
void Analyzer::super_member(NodeId id) {
  const Treatment& owner = plan(*frame_.owner);
  const ClassShape* base = owner.inherited;
  const NodeId super = tree_[id].first;
  const std::string* key = tree_[id].kind == Kind::Index ? text_of(tree_[super].next) : nullptr;
  const bool named = tree_[id].kind != Kind::Index || key != nullptr;
  const std::string_view name = key != nullptr ? std::string_view(*key)
                                : named        ? name_of(id)
                                               : std::string_view();
  const uint8_t kinds = base != nullptr ? base->kinds(name) : uint8_t{0};
  const bool has_static = base != nullptr && base->kinds(name, true) != 0;
  const bool is_accessor = (kinds & ClassShape::kAccessor) != 0;
  if (is_accessor && frame_.self != 0) {
    facts_[super].set(kThroughSelf);
  } else if (has_static || (kinds & ClassShape::kMethod) != 0) {
    // The table has it.
  } else if (kinds != 0) {
    report("E3001", std::format("`{}` belongs to the instance, so the base class lacks it", name),
           place(id), frame_.self != 0 ? std::format("write `self.{}`", name) : "");
  } else if (frame_.self != 0 && !frame_.before_super && tree_[id].kind != Kind::Method &&
             (!named || !owner.item.shape.complete || !owner.item.shape.widget.empty())) {
    facts_[super].set(kThroughSelf);
  }
}

void Analyzer::super_link(NodeId id) {
  const NodeId super = tree_[id].first;
  const Treatment::Base base = plan(*frame_.owner).base;
  tree_[id].clear(kOptional);
  if (base == Treatment::Base::None) return;
  if (tree_[id].kind == Kind::Call) {
    if (frame_.member == nullptr || tree_[plan(*frame_.member).super_call].first != id) {
      report("E3001", "`super(…)` must come once, as a statement directly in the constructor",
             place(super));
    }
    return;
  }
  if (base == Treatment::Base::Class) super_member(id);
  if (tree_[id].kind == Kind::Method || base == Treatment::Base::Native ||
      facts_[super].has(kThroughSelf)) {
    if (frame_.before_super)
      report("E3001", "`self` is used before `super(…)` has run", place(super));
    if (frame_.self == 0 && base == Treatment::Base::Native) {
      report("E3001", "a native type has no static members", place(super));
    }
    if (frame_.self != 0 && scope_.resolve(kSelf) != frame_.self) {
      plan(*frame_.member).aliases_self = true;
    }
  }
}

}  // namespace wowlua::lowering
