#include "order/heap.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace wowlua {

Heap::ThingId Heap::add(const Thing& thing) {
  things_.push_back(thing);
  return static_cast<ThingId>(things_.size() - 1);
}

Heap::CellId Heap::field(ThingId table, NameId key) {
  const CellId id = fields_.insert(table, key, static_cast<CellId>(cells_.size()));
  if (id == cells_.size()) cells_.push_back({.table = table, .key = key});
  return id;
}

Heap::CellId Heap::variable(uint32_t call, uint32_t number) {
  const CellId id = variables_.insert(call, number, static_cast<CellId>(cells_.size()));
  if (id == cells_.size()) cells_.emplace_back();
  return id;
}

const Heap::Things& Heap::read(CellId id, Reader reader) {
  Cell& found = cells_[id];
  ++steps;
  if (found.readers.empty() || found.readers.back() != reader) found.readers.push_back(reader);
  return found.things;
}

void Heap::store(CellId id, const Things& more) {
  if (join(cells_[id].things, more)) changed(cells_[id]);
}

void Heap::raise(CellId id, bool Cell::* flag) {
  if (!std::exchange(cells_[id].*flag, true)) changed(cells_[id]);
}

bool Heap::join(Things& things, const Things& more) {
  if (more.empty()) return false;
  steps += more.size();
  if (things.empty() || things.back() < more.front()) {
    things.insert(things.end(), more.begin(), more.end());
    return true;
  }
  if (std::ranges::all_of(more,
                          [&](ThingId id) { return std::ranges::binary_search(things, id); })) {
    return false;
  }
  steps += things.size() / 8;
  Things both;
  both.reserve(things.size() + more.size());
  std::ranges::set_union(things, more, std::back_inserter(both));
  things = std::move(both);
  return true;
}

void Heap::changed(Cell& cell) {
  stale.insert(stale.end(), cell.readers.begin(), cell.readers.end());
  cell.readers.clear();
}

}  // namespace wowlua
