#include <algorithm>
#include <string>
#include <vector>

#include "optimize/budget.h"
#include "optimize/optimize.h"

namespace wowlua::optimize {
namespace {

struct Cached {
  NameId global = 0;
  NameId field = kNoName;
  std::vector<NodeId> uses;
};

// `format` for `string.format`, so that Lua's messages still name it, unless a variable is called
// so.
std::string local_name(const Tree& tree, const Cached& cached, const std::vector<bool>& taken) {
  if (!taken[cached.field]) return std::string(tree.names[cached.field]);
  const std::string stem =
      std::string(tree.names[cached.global]).append("_").append(tree.names[cached.field]);
  std::string name = stem;
  for (int number = 2; tree.names.contains(name); ++number) name = stem + std::to_string(number);
  return name;
}

}  // namespace

void cache_globals(Tree& tree, const std::vector<std::string>& names) {
  if (names.empty()) return;
  std::vector<Cached> list;
  std::vector<uint32_t> first_entry(tree.names.size(), UINT32_MAX);  // by global
  for (const std::string_view name : names) {
    const size_t dot = name.find('.');
    const NameId global = tree.names.find(name.substr(0, dot));
    first_entry[global] = std::min(first_entry[global], static_cast<uint32_t>(list.size()));
    list.push_back({global, dot != name.npos ? tree.names.find(name.substr(dot + 1)) : kNoName});
  }

  // The entries of one global are neighbours, as the names are sorted.
  const auto add_use = [&](NameId global, NameId field, NodeId use) {
    for (size_t i = first_entry[global]; i < list.size() && list[i].global == global; ++i) {
      if (list[i].field == field) list[i].uses.push_back(use);
    }
  };
  std::vector<bool> taken(tree.names.size());
  for (const Symbol& symbol : tree.symbols) taken[symbol.name] = true;
  for (NodeId id = 1; id < tree.size(); ++id) {
    const Node& node = tree[id];
    if (node.kind == Kind::Global) {
      taken[node.value] = true;
      add_use(node.value, kNoName, id);
    } else if (node.kind == Kind::Field && tree[node.first].kind == Kind::Global) {
      add_use(tree[node.first].value, node.value, id);
    }
  }

  // A library's own reads are those that its hoisted fields leave, so fields go first.
  const auto rank = [&](const Cached& cached) {
    const size_t next = first_entry[cached.global] + 1;
    const bool has_fields = next < names.size() && names[next].starts_with(names[next - 1] + '.');
    return cached.field == kNoName && has_fields ? 0 : cached.uses.size();
  };
  std::ranges::stable_sort(list, std::greater{}, rank);
  Hoister hoister(tree);
  for (Cached& cached : list) {
    std::erase_if(cached.uses, [&](NodeId use) { return tree[use].kind == Kind::Removed; });
    if (cached.uses.size() < 2) continue;
    if (cached.field == kNoName) {
      hoister.hoist(tree.names[cached.global], cached.uses);
    } else if (hoister.hoist(local_name(tree, cached, taken), cached.uses)) {
      taken[cached.field] = true;
    }
  }
  hoister.finish();
}

}  // namespace wowlua::optimize
