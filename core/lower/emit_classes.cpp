
#include <algorithm>
#include <format>

#include "lower/constants.h"
#include "lower/emitter.h"
#include "support/text.h"
#include "syntax/literals.h"

namespace wowlua::lowering {

using dialect::kStatic;

bool Emitter::may_be_widget() const {
  const ClassShape& shape = in_.plan(*class_.declared).item.shape;
  return !shape.widget.empty() || !shape.complete;
}

void Emitter::class_declaration(const Declaration& declared) {
  const Treatment& plan = in_.plan(declared);
  class_ = {&declared, variable(plan.symbol)};
  std::vector<const Declaration*> members;
  for (const auto id : declared.members) {
    const Declaration& inner = in_.syntax.declarations[id];
    if (!in_.plan(inner).deleted && !inner.has(dialect::kOverload)) members.push_back(&inner);
  }
  if (!is_hoisted(plan.symbol)) {
    // In `class A extends A`, the base is the older local.
    NodeId root = declared.node;
    while (tree_[root].kind == Kind::Field) root = tree_[root].first;
    const bool hides_base =
        tree_[root].kind == Kind::Variable && variable(tree_[root].value) == class_.name;
    line("local " + class_.name + (hides_base ? " = " + class_.name : ""));
  }
  std::string finish;
  if (plan.applied.empty()) out_.move_to(declared.at);
  open_scope(true);
  if (!plan.applied.empty()) {
    const std::string holder = temporary(new_temporary());
    line("local " + holder);
    finish = decorators(declared, holder, class_.name);
  }
  out_.move_to(declared.at);
  const std::vector<FieldRun> runs = plan_fields(members);
  open_class(members);
  mark_statics(members);
  auto run = runs.begin();
  for (size_t i = 0; i < members.size(); ++i) {
    member(*members[i]);
    if (run == runs.end() || run->first != i) continue;
    field_run(members, *run);
    i = run++->end - 1;
  }
  out_.move_to(declared.end - 3);
  const auto has = [&](auto test) {
    return std::ranges::any_of(members, test, &Declaration::form);
  };
  close_class(has([](Form form) { return form == Form::Constructor; }),
              class_.hides_statics || has([](Form form) { return form >= Form::Getter; }));
  reflect(class_.name, plan.metadata);
  if (!finish.empty()) line(finish);
  close_scope(true);
  if (finish.empty()) make_global(declared, class_.name, published(declared, class_.name));
  make_export(declared, class_.name, class_.name);
  class_ = {};
}

// Whether its initializer can neither raise nor depend on where it is written.
bool Emitter::is_movable(const Declaration& field) const {
  const Node& node = tree_[field.node];
  return in_.folded(field.node) != nullptr || (node.kind == Kind::Table && node.first == 0) ||
         (is_literal(node.kind) && literal_value(tree_, node));
}

// Also chooses the names of all the functions that are written early.
std::vector<Emitter::FieldRun> Emitter::plan_fields(
    const std::vector<const Declaration*>& members) {
  constexpr size_t kMostLocals = 12;
  std::vector<FieldRun> runs;
  size_t count = 0;
  bool open = false;
  for (size_t i = 0; i < members.size(); ++i) {
    const Declaration& inner = *members[i];
    const bool decorated = !in_.plan(inner).applied.empty();
    count += decorated ? 1 : 0;
    open = open && inner.form == Form::Field && !decorated && !in_.plan(inner).aliases_self &&
           inner.has(kStatic) == members[runs.back().first]->has(kStatic);
    if (!open && inner.form == Form::Field && inner.node != 0 && !is_movable(inner)) {
      runs.push_back({i, i + 1});
      open = true;
    }
    if (open) runs.back().end = i + 1;
  }
  count += runs.size();
  const std::string table = count > kMostLocals ? temporary(new_temporary()) : "";
  for (size_t i = 1; i <= count; ++i) {
    class_.slots.push_back(table.empty() ? temporary(new_temporary())
                                         : std::format("{}[{}]", table, i));
  }
  if (count > 0) line("local " + (table.empty() ? join(class_.slots, ", ") : table + " = {}"));
  for (FieldRun& run : runs) run.slot = next_slot();
  auto run = runs.begin();
  for (size_t i = 0; i < members.size(); ++i) {
    const Declaration& inner = *members[i];
    std::vector<std::string>& list = inner.has(kStatic) ? class_.statics : class_.fields;
    if (run != runs.end() && run->first == i) {
      list.push_back(run->slot + (inner.has(kStatic) ? "()" : "(self)"));
      i = run++->end - 1;
    } else if (inner.form == Form::Field && inner.node != 0) {
      const Node& node = tree_[inner.node];
      const Value* known = in_.folded(inner.node);
      list.push_back(member_target(inner) + " = " +
                     (node.kind == Kind::Table ? "{}"
                      : known != nullptr ? lua_text(*known)
                                         : lua_text(literal_value(tree_, node).value_or(Value{}))));
    }
  }
  return runs;
}

void Emitter::open_class(const std::vector<const Declaration*>& members) {
  const Treatment& plan = in_.plan(*class_.declared);
  const bool is_widget = !plan.item.shape.widget.empty();
  std::string base;
  if (plan.base == Treatment::Base::Native) {
    base = quote_string(plan.item.shape.widget);
  } else if (plan.base == Treatment::Base::Class) {
    base = path_text(class_.declared->node);
    const bool has_constructor =
        std::ranges::count(members, Form::Constructor, &Declaration::form) > 0;
    if (plan.uses_super || has_constructor || !class_.fields.empty()) {
      class_.base = fresh("__wl_super");
      line("local " + class_.base + " = " + base);
      if (tree_[class_.declared->node].kind != Kind::Variable) base = class_.base;
    }
  }
  line(std::format("{} = {}({}{}{})", class_.name,
                   is_widget ? runtime("widgetClass", "widget") : runtime("class", "class"),
                   quote_string(class_.name), base.empty() ? "" : ", ", base));
  if (class_.fields.empty() || !may_be_widget()) return;
  // For a frame that XML creates, where no constructor runs.
  line(std::format("{}.__fields = function(self) {} end", class_.name, join(class_.fields, "; ")));
}

// Statics and methods share the class's table. This tells them apart where the runtime needs that:
// for a widget's frame, for an inherited accessor, and for an instance's member of the same name.
void Emitter::mark_statics(const std::vector<const Declaration*>& members) {
  const Treatment& plan = in_.plan(*class_.declared);
  const ClassShape& shape = plan.item.shape;
  std::vector<std::string> marks;
  for (const Declaration* inner : members) {
    if (!inner->has(kStatic) || inner->form > Form::Method) continue;
    const std::string_view name = tree_.names[inner->name];
    const bool inherits_name = plan.inherited != nullptr &&
                               ((plan.inherited->kinds(name) | plan.inherited->kinds(name, true)) &
                                ClassShape::kAccessor) != 0;
    if (may_be_widget() || inherits_name) marks.push_back(std::format("{} = true", name));
  }
  if (!marks.empty()) line(std::format("{}.__statics = {{ {} }}", class_.name, join(marks, ", ")));
  if (!shape.widget.empty()) return;
  for (const auto& [name, kinds] : shape.members) {
    if ((kinds & (ClassShape::kGetter | ClassShape::kMethod)) != 0 || shape.kinds(name, true) == 0)
      continue;
    class_.hides_statics = true;
    line(std::format(R"({}({}, "hidden").{} = true)", runtime("accessors", "class"), class_.name,
                     name));
  }
}

std::string Emitter::member_target(const Declaration& declared) {
  const std::string name(tree_.names[declared.name]);
  switch (declared.form) {
    case Form::Field: return (declared.has(kStatic) ? class_.name : "self") + "." + name;
    case Form::Constructor: return class_.name + ".__init";
    case Form::Method: {
      const auto& renames = in_.context->renames;
      return class_.name + "." + (renames.contains(name) ? renames.at(name) : name);
    }
    default:
      return std::format(R"({}({}, "{}{}").{})", runtime("accessors", "class"), class_.name,
                         declared.has(kStatic) ? "static " : "",
                         declared.form == Form::Getter ? "get" : "set", name);
  }
}

void Emitter::field_run(const std::vector<const Declaration*>& members, const FieldRun& run) {
  out_.move_to(members[run.first]->at);
  out_.statement() << run.slot
                   << (members[run.first]->has(kStatic) ? " = function()" : " = function(self)");
  for (size_t i = run.first; i < run.end; ++i) {
    member_ = members[i];
    if (member_->node == 0) continue;
    out_.move_to(member_->at);
    alias_self();
    const bool scoped = open_scope(facts_[member_->node].needs_statements());
    assign(member_target(*member_), member_->node);
    close_scope(scoped);
  }
  member_ = nullptr;
  out_.keyword("end").end_statement();
}

void Emitter::member(const Declaration& declared) {
  const Treatment& plan = in_.plan(declared);
  const bool is_field = declared.form == Form::Field;
  std::string target = member_target(declared);
  if (!plan.applied.empty()) {
    class_.late.push_back(decorators(declared, next_slot(), is_field ? "" : target));
  }
  for (const Treatment::Script& script : plan.scripts) {
    class_.late.push_back(std::format("{}({}, {}, \"{}\"{})", runtime("script", "widget"),
                                      class_.name, quote_string(script.name),
                                      tree_.names[declared.name], script.hook ? ", true" : ""));
  }
  if (is_field) return;
  out_.move_to(declared.at);
  if (declared.has(dialect::kAbstract)) {
    if (in_.debug && declared.form == Form::Method) {
      line(std::format("{} = {}({})", target, runtime("abstract", "class"), quote_string(target)));
    }
    return;
  }
  member_ = &declared;
  if (declared.form == Form::Method) {
    std::string header = target;
    if (!declared.has(kStatic)) header[class_.name.size()] = ':';
    out_.statement() << "function " << header;
  } else {
    out_.statement() << target << " = function";
  }
  if (plan.item.stripped) {
    (out_ << "() end").skip_to(declared.end);
  } else {
    function(declared.node, declared.form != Form::Method, [&] {
      if (declared.form == Form::Constructor && plan.super_call == 0)
        initialize_fields(declared.node);
      if (plan.hides_property) {
        line(std::format("local function {}(self) {} end", fresh("__wl_properties"),
                         property_stores(declared.node)));
      }
    });
  }
  out_.end_statement();
  member_ = nullptr;
  wrap(declared.node, &declared, target);
}

void Emitter::alias_self() {
  if (in_.plan(*member_).aliases_self) line("local " + self() + " = self");
}

std::string Emitter::property_stores(NodeId constructor) const {
  std::vector<std::string> stores;
  for (const NodeId id : tree_.children(constructor)) {
    if (tree_[id].has(kProperty)) stores.push_back(std::format("self.{0} = {0}", name_of(id)));
  }
  return join(stores, "; ");
}

void Emitter::initialize_fields(NodeId constructor) {
  if (constructor != 0 && in_.plan(*member_).hides_property) {
    line(fresh("__wl_properties") + "(self)");
  } else if (const std::string stores = property_stores(constructor); !stores.empty()) {
    line(stores);
  }
  for (const std::string& field : class_.fields) line(field);
}

void Emitter::open_super_call() {
  if (in_.plan(*class_.declared).base == Treatment::Base::Native) {
    out_.statement() << "self = " << runtime("createWidget", "widget") << "(self";
  } else {
    out_.statement() << class_.base << ".__init(self";
  }
}

void Emitter::close_super_call() {
  (out_ << ")").end_statement();
  if (in_.plan(*class_.declared).base == Treatment::Base::Class && may_be_widget()) {
    line("self = " + runtime("instance", "class") + "(self)");
  }
}

void Emitter::super_call(NodeId call) {
  const NodeId first = tree_.second(call);
  const bool scoped = open_scope(facts_[call].has(kPreceded));
  prepare_all(siblings(first));
  open_super_call();
  if (first != 0) out_ << ", ";
  values(first);
  close_super_call();
  close_scope(scoped);
  alias_self();
  initialize_fields(member_->node);
}

void Emitter::close_class(bool has_constructor, bool has_accessors) {
  const Treatment::Base base = in_.plan(*class_.declared).base;
  if (!has_constructor && (!class_.fields.empty() || base == Treatment::Base::Native)) {
    out_.statement() << class_.name << ".__init = function(self"
                     << (base == Treatment::Base::None ? ")" : ", ...)");
    if (base != Treatment::Base::None) {
      open_super_call();
      out_ << ", ...";
      close_super_call();
    }
    initialize_fields(0);
    out_.keyword("end").end_statement();
  }
  for (const std::string& statement : class_.late) line(statement);
  const bool is_widget = !in_.plan(*class_.declared).item.shape.widget.empty();
  if (has_accessors || (base == Treatment::Base::Class && !is_widget)) {
    line(runtime("finalize", "class") + "(" + class_.name + ")");
  }
  for (const std::string& statement : class_.statics) line(statement);
}

}  // namespace wowlua::lowering
