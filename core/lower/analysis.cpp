#include "lower/analysis.h"

#include <format>

#include "lower/analyzer.h"

namespace wowlua::lowering {

Analysis::Analysis(std::string_view source, const ModuleContext* given)
    : context(given), tree(dialect::parse(source, syntax)) {
  scan.is_module = syntax.is_module;
  const Instruments tools = context != nullptr ? context->instruments : Instruments{};
  analyzed = syntax.errors.empty() && (!syntax.is_plain || tools.profile == Coverage::All ||
                                       tools.reflection == Coverage::All);
  if (analyzed) Analyzer(*this).run();
}

NodeId Analysis::function_of(const Declaration& declared) const {
  if (declared.form == Form::Function) return tree.second(declared.node);
  return declared.form > Form::Field ? declared.node : 0;
}

std::string Analysis::location(NodeId id) const {
  if (context == nullptr) return {};
  return std::format("{}:{}", context->path, tree.line_of(start_of(id)) + 1);
}

uint32_t Analysis::start_of(NodeId id) const {
  while (leans_left(tree[id].kind)) id = tree[id].first;
  return tree[id].at;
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

}  // namespace wowlua::lowering
