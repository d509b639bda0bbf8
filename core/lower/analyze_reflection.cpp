// The metadata that `wowlua:reflect` serves.

#include <algorithm>
#include <format>

#include "lower/analyzer.h"
#include "lower/constants.h"
#include "lower/types.h"
#include "support/text.h"

namespace wowlua::lowering {
namespace {

Value text(std::string_view value) { return Value::of(std::string(value)); }

Value type_of(std::string_view annotation) {
  return Value::of(annotation.empty() ? "any" : type_text(annotation));
}

bool admits_nil(std::string_view annotation) {
  return annotation.ends_with('?') && annotation.find("->") == annotation.npos;
}

Value describe_member(std::string_view name, uint16_t modifiers, Value decorators) {
  Value member;
  member["name"] = text(name);
  member["visibility"] = text((modifiers & dialect::kPrivate) != 0     ? "private"
                              : (modifiers & dialect::kProtected) != 0 ? "protected"
                                                                       : "public");
  member["static"] = Value::boolean((modifiers & dialect::kStatic) != 0);
  member["decorators"] = std::move(decorators);
  return member;
}

Value describe_field(Value field, uint16_t modifiers, std::string_view type, bool has_default) {
  field["type"] = type_of(type);
  field["optional"] = Value::boolean((modifiers & dialect::kMayBeNil) != 0 || admits_nil(type));
  field["readonly"] = Value::boolean((modifiers & dialect::kReadonly) != 0);
  field["hasDefault"] = Value::boolean(has_default);
  return field;
}

// `A<B, C>, D` gives A and D.
Value interface_names(std::string_view list) {
  Value names = Value::list({});
  std::string bare;
  int depth = 0;
  for (const char c : list.empty() ? "" : type_text(list)) {
    depth += c == '<' ? 1 : 0;
    if (depth == 0) bare += c;
    depth -= c == '>' && depth > 0 ? 1 : 0;
  }
  for (const std::string_view name : split(bare, ", ")) names.items.push_back(text(name));
  return names;
}

}  // namespace

void Analyzer::need_reflection(std::string_view what, const Place& where) {
  if (tools_.reflection != Coverage::None) return;
  report("W7010", std::format("`{}` has no effect, as this profile keeps no metadata", what), where,
         "set the profile's `reflection` to `decorated`");
}

Value Analyzer::describe_decorators(const Declaration& declared) {
  Value list = Value::list({});
  for (const dialect::Decorator& decorator : declared.decorators) {
    if (core_of(decorator) == Core::If || core_of(decorator) == Core::Reflect) continue;
    Value& each = list.items.emplace_back();
    each["name"] = Value::of(source_text(decorator.path));
    Value& arguments = each["args"] = Value::list({});
    NodeId id = decorator.expression != decorator.path ? tree_.second(decorator.expression) : 0;
    for (; id != 0; id = tree_[id].next) {
      arguments.items.push_back(constant(id) != nullptr ? *constant(id) : text("<expr>"));
    }
  }
  return list;
}

void Analyzer::describe_signature(NodeId function, Value& about) {
  Value parameters = Value::list({});
  for (const NodeId id : tree_.children(function)) {
    if (tree_[id].kind == Kind::Block || tree_[id].has(kImplicit)) continue;
    Value& each = parameters.items.emplace_back();
    each["name"] = text(tree_[id].kind == Kind::Vararg ? "..." : name_of(id));
    each["type"] = type_of(annotation(id));
    each["optional"] = Value::boolean(tree_[id].first != 0 || admits_nil(annotation(id)));
  }
  about["params"] = std::move(parameters);
  about["returns"] = type_of(annotation(function));
}

void Analyzer::describe_class(const Declaration& declared, Value& about) {
  std::vector<Value> fields;
  std::vector<Value> methods;
  std::vector<Value> properties;
  std::vector<Value> overloads;
  for (const auto id : declared.members) {
    const Declaration& inner = declarations_[id];
    if (plan(inner).deleted) continue;
    Value member =
        describe_member(tree_.names[inner.name], inner.modifiers, describe_decorators(inner));
    if (inner.form == Form::Field) {
      fields.push_back(
          describe_field(std::move(member), inner.modifiers, text_at(inner.type), inner.node != 0));
    } else if (inner.form == Form::Constructor) {
      for (const auto& [name, modifiers] : out_.syntax.properties) {
        if (tree_[name].at < inner.at || tree_[name].at >= inner.end) continue;
        fields.push_back(describe_field(describe_member(name_of(name), modifiers, Value::list({})),
                                        modifiers, annotation(name), tree_[name].first != 0));
      }
    } else if (inner.has(dialect::kOverload)) {
      describe_signature(inner.node, member);
      std::vector<std::string> parts;
      for (Value& each : member["params"].items)
        parts.push_back(each["name"].text + ": " + each["type"].text);
      overloads.push_back(
          Value::of(std::format("({}) -> {}", join(parts, ", "), member["returns"].text)));
    } else if (inner.form == Form::Method) {
      describe_signature(inner.node, member);
      member["abstract"] = Value::boolean(inner.has(dialect::kAbstract));
      member["overloads"] = Value::list(std::exchange(overloads, {}));
      methods.push_back(std::move(member));
    } else {
      describe_accessor(inner, std::move(member), properties);
    }
  }
  about["fields"] = Value::list(std::move(fields));
  about["methods"] = Value::list(std::move(methods));
  about["properties"] = Value::list(std::move(properties));
  about["interfaces"] = interface_names(text_at(declared.type));
}

// A getter and its setter are one property.
void Analyzer::describe_accessor(const Declaration& declared, Value member,
                                 std::vector<Value>& properties) {
  auto found = std::ranges::find_if(properties, [&](Value& each) {
    return each["name"] == member["name"] && each["static"] == member["static"];
  });
  if (found == properties.end()) {
    member["hasGetter"] = Value::boolean(false);
    member["hasSetter"] = Value::boolean(false);
    member["type"] = text("any");
    found = properties.insert(found, std::move(member));
  } else {
    for (Value& each : member["decorators"].items)
      (*found)["decorators"].items.push_back(std::move(each));
  }
  const bool gets = declared.form == Form::Getter;
  NodeId typed = gets ? declared.node : tree_[declared.node].first;
  if (tree_[typed].has(kImplicit)) typed = tree_[typed].next;
  (*found)[gets ? "hasGetter" : "hasSetter"] = Value::boolean(true);
  if ((*found)["type"].text == "any") (*found)["type"] = type_of(annotation(typed));
}

// `statement` is that of a function; `declared` may then be null.
void Analyzer::reflect(NodeId statement, const Declaration* declared) {
  const bool asked = declared != nullptr && plan(*declared).has(Core::Reflect);
  if (tools_.reflection == Coverage::None || scanning() ||
      (!asked &&
       (tools_.reflection != Coverage::All || (declared && plan(*declared).has(Core::Inline))))) {
    return;
  }
  Value about;
  about["decorators"] = declared != nullptr ? describe_decorators(*declared) : Value::list({});
  if (statement != 0) {
    about["kind"] = text("function");
    about["name"] = Value::of(routine_name(tree_[statement].first, nullptr));
    about["location"] = Value::of(out_.location(statement));
    describe_signature(tree_.second(statement), about);
    out_.function_metadata.emplace(statement, lua_text(about));
    facts_[statement].set(kRewritten);
    return;
  }
  about["name"] = text(tree_.names[declared->name]);
  about["kind"] = text(declared->form == Form::Class ? "class" : "enum");
  if (declared->form == Form::Class) {
    describe_class(*declared, about);
    plan(*declared).inert &= !asked;
  } else {
    Value& order = about["order"] = Value::list({});
    for (const dialect::Entry& entry : declared->entries)
      order.items.push_back(text(tree_.names[entry.name]));
  }
  plan(*declared).metadata = lua_text(about);
}

}  // namespace wowlua::lowering
