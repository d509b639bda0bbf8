#include "pipeline/scan.h"

#include "optimize/globals.h"
#include "support/text.h"
#include "syntax/parse.h"

namespace wowlua::pipeline {
namespace {

// `a.b:c` for a chain of names, or as much of its end as is names.
std::string path_of(const syntax::Tree& tree, syntax::NodeId id) {
  constexpr size_t kLongest = 200;
  std::string path;
  for (; path.size() < kLongest; id = tree[id].first) {
    const syntax::Node& node = tree[id];
    if (node.kind == syntax::Kind::Variable || node.kind == syntax::Kind::Global ||
        node.kind == syntax::Kind::Declare) {
      return path.insert(0, tree.names[tree.name_of(node)]);
    }
    if (node.kind != syntax::Kind::Field && node.kind != syntax::Kind::Method) break;
    path.insert(0, tree.names[node.value]).insert(0, node.kind == syntax::Kind::Field ? "." : ":");
  }
  return path.erase(0, 1);
}

// Empty for a function that is not given a name where it stands.
std::string function_name(const syntax::Tree& tree, syntax::NodeId function,
                          syntax::NodeId parent) {
  const syntax::Node& owner = tree[parent];
  if (owner.kind == syntax::Kind::NamedItem) return std::string(tree.names[owner.value]);
  const auto is_name = [&](syntax::NodeId id) {
    return tree[id].kind == syntax::Kind::Declare || tree[id].has(optimize::kTarget);
  };
  if (owner.kind < syntax::Kind::Local || owner.kind > syntax::Kind::Assign) return {};
  syntax::NodeId value = owner.first;
  while (is_name(value)) value = tree[value].next;
  for (syntax::NodeId name = owner.first; is_name(name);
       name = tree[name].next, value = tree[value].next) {
    if (value == function) return path_of(tree, name);
  }
  return {};
}

std::vector<FunctionSpan> named_functions(const syntax::Tree& tree,
                                          const std::vector<syntax::NodeId>& parents) {
  std::vector<FunctionSpan> spans(tree.functions.size());
  for (syntax::NodeId id = 1; id < tree.size(); ++id) {
    if (tree[id].kind != syntax::Kind::Function) continue;
    const syntax::FunctionInfo& function = tree.functions[tree[id].value];
    spans[tree[id].value] = {function_name(tree, id, parents[id]), tree.line_of(function.at) + 1,
                             tree.line_of(function.end) + 1};
  }
  std::erase_if(spans, [](const FunctionSpan& span) { return span.name.empty(); });
  return spans;
}

std::string license_header(const syntax::Tree& tree) {
  std::string header;
  for (const syntax::Comment& comment : tree.comments) {
    if (!comment.license) continue;
    std::string_view text = tree.source.substr(comment.at, comment.end - comment.at);
    while (!text.empty()) header.append(header.empty() ? "" : "\n").append(take_line(text));
  }
  return header;
}

}  // namespace

Scanned scan(std::string_view source) {
  Scanned result;
  try {
    result.tree = std::make_shared<syntax::Tree>(syntax::parse(source));
  } catch (const Failure& failure) {
    result.scan.syntax_error = failure.diagnostic;
    return result;
  }
  syntax::Tree& tree = *result.tree;
  const std::vector<syntax::NodeId> parents = tree.parents();
  optimize::GlobalUse globals = optimize::analyze_globals(tree, parents);
  tree.hoistable = globals.hoistable;
  result.scan = {.shebang = tree.shebang,
                 .stack_use = std::move(globals.stack_use),
                 .uses_global_arg = globals.uses_global_arg,
                 .generated_names = std::move(globals.generated_names),
                 .hoistable = std::move(globals.hoistable),
                 .writes = std::move(globals.writes),
                 .license_header = license_header(tree),
                 .functions = named_functions(tree, parents)};
  result.tree_bytes = tree.bytes();
  return result;
}

}  // namespace wowlua::pipeline
