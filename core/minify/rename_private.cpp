#include <algorithm>
#include <map>
#include <vector>

#include "minify/minify.h"
#include "minify/short_names.h"

namespace wowlua::minify {
namespace {

struct LocalTable {
  NodeId constructor = 0;
  std::vector<NodeId> fields;  // each `t.field`
};

void rename_fields(Tree& tree, LocalTable& table, ShortNames& names) {
  for (const NodeId item : tree.children(table.constructor)) {
    if (tree[item].kind == Kind::KeyedItem) return;
    if (tree[item].kind == Kind::NamedItem) table.fields.push_back(item);
  }
  std::map<NameId, std::vector<NodeId>> mentions;
  for (const NodeId id : table.fields) mentions[tree[id].value].push_back(id);
  std::vector<const std::vector<NodeId>*> order;
  order.reserve(mentions.size());
  for (const auto& entry : mentions) order.push_back(&entry.second);
  std::ranges::stable_sort(order, std::greater{}, [](const auto* list) { return list->size(); });
  for (size_t rank = 0; rank < order.size(); ++rank) {
    for (const NodeId id : *order[rank]) {
      tree[id].value = names[rank];
      tree[id].set(kSynthetic);
    }
  }
}

}  // namespace

void rename_private(Tree& tree) {
  std::vector<LocalTable> tables(1);
  std::vector<uint32_t> table_of(tree.symbols.size());
  for (NodeId id = 1; id < tree.size(); ++id) {
    if (tree[id].kind != Kind::Local) continue;
    tree.for_each_initialized(id, [&](SymbolId symbol, NodeId value) {
      const Symbol& local = tree.symbols[symbol];
      if (tree[value].kind != Kind::Table || local.writes != 0 || local.name == kArg) return;
      table_of[symbol] = static_cast<uint32_t>(tables.size());
      tables.push_back({value});
    });
  }
  if (tables.size() == 1) return;
  for (NodeId id = 1; id < tree.size(); ++id) {
    if (tree[id].kind != Kind::Field) continue;
    const Node& object = tree[tree[id].first];
    if (object.kind == Kind::Variable && table_of[object.value] != 0) {
      tables[table_of[object.value]].fields.push_back(id);
    }
  }
  ShortNames names(tree, {});
  for (SymbolId symbol = 1; symbol < table_of.size(); ++symbol) {
    LocalTable& table = tables[table_of[symbol]];
    // Any other mention could let the table's keys be seen.
    if (table.constructor != 0 && table.fields.size() == tree.symbols[symbol].reads) {
      rename_fields(tree, table, names);
    }
  }
}

}  // namespace wowlua::minify
