#include "order/mention.h"

#include <algorithm>
#include <string>
#include <utility>

#include "syntax/literals.h"
#include "syntax/parse.h"

namespace wowlua::order {

using namespace syntax;

uint32_t line_of_mention(std::string_view text, bool is_xml, std::string_view name) try {
  if (is_xml) {
    const size_t at = text.find(name);
    if (at == std::string_view::npos) return 1;
    return static_cast<uint32_t>(std::ranges::count(text.substr(0, at), '\n')) + 1;
  }
  const Tree tree = parse(text);
  std::string buffer;
  const auto matches = [&](const Node& node) {
    switch (node.kind) {
      case Kind::Variable:
      case Kind::Global:
      case Kind::Field:
      case Kind::Method: return tree.names[tree.name_of(node)] == name;
      case Kind::String: return string_value(tree.text(node), buffer) == name;
      case Kind::Index: return name == "[]" && !is_literal(tree[tree[node.first].next].kind);
      default: return false;
    }
  };
  // Lower is better: at the top level, then not assigned to, then early.
  std::pair<int, uint32_t> best{4, 0};
  for (const Node& node : tree.nodes) {
    if (!matches(node)) continue;
    const int rank = (tree.function_at(node.at) != 0 ? 2 : 0) + (node.has(kTarget) ? 1 : 0);
    best = std::min(best, {rank, node.at});
  }
  return tree.line_of(best.second) + 1;
} catch (const Failure&) {
  return 1;  // another pass reports the syntax error
}

}  // namespace wowlua::order
