// Text that is compared with `flavor`, which only ever holds a flavor's id.

#include <algorithm>
#include <format>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "flavors.h"
#include "lower/analyzer.h"
#include "support/suggest.h"
#include "support/text.h"

namespace wowlua::lowering {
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
    if (flavor.aliases.empty()) continue;
    for (const std::string_view alias : split(flavor.aliases, " ")) aliases.emplace_back(alias);
  }
  const std::string near_alias = suggest(text, aliases);
  return near_alias.ends_with('?') ? near_alias : suggest(text, names);
}

}  // namespace

bool Analyzer::is_flavor(NodeId id, bool surely) const {
  // A local's value is older than the local, so this ends.
  while (id != 0 && !facts_[id].has(kFlavor)) {
    const Node& node = tree_[id];
    if (const Export* item = out_.meaning(id).item; item != nullptr && item->is_flavor) return true;
    if (node.kind == Kind::Variable && (!surely || tree_.symbols[node.value].writes == 0)) {
      id = bindings_[node.value].initial;
    } else {
      id = node.kind == Kind::Paren ? node.first : 0;
    }
  }
  return id != 0;
}

// For each `==` and `~=`, before it is folded.
void Analyzer::compare_flavor(NodeId id) {
  const NodeId left = tree_[id].first;
  const NodeId right = tree_[left].next;
  if (scanning() || is_flavor(left, false) == is_flavor(right, false)) return;
  facts_[id].set(kRewritten);
  if (may_be_constant(left) && may_be_constant(right)) return resolve_flavor_text(id);
  // A function further down may still assign a local that holds the flavor.
  flavor_uses_.push_back(id);
}

void Analyzer::resolve_flavor_text(NodeId comparison) {
  const NodeId left = tree_[comparison].first;
  const NodeId right = tree_[left].next;
  if (!is_flavor(left, true) && !is_flavor(right, true)) return;
  const NodeId other = is_flavor(left, true) ? right : left;
  const Value* value = constant(other);
  if (value == nullptr) return facts_[comparison].set(kComparesFlavor);
  if (value->type != Value::Type::String) return;
  const std::optional<FlavorId> flavor = find_flavor(value->text);
  if (!flavor) {
    return report("E1042", std::format("there is no flavor `{}`", value->text), place(other),
                  help_with_flavor(value->text));
  }
  facts_[other].set(kRewritten);
  make_constant(other, Value::of(std::string(flavor_name(*flavor))));
}

// For `table[flavor]`. The keys stay as they are, since other code may read them too.
void Analyzer::check_flavor_keys(NodeId index) {
  if (!is_flavor(tree_.second(index), true)) return;
  NodeId table = tree_[index].first;
  while (is(table) != Is::Setting &&
         (tree_[table].kind == Kind::Paren || tree_[table].kind == Kind::Variable)) {
    const Node& node = tree_[table];
    table = node.kind == Kind::Paren ? node.first : bindings_[node.value].initial;
  }
  std::set<std::string, std::less<>> keys;
  if (const Value* known = is(table) == Is::Setting ? setting(out_.meaning(table).path) : nullptr)
    keys.insert(known->keys.begin(), known->keys.end());
  for (const NodeId item : tree_.children(tree_[table].kind == Kind::Table ? table : 0)) {
    if (tree_[item].kind == Kind::NamedItem) keys.emplace(name_of(item));
    if (tree_[item].kind != Kind::KeyedItem) continue;
    if (const std::string* text = text_of(tree_[item].first)) keys.insert(*text);
  }
  for (const std::string& key : keys) {
    const std::optional<FlavorId> flavor = find_flavor(key);
    if (flavor ? keys.contains(flavor_name(*flavor)) : flavors_of_game_type(key) == 0) continue;
    // `sizes[flavor] or sizes.classic` means what it says.
    const NameId word = tree_.names.find(key);
    if (std::ranges::any_of(tree_.nodes, [&](const Node& node) {
          return node.kind == Kind::Field && node.value == word;
        })) {
      continue;
    }
    report("W1042", std::format("this table has the key `{}`, which `flavor` never is", key),
           place(tree_.second(index)),
           flavor ? std::format("name the key `{}`", flavor_name(*flavor)) : help_with_flavor(key));
  }
}

}  // namespace wowlua::lowering
