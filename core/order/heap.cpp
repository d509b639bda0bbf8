#include "order/heap.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace wowlua::order {

Heap::ThingId Heap::add(const Thing& thing) {
  things_.push_back(thing);
  return static_cast<ThingId>(things_.size() - 1);
}

Heap::SlotId Heap::field(ThingId table, NameId key) {
  const SlotId id = fields_.insert(table, key, static_cast<SlotId>(slots_.size()));
  if (id == slots_.size()) slots_.push_back({.table = table, .key = key});
  return id;
}

Heap::SlotId Heap::variable(uint32_t call, uint32_t number) {
  const SlotId id = variables_.insert(call, number, static_cast<SlotId>(slots_.size()));
  if (id == slots_.size()) slots_.emplace_back();
  return id;
}

const Heap::Things& Heap::read(SlotId id, Reader reader) {
  Slot& found = slots_[id];
  ++steps;
  if (found.readers.empty() || found.readers.back() != reader) found.readers.push_back(reader);
  return found.things;
}

void Heap::store(SlotId id, const Things& more) {
  if (join(slots_[id].things, more)) changed(slots_[id]);
}

void Heap::raise(SlotId id, bool Slot::* flag) {
  if (!std::exchange(slots_[id].*flag, true)) changed(slots_[id]);
}

bool Heap::join(Things& things, const Things& more) {
  if (more.empty()) return false;
  steps += more.size();
  if (things.empty() || things.back() < more.front()) {
    things.append_range(more);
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

void Heap::changed(Slot& slot) {
  stale.append_range(slot.readers);
  slot.readers.clear();
}

}  // namespace wowlua::order
