#include <algorithm>
#include <format>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lower/constants.h"
#include "lower/passes.h"
#include "lower/types.h"
#include "support/text.h"

namespace wowlua::lower {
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

// Builds the tables that `wowlua:reflect` hands out, whose keys docs/library.md lists.
class Describer {
 public:
  explicit Describer(Analysis& analysis) : in_(analysis), tree_(analysis.tree) {}

  Value of_function(const FunctionSite& site) {
    Value about;
    about["decorators"] =
        site.declared != nullptr ? describe_decorators(*site.declared) : Value::list({});
    about["kind"] = text("function");
    about["name"] = Value::of(in_.source_text(site.name));
    about["location"] = Value::of(in_.location(site.statement));
    describe_signature(site.function, about);
    return about;
  }

  Value of_class_or_enum(const Declaration& declared) {
    Value about;
    about["decorators"] = describe_decorators(declared);
    about["name"] = text(tree_.names[declared.name]);
    about["kind"] = text(declared.form == Form::Class ? "class" : "enum");
    if (declared.form == Form::Class) {
      describe_class(declared, about);
    } else {
      Value& order = about["order"] = Value::list({});
      for (const dialect::Entry& entry : declared.entries)
        order.items.push_back(text(tree_.names[entry.name]));
    }
    return about;
  }

 private:
  Value describe_decorators(const Declaration& declared) {
    Value list = Value::list({});
    for (const dialect::Decorator& decorator : declared.decorators) {
      const auto is_core = [&](Core core) {
        return std::ranges::contains(in_.plan(declared).core, std::pair(&decorator, core));
      };
      if (is_core(Core::If) || is_core(Core::Reflect)) continue;
      Value& each = list.items.emplace_back();
      each["name"] = Value::of(in_.source_text(decorator.path));
      Value& arguments = each["args"] = Value::list({});
      for (NodeId id = in_.first_argument(decorator); id != 0; id = tree_[id].next) {
        arguments.items.push_back(in_.constant(id) != nullptr ? *in_.constant(id) : text("<expr>"));
      }
    }
    return list;
  }

  void describe_signature(NodeId function, Value& about) {
    Value parameters = Value::list({});
    for (const NodeId id : tree_.children(function)) {
      if (tree_[id].kind == Kind::Block || tree_[id].has(kImplicit)) continue;
      Value& each = parameters.items.emplace_back();
      each["name"] = text(tree_[id].kind == Kind::Vararg ? "..." : in_.name_of(id));
      each["type"] = type_of(in_.annotation(id));
      each["optional"] = Value::boolean(tree_[id].first != 0 || admits_nil(in_.annotation(id)));
    }
    about["params"] = std::move(parameters);
    about["returns"] = type_of(in_.annotation(function));
  }

  void describe_class(const Declaration& declared, Value& about) {
    std::vector<Value> fields;
    std::vector<Value> methods;
    std::vector<Value> properties;
    std::vector<Value> overloads;
    for (const auto id : declared.members) {
      const Declaration& inner = in_.syntax.declarations[id];
      if (in_.plan(inner).deleted) continue;
      Value member =
          describe_member(tree_.names[inner.name], inner.modifiers, describe_decorators(inner));
      if (inner.form == Form::Field) {
        fields.push_back(describe_field(std::move(member), inner.modifiers, in_.text_at(inner.type),
                                        inner.node != 0));
      } else if (inner.form == Form::Constructor) {
        for (const auto& [name, modifiers] : in_.syntax.properties) {
          if (tree_[name].at < inner.at || tree_[name].at >= inner.end) continue;
          fields.push_back(
              describe_field(describe_member(in_.name_of(name), modifiers, Value::list({})),
                             modifiers, in_.annotation(name), tree_[name].first != 0));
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
    about["interfaces"] = interface_names(in_.text_at(declared.type));
  }

  // A getter and its setter are one property.
  void describe_accessor(const Declaration& declared, Value member,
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
    if ((*found)["type"].text == "any") (*found)["type"] = type_of(in_.annotation(typed));
  }

  Analysis& in_;
  const Tree& tree_;
};

}  // namespace

void write_reflection(Analysis& analysis, Coverage wanted,
                      std::span<const FunctionSite> functions) {
  if (wanted == Coverage::None) return;
  // Metadata takes the function as a value, which would keep an `@inline` one from being inlined.
  const auto is_reflected = [&](const Declaration* declared) {
    const auto has = [&](Core core) {
      return declared != nullptr && analysis.plan(*declared).has(core);
    };
    return has(Core::Reflect) || (wanted == Coverage::All && !has(Core::Inline));
  };
  Describer describer(analysis);
  for (const FunctionSite& site : functions) {
    if (site.statement == 0 || !is_reflected(site.declared)) continue;
    analysis.function_metadata.emplace(site.statement, lua_text(describer.of_function(site)));
    analysis.mark_rewritten(site.statement);
  }
  for (const Declaration& declared : analysis.syntax.declarations) {
    Treatment& plan = analysis.plan(declared);
    if (plan.symbol != 0 && is_reflected(&declared))
      plan.metadata = lua_text(describer.of_class_or_enum(declared));
  }
}

}  // namespace wowlua::lower
