
#include <algorithm>
#include <format>

#include "lower/analyzer.h"
#include "lower/constants.h"

namespace wowlua::lowering {

using dialect::kExported;

// Classes, enums and a module's functions are in scope from the top of the file.
void Analyzer::hoist() {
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

bool Analyzer::is_hoisted_function(NodeId statement) const {
  const Node& path = tree_[tree_[statement].first];
  return depth_ == 1 && out_.syntax.is_module && path.kind == Kind::Global &&
         bindings_[scope_.resolve(path.value)].role == Role::Hoisted;
}

void Analyzer::declaration(NodeId id) {
  const Declaration& declared = declarations_[tree_[id].value];
  facts_[id].set(kRewritten | kInert);
  if (declared.form == Form::Import) return import(declared);
  if (declared.has(dialect::kAmbient)) return ambient(declared, "", nullptr);
  if (!survives(declared)) return delete_names(declared);
  Treatment& planned = plan(declared);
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
        report("E1031",
               std::format("the interface `{}` is declared twice", tree_.names[declared.name]),
               place(declared));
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
    instrument(out_.function_of(declared), tree_[declared.node].first, &declared);
    reflect(declared.node, &declared);
  } else if (declared.form == Form::Class || declared.form == Form::Enum) {
    reflect(0, &declared);
  }
  const bool inert = declared.form <= Form::Const   ? facts_[declared.node].has(kInert)
                     : declared.form == Form::Class ? planned.inert
                                                    : true;
  if (!inert || !planned.applied.empty() || planned.has(Core::Global)) facts_[id].clear(kInert);
}

void Analyzer::delete_names(const Declaration& declared) {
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
    if (visible == 0) mark_path(name, &plan(declared));
  }
  for (; tree_[name].kind == Kind::Declare; name = tree_[name].next) {
    delete_name(tree_.name_of(tree_[name]));
  }
}

void Analyzer::local_declaration(const Declaration& declared) {
  Treatment& planned = plan(declared);
  const size_t mark = scope_.active().size();
  statement(declared.node);
  const NodeId value = tree_.after_names(declared.node);
  bool undecided = planned.undecided;
  if (declared.form == Form::Const) {
    undecided |= is(value) == Is::Undecided;
    const Value* known = undecided ? nullptr : constant(value);
    if (known != nullptr && known->text.size() <= kLongestConstant) {
      planned.item.kind = Export::Kind::Constant;
      planned.item.value = *known;
    }
  }
  if (declared.has(kExported) && tree_[declared.node].kind == Kind::Local) {
    planned.item.is_flavor = tree_.second(declared.node) == value && is_flavor(value, true);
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

void Analyzer::function_declaration(const Declaration& declared, uint32_t start) {
  Treatment& planned = plan(declared);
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

// The variable of a class or an enum.
SymbolId Analyzer::define(const Declaration& declared) {
  SymbolId symbol = scope_.resolve(declared.name);
  if (bindings_[symbol].role == Role::Hoisted && bindings_[symbol].defined_at == UINT32_MAX) {
    bindings_[symbol].defined_at = 0;
  } else {
    declare(symbol = new_symbol(declared.name));
  }
  return plan(declared).symbol = symbol;
}

void Analyzer::enumeration(const Declaration& declared) {
  Treatment& planned = plan(declared);
  enum_members(declared);
  const SymbolId symbol = define(declared);
  bindings_[symbol].meaning = planned.undecided ? kUndecided : meaning_of(planned.item);
  if (declared.has(kExported) || planned.has(Core::Global)) use(symbol);
  publish(declared, symbol);
}

void Analyzer::enum_members(const Declaration& declared) {
  Treatment& planned = plan(declared);
  std::map<std::string, Value> members;
  std::set<std::string> seen;
  Value previous = Value::of(0.0);
  for (const dialect::Entry& entry : declared.entries) {
    const std::string name(tree_.names[entry.name]);
    const auto refuse = [&](const char* code, std::string_view reason) {
      report(code, std::format("`{}` {}", name, reason),
             tree_.place(entry.at, static_cast<uint32_t>(name.size())));
    };
    Value value = Value::of(previous.number + 1);
    if (entry.node != 0) {
      expression(entry.node);
      planned.undecided |= is(entry.node) == Is::Undecided;
      const Value* given = constant(entry.node);
      value = given != nullptr ? *given : Value{};
    }
    if (value.type != Value::Type::Number && value.type != Value::Type::String) {
      refuse("E3010", "needs a constant number or string");
    } else if (!members.empty() && value.type != previous.type) {
      refuse("E3010", entry.node == 0 ? "needs a value, as the enum holds strings"
                                      : "mixes numbers and strings in one enum");
    } else if (members.contains(name) || !seen.insert(lua_text(value)).second) {
      refuse("E3011", "repeats the name or the value of an earlier member");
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

void Analyzer::publish(const Declaration& declared, SymbolId symbol) {
  if (!declared.has(kExported)) return;
  const Treatment& planned = plan(declared);
  const std::string name(tree_.names[symbol != 0 ? tree_.symbols[symbol].name : declared.name]);
  if (planned.undecided) out_.scan.exports_are_final = false;
  if (symbol == 0) {
    out_.lowered.exports.try_emplace(name, planned.item);
  } else {
    bindings_[symbol].exported = true;
    out_.lowered.exports[name] = planned.item;
  }
}

void Analyzer::check_overload(const Declaration& declared, const Declaration* next,
                              NodeId statement) {
  const Kind kind = tree_[statement].kind;
  const bool is_plain = kind == Kind::LocalFunction || kind == Kind::FunctionStatement;
  if (is_plain ? tree_.name_of(tree_[tree_[statement].first]) == declared.name
               : next != nullptr && next->name == declared.name &&
                     (next->form == declared.form || next->form == Form::Function)) {
    return;
  }
  report("E3047",
         std::format("the implementation of `{}` must follow its overloads",
                     tree_.names[declared.name]),
         place(declared));
}

}  // namespace wowlua::lowering
