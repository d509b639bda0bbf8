#include "lower/analysis.h"

#include <format>

#include "lower/constants.h"
#include "support/text.h"

namespace wowlua::lower {

Analysis::Analysis(std::string_view source, const ModuleContext* given)
    : context(given), tree(dialect::parse(source, syntax)) {
  scan.is_module = syntax.is_module;
  analyzed = syntax.errors.empty() && (!syntax.is_plain || instruments().profile == Coverage::All ||
                                       instruments().reflection == Coverage::All);
}

NodeId Analysis::function_of(const Declaration& declared) const {
  if (declared.form == Form::Function) return tree.second(declared.node);
  return declared.form > Form::Field ? declared.node : 0;
}

std::string Analysis::location(NodeId id) const {
  if (context == nullptr) return {};
  return std::format("{}:{}", context->path, tree.line_of(tree.start_of(id)) + 1);
}

uint32_t Analysis::end_of(NodeId id) const {
  const Node& node = tree[id];
  switch (node.kind) {
    case Kind::Nil:
    case Kind::Vararg: return node.at + 3;
    case Kind::True: return node.at + 4;
    case Kind::False: return node.at + 5;
    case Kind::Number:
    case Kind::String:
      return node.at +
             (node.has(kRespelled) ? tree.spellings[node.value].source_length : node.value);
    case Kind::Variable:
    case Kind::Global:
    case Kind::Field:
    case Kind::Method:
    case Kind::Declare:
      return node.at + static_cast<uint32_t>(tree.names[tree.name_of(node)].size());
    case Kind::Function: return tree.functions[node.value].end;
    case Kind::Unary:
    case Kind::NamedItem: return end_of(node.first);
    case Kind::Binary:
    case Kind::KeyedItem: return end_of(tree.second(id));
    case Kind::Call: return node.has(kBare) ? end_of(tree.second(id)) : node.value + 1;
    case Kind::Table:
    case Kind::Paren:
    case Kind::Index: return node.value + 1;
    case Kind::Declared: return syntax.declarations[node.value].end;
    default: return node.value;
  }
}

std::optional<Provenance> Analysis::provenance(NodeId id) const {
  const bool is_field = tree[id].kind == Kind::Field;
  const Node& root = tree[is_field ? tree[id].first : id];
  if (root.kind != Kind::Variable) return std::nullopt;
  const Binding& binding = bindings[root.value];
  if (binding.role != Binding::Role::Import || binding.import >= scan.imports.size() ||
      is_field != (binding.original == kNoName)) {
    return std::nullopt;
  }
  return Provenance{scan.imports[binding.import].specifier,
                    tree.names[is_field ? tree[id].value : binding.original]};
}

Place Analysis::place(NodeId id) const {
  const Kind kind = tree[id].kind;
  const bool is_name = kind == Kind::Field || kind == Kind::Method;
  return place({is_name ? tree[id].at : tree.start_of(id), end_of(id)});
}

Place Analysis::place(const Declaration& declared) const {
  if (declared.name == kNoName) return place({declared.at, declared.end});
  return tree.place(declared.name_at, static_cast<uint32_t>(tree.names[declared.name].size()));
}

void Analysis::report(Code code, std::string message, Place where, std::string help) {
  if (scanning()) return;
  lowered.diagnostics.push_back(
      diagnose(code, std::move(message), std::move(where), std::move(help)));
}

MeaningId Analysis::add(Meaning meaning) {
  meanings.push_back(std::move(meaning));
  return static_cast<MeaningId>(meanings.size() - 1);
}

std::optional<Value> Analysis::value_of(NodeId id) const {
  if (const Value* known = folded(id)) return *known;
  return is_literal(tree[id].kind) ? literal_value(tree, tree[id]) : std::nullopt;
}

const Value* Analysis::constant(NodeId id) {
  if (facts[id].meaning == 0 && is_literal(tree[id].kind)) {
    if (auto value = literal_value(tree, tree[id])) make_constant(id, std::move(*value));
  }
  return folded(id);
}

void Analysis::make_constant(NodeId id, Value value) {
  facts[id].meaning = add({Meaning::Is::Constant, std::move(value)});
  facts[id].set(kInert);
  facts[id].clear(kPreceded);
}

const std::string* Analysis::text_of(NodeId id) {
  const Value* value = id != 0 ? constant(id) : nullptr;
  return value != nullptr && value->type == Value::Type::String ? &value->text : nullptr;
}

NodeId Analysis::field_of(NodeId table, std::string_view key) {
  for (const NodeId item : tree.items(table)) {
    if (tree[item].kind == Kind::NamedItem && name_of(item) == key) return tree[item].first;
    const std::string* text =
        tree[item].kind == Kind::KeyedItem ? text_of(tree[item].first) : nullptr;
    if (text != nullptr && *text == key) return tree.second(item);
  }
  return 0;
}

std::string_view Analysis::annotation(NodeId id) {
  if (annotations_.empty()) {
    annotations_.resize(tree.size());
    for (const dialect::Annotation& each : syntax.annotations) annotations_[each.node] = each.type;
  }
  return text_at(annotations_[id]);
}

std::string Analysis::source_text(NodeId id) const {
  const uint32_t start = tree.start_of(id);
  std::string_view rest = tree.source.substr(start, end_of(id) - start);
  std::string text(take_line(rest));
  while (!rest.empty()) text.append(" ").append(trim(take_line(rest)));
  return text;
}

std::string Analysis::routine_name(NodeId path, const Declaration* member,
                                   const Declaration* owner) const {
  if (path == 0 && member != nullptr) {
    const bool has_self = member->form == Form::Method && !member->has(dialect::kStatic);
    return std::format("{}{}{}{}", tree.names[owner->name], has_self ? ":" : ".",
                       member->form == Form::Constructor ? "new" : tree.names[member->name],
                       member->form == Form::Getter   ? " (get)"
                       : member->form == Form::Setter ? " (set)"
                                                      : "");
  }
  return path != 0 ? source_text(path) : "";
}

const Value* Analysis::setting(const ValuePath& path) {
  if (scanning()) {
    scan.settings.push_back(path);
    return nullptr;
  }
  const Value* value = &context->settings;
  for (auto key = path.begin(); value != nullptr && key != path.end(); ++key)
    value = value->find(*key);
  return value;
}

void Analysis::mark_rewritten(NodeId id) {
  if (parents_.empty()) parents_ = tree.parents();
  for (; id != 0 && !facts[id].has(kRewritten); id = parents_[id]) facts[id].set(kRewritten);
}

}  // namespace wowlua::lower
