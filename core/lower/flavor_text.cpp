#include "lower/flavor_text.h"

#include <algorithm>
#include <format>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "flavors.h"
#include "support/suggest.h"
#include "support/text.h"

namespace wowlua::lower {
namespace {

std::string help_with_flavor(const std::string& text) {
  const FlavorSet family = flavors_of_game_type(text);
  std::vector<std::string> names;
  for (size_t id = 0; id < flavor_table().size(); ++id) {
    if (family == 0 || (family & flavor_bit(id)) != 0) names.emplace_back(flavor_table()[id].name);
  }
  if (family != 0) return std::format("name one or more of `{}`", join(names, "`, `"));
  std::vector<std::string> aliases;
  for (const Flavor& flavor : flavor_table()) {
    aliases.insert(aliases.end(), flavor.aliases.begin(), flavor.aliases.end());
  }
  const std::string near_alias = suggest(text, aliases);
  return near_alias.ends_with('?') ? near_alias : suggest(text, names);
}

}  // namespace

bool is_flavor(const Analysis& analysis, NodeId id, bool surely) {
  const Tree& tree = analysis.tree;
  // A local's value is older than the local, so this ends.
  while (id != 0 && !analysis.facts[id].has(kFlavor)) {
    const Node& node = tree[id];
    if (const Export* item = analysis.meaning(id).item; item != nullptr && item->is_flavor)
      return true;
    if (node.kind == Kind::Variable && (!surely || tree.symbols[node.value].writes == 0)) {
      id = analysis.bindings[node.value].initial;
    } else {
      id = node.kind == Kind::Paren ? node.first : 0;
    }
  }
  return id != 0;
}

void resolve_flavor_text(Analysis& analysis, NodeId comparison) {
  const Tree& tree = analysis.tree;
  const NodeId left = tree[comparison].first;
  const NodeId right = tree[left].next;
  if (!is_flavor(analysis, left, true) && !is_flavor(analysis, right, true)) return;
  const NodeId other = is_flavor(analysis, left, true) ? right : left;
  const Value* value = analysis.constant(other);
  if (value == nullptr) return analysis.facts[comparison].set(kComparesFlavor);
  if (value->type != Value::Type::String) return;
  const std::optional<FlavorId> flavor = find_flavor(value->text);
  if (!flavor) {
    return analysis.report(E1042, std::format("there is no flavor `{}`", value->text), other,
                           help_with_flavor(value->text));
  }
  analysis.facts[other].set(kRewritten);
  analysis.make_constant(other, Value::of(std::string(flavor_name(*flavor))));
}

void check_flavor_keys(Analysis& analysis, NodeId index) {
  const Tree& tree = analysis.tree;
  if (!is_flavor(analysis, tree.second(index), true)) return;
  NodeId table = tree[index].first;
  while (analysis.is(table) != Meaning::Is::Setting &&
         (tree[table].kind == Kind::Paren || tree[table].kind == Kind::Variable)) {
    const Node& node = tree[table];
    table = node.kind == Kind::Paren ? node.first : analysis.bindings[node.value].initial;
  }
  std::set<std::string, std::less<>> keys;
  if (const Value* known = analysis.is(table) == Meaning::Is::Setting
                               ? analysis.setting(analysis.meaning(table).path)
                               : nullptr)
    keys.insert_range(known->keys);
  for (const NodeId item : tree.items(table)) {
    if (tree[item].kind == Kind::NamedItem) keys.emplace(analysis.name_of(item));
    if (tree[item].kind != Kind::KeyedItem) continue;
    if (const std::string* text = analysis.text_of(tree[item].first)) keys.insert(*text);
  }
  for (const std::string& key : keys) {
    const std::optional<FlavorId> flavor = find_flavor(key);
    if (flavor ? keys.contains(flavor_name(*flavor)) : flavors_of_game_type(key) == 0) continue;
    // `sizes[flavor] or sizes.classic` means what it says.
    const NameId word = tree.names.find(key);
    if (std::ranges::any_of(tree.nodes, [&](const Node& node) {
          return node.kind == Kind::Field && node.value == word;
        })) {
      continue;
    }
    analysis.report(
        W1042, std::format("this table has the key `{}`, which `flavor` never is", key),
        tree.second(index),
        flavor ? std::format("name the key `{}`", flavor_name(*flavor)) : help_with_flavor(key));
  }
}

}  // namespace wowlua::lower
