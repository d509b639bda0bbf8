
#include <algorithm>
#include <array>
#include <format>
#include <utility>

#include "lower/constants.h"
#include "lower/emitter.h"
#include "syntax/literals.h"

namespace wowlua::lowering {

void Emitter::line(std::string_view statement) {
  out_.statement() << statement;
  out_.end_statement();
}

void Emitter::declaration(const Declaration& declared) {
  if (in_.plan(declared).deleted || declared.has(dialect::kAmbient)) return;
  switch (declared.form) {
    case Form::Function: return function_statement(declared.node, &declared);
    case Form::Local:
    case Form::Const: return local_declaration(declared);
    case Form::Class: return class_declaration(declared);
    case Form::Enum: return enumeration(declared);
    case Form::Import: return import(declared);
    default: return;
  }
}

void Emitter::make_global(const Declaration& declared, std::string_view name,
                          const std::string& value) {
  const Treatment& plan = in_.plan(declared);
  if (!plan.has(Core::Global)) return;
  const bool is_first = name == tree_.names[declared.name];
  line(global("_G") + field_text(is_first && !plan.global.empty() ? plan.global : name) + " = " +
       value);
}

void Emitter::make_export(const Declaration& declared, std::string_view name,
                          const std::string& value) {
  if (!declared.has(dialect::kExported)) return;
  has_exports_ = true;
  line(fresh("__wl_exports") + field_text(name) + " = " + value);
}

std::string Emitter::export_table(uint32_t import) {
  const ModuleContext& context = *in_.context;
  const ImportedModule missing{.id = in_.scan.imports[import].specifier};
  const ImportedModule& module =
      import < context.imports.size() ? context.imports[import] : missing;
  if (module.id == "wowlua:locale" && context.origin == ModuleContext::Origin::Library) {
    // As the library's own locale files name it.
    needs_runtime_ = true;
    return fresh("__wl") + field_text("locale " + context.id.substr(0, context.id.find('/')));
  }
  // A module that exports no value never marks itself as loaded.
  const bool unchecked = module.lazy || std::ranges::all_of(module.exports, [](const auto& each) {
                           return each.second.kind == Export::Kind::Type;
                         });
  return std::format("{}({}{})", runtime("require"), quote_string(module.id),
                     unchecked ? ", true" : "");
}

// A name that is never read as a value needs no local.
void Emitter::import(const Declaration& declared) {
  const uint32_t position = in_.plan(declared).import;
  bool has_table = false;
  for (const dialect::Entry& entry : declared.entries) {
    const SymbolId symbol = tree_[entry.node].value;
    const Binding& binding = in_.bindings[symbol];
    if (tree_.symbols[symbol].reads == 0 || (binding.lazy && has_table)) continue;
    const std::string table = export_table(position);
    out_.move_to(entry.at);
    if (binding.lazy) {
      has_table = true;
      line(std::format("{}{} = {}", in_.gathers_imports ? "" : "local ", import_table(position),
                       table));
    } else {
      line(std::format("local {} = {}{}", variable(symbol), table,
                       binding.original != kNoName ? field_text(tree_.names[entry.name]) : ""));
    }
  }
}

void Emitter::local_declaration(const Declaration& declared) {
  const Export& item = in_.plan(declared).item;
  const bool folded = item.kind == Export::Kind::Constant;
  out_.move_to(declared.at);
  if (!folded) statement(declared.node);
  for (NodeId id = tree_[declared.node].first; tree_[id].kind == Kind::Declare;
       id = tree_[id].next) {
    const std::string value = folded ? lua_text(item.value) : std::string(name_of(id));
    make_global(declared, name_of(id), value);
    make_export(declared, name_of(id), value);
  }
}

void Emitter::enumeration(const Declaration& declared) {
  const Treatment& plan = in_.plan(declared);
  if (tree_.symbols[plan.symbol].reads == 0) return;
  const std::string name = variable(plan.symbol);
  out_.move_to(declared.at);
  out_.statement() << (is_hoisted(plan.symbol) ? "" : "local ") << name << " = ";
  if (in_.debug) out_ << runtime("enum", "enum") << "(" << quote_string(name) << ", ";
  out_ << "{";
  for (size_t i = 0; i < plan.members.size(); ++i) {
    if (i > 0) out_ << ",";
    out_.move_to(declared.entries[i].at);
    out_ << " " << tree_.names[declared.entries[i].name] << " = " << lua_text(plan.members[i]);
  }
  out_.move_to(declared.end - 1);
  out_.keyword(in_.debug ? "})" : "}").end_statement();
  reflect(name, plan.metadata);
  make_global(declared, name, name);
  make_export(declared, name, name);
}

void Emitter::function_statement(NodeId id, const Declaration* declared) {
  const NodeId path = tree_[id].first;
  const Node& name = tree_[path];
  const Treatment* plan = declared != nullptr ? &in_.plan(*declared) : nullptr;
  const bool is_variable = name.kind == Kind::Variable;
  const Binding& binding = in_.bindings[is_variable ? name.value : 0];
  const bool hoisted = is_variable && is_hoisted(name.value);
  bool declares = name.kind == Kind::Declare;
  // Code that the build cannot see may still call one that has a name outside this file.
  const bool stripped = plan != nullptr && plan->item.stripped;
  if (stripped && (declares || is_variable) && !binding.exported && !plan->has(Core::Global))
    return;
  if (binding.role == Binding::Role::Hoisted && !hoisted)
    declares = declared_.insert(name.value).second;
  const std::string target =
      name.kind == Kind::Declare ? std::string(name_of(path)) : path_text(path);
  const bool decorated = plan != nullptr && !plan->applied.empty();
  std::string finish;
  if (decorated) {
    if (declares) line("local " + target);
    open_scope(true);
    const std::string holder = temporary(new_temporary());
    line("local " + holder);
    finish = decorators(*declared, holder, target);
  }
  out_.move_to(tree_[id].at);
  if (declares && !decorated) {
    out_.statement() << "local function " << target;
  } else if (declares || hoisted) {
    out_.statement() << target << " = function";
  } else {
    std::string header = target;
    if (name.kind == Kind::Method) header[header.rfind('.')] = ':';
    out_.statement() << "function " << header;
  }
  stripped ? void(out_ << "() end") : function(name.next);
  out_.end_statement();
  wrap(name.next, declared, target);
  if (decorated) {
    line(finish);
    close_scope(true);
  }
  if (const auto found = in_.function_metadata.find(id); found != in_.function_metadata.end()) {
    reflect(target, found->second);
  }
  if (declared == nullptr) return;
  if (!decorated) make_global(*declared, name_of(path), target);
  make_export(*declared, name_of(path), target);
}

std::string Emitter::decorator_context(const Declaration& declared) {
  constexpr std::array<std::string_view, 5> kMembers = {"field", "method", "constructor", "getter",
                                                        "setter"};
  const Form form = declared.form;
  const bool is_member = form >= Form::Field;
  const std::string_view kind =
      is_member             ? kMembers[static_cast<size_t>(form) - static_cast<size_t>(Form::Field)]
      : form == Form::Class ? "class"
                            : "function";
  const bool at_start = form == Form::Field || form >= Form::Getter;
  return std::format(R"({{ kind = "{}", name = "{}", static = {}{}, file = {}, line = {} }})", kind,
                     form == Form::Constructor ? class_.name : tree_.names[declared.name],
                     declared.has(dialect::kStatic), is_member ? ", class = " + class_.name : "",
                     quote_string(in_.context->path),
                     tree_.line_of(at_start ? declared.at : declared.end - 1) + 1);
}

// They are written before what they decorate, and run after it. So this puts a function in
// `holder`, and returns the statement that calls it. `target` is empty for a field.
std::string Emitter::decorators(const Declaration& declared, const std::string& holder,
                                const std::string& target) {
  const std::vector<Treatment::Applied>& applied = in_.plan(declared).applied;
  const bool vararg = std::ranges::any_of(applied, [&](const Treatment::Applied& each) {
    return uses_vararg(each.decorator->expression);
  });
  const std::string_view rest = vararg ? "(...)" : "()";
  const uint32_t outer = temporaries_;
  out_.move_to(applied[0].decorator->span.at);
  out_.statement() << holder << " = function" << rest;
  std::array<std::string, 2> lists;  // those that wrap, and those that register
  for (const Treatment::Applied& each : applied) {
    const NodeId id = each.decorator->expression;
    uint32_t held = 0;
    prepare(id);
    const bool is_name = tree_[id].kind == Kind::Variable && is_stable(id);
    if (!is_name) hold(id, held);
    lists[each.registers ? 1 : 0] += ", " + (is_name ? path_text(id) : temporary(held));
  }
  std::string context = decorator_context(declared);
  if (!lists[0].empty() && !lists[1].empty()) {
    const std::string shared = temporary(new_temporary());
    line("local " + shared + " = " + std::exchange(context, shared));
  }
  const std::string value = target.empty() ? "nil" : target;
  if (!lists[0].empty()) {
    line(std::format("{}{}({}, {}{})", target.empty() ? "" : target + " = ",
                     runtime("decorate", "decorate"), value, context, lists[0]));
  }
  make_global(declared, tree_.names[declared.name], published(declared, value));
  if (!lists[1].empty()) {
    line(std::format("{}({}, {}{})", runtime("register", "decorate"), value, context, lists[1]));
  }
  out_.keyword("end").end_statement();
  temporaries_ = outer;
  return holder + std::string(rest);
}

// What `@global` stores.
std::string Emitter::published(const Declaration& declared, const std::string& value) {
  if (declared.form != Form::Class || !may_be_widget()) return value;
  return runtime("xmlMixin", "class") + "(" + value + ")";
}

}  // namespace wowlua::lowering
