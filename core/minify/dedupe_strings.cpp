#include <algorithm>
#include <string>
#include <vector>

#include "minify/minify.h"
#include "optimize/budget.h"
#include "syntax/literals.h"

namespace wowlua::minify {
namespace {

// Most hoisted names get two letters, and some uses need a space that the quotes did not.
constexpr int64_t kNameBytes = 3;
constexpr int64_t kKeywordBytes = 6;

struct Repeated {
  NodeId last_use = 0;
  int64_t saving = 0;
};

}  // namespace

void dedupe_strings(Tree& tree) {
  Names values(tree.size() / 16);
  std::vector<Repeated> strings;  // by value
  std::vector<std::pair<NameId, NodeId>> uses;
  std::string buffer;
  const auto entry_of = [&](const Node& node) -> NameId {
    const std::string_view value = string_value(tree.text(node), buffer);
    const bool lasts = value.data() != buffer.data() && !node.has(kRespelled);
    const NameId id = lasts ? values.intern(value) : values.intern_copy(value);
    strings.resize(values.size());
    return id;
  };
  const auto is_movable = [](const Node& node) {
    return node.kind == Kind::String && !node.has(kMultiline);
  };
  for (NodeId id = 1; id < tree.size(); ++id) {
    const Node& node = tree[id];
    if (node.has(kBare) && is_movable(tree[tree.second(id)])) {
      strings[entry_of(tree[tree.second(id)])].saving -= 2;  // `f"x"` becomes `f(s)`
    }
    if (!is_movable(node)) continue;
    const NameId value = entry_of(node);
    const auto size = static_cast<int64_t>(tree.text(node).size());
    // The first use is the one that moves to the declaration.
    Repeated& entry = strings[value];
    entry.saving += entry.last_use == 0 ? -(2 * kNameBytes + 2) : size - kNameBytes;
    entry.last_use = id;
    uses.emplace_back(value, id);
  }

  std::erase_if(uses, [&](const auto& use) { return strings[use.first].saving <= kKeywordBytes; });
  std::ranges::sort(uses, {},
                    [&](const auto& use) { return std::pair(-strings[use.first].saving, use); });
  optimize::Hoister hoister(tree);
  std::vector<NodeId> group;
  int number = 1;
  for (const auto& [value, id] : uses) {
    group.push_back(id);
    if (id != strings[value].last_use) continue;
    while (tree.names.contains('s' + std::to_string(number))) ++number;
    hoister.hoist('s' + std::to_string(number), group);
    group.clear();
  }
  hoister.finish();
}

}  // namespace wowlua::minify
