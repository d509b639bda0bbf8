#include <algorithm>
#include <format>
#include <utility>

#include "order/rehearsal.h"

// The part of Rehearsal that finds what a term may be in the running call.
namespace wowlua {
namespace {

using TermKind = UsageTerm::Kind;

constexpr size_t kLongestLineage = 32;
constexpr size_t kMostCandidates = 16;
constexpr size_t kMostKeys = 32;        // with more, a key counts as not known
constexpr uint8_t kDeepestStandIn = 6;  // or `node = node.next` would make them without end

}  // namespace

const Heap::Things& Rehearsal::evaluate(TermId term) {
  auto& [run, things] = evaluated_[term];
  if (run != run_) {
    // Empty meanwhile, which ends the recursion in `t.next = t.next or t`.
    run = run_;
    things.clear();
    things = compute(term);
  }
  return things;
}

// The call that a term's function is in: the running one, or one whose upvalues that uses.
uint32_t Rehearsal::scope_of(const UsageTerm& term) const {
  const uint32_t function = first_function_[holder(call_)] + term.scope;
  uint32_t scope = call_;
  while (scope != 0 && calls_[scope].function != function) scope = calls_[scope].outer;
  return scope;
}

Heap::Things Rehearsal::compute(TermId id) {
  const UsageTerm& term = term_at(id);
  if (term.kind == TermKind::Root) return id != kNoTerm ? Things{root(id)} : Things{};
  if (term.kind == TermKind::Text) return {text(word(term.index))};
  if (term.is_path()) return compute_path(id);
  const uint32_t scope = scope_of(term);
  if (scope == 0) return {};
  Things things;
  switch (term.kind) {
    case TermKind::Table: return compute_table(id, scope);
    case TermKind::Function:
      return {made_once(scope, id,
                        {.kind = Thing::Kind::Function,
                         .id = first_function_[holder(call_)] + term.index,
                         .scope = scope})};
    case TermKind::Parameter:
      return content(heap_.variable(scope, std::min(term.index, kLastArgument)));
    case TermKind::Rest:
      for (uint32_t i = std::min(term.index, kLastArgument); i < kMostArguments; ++i) {
        heap_.join(things, content(heap_.variable(scope, i)));
      }
      return things;
    default: {
      const SlotId slot = heap_.variable(scope, kTerms + id);
      if (term.kind == TermKind::Result && heap_.slot(slot).things.empty() &&
          has_reached(Stage::StandIns)) {
        heap_.store(slot, {made_once(scope, id, {.opaque = true, .unknown = true})});
      }
      return content(slot);
    }
  }
}

// However many files write `X = X or {}`, there is one table.
Heap::Things Rehearsal::compute_table(TermId id, uint32_t scope) {
  Things shared;
  if (const TermId target = defaults_.find(holder(call_), id)) {
    const Things owners = tables(term_at(target).of);
    const Keys wanted = keys(target);
    if (owners.empty() && !has_reached(Stage::Guesses)) return {};
    const UsageTerm& owner = term_at(term_at(target).of);
    const bool layered =
        owner.kind == TermKind::Field && summary_->words[owner.index] == kLocalesWord;
    for (const ThingId table : owners) {
      for (const NameId key : wanted.words) {
        const ThingId made = implied(heap_.field(table, key));
        heap_.thing(made).foreign = false;
        heap_.thing(made).layered |= layered;
        heap_.join(shared, {made});
      }
    }
  }
  return shared.empty() ? Things{made_once(scope, id, {})} : shared;
}

Heap::Things Rehearsal::compute_path(TermId id) {
  const Things owners = tables(term_at(id).of);
  Things things;
  if (owners.empty()) return things;
  const Keys wanted = keys(id);
  for (const NameId key : wanted.words) {
    const Found found = look_up(owners, key, id);
    heap_.join(things, found.things);
    const SlotId slot = found.defined ? found.slots.back() : found.own;
    if (found.things.empty() && heap_.thing(heap_.slot(slot).table).depth < kDeepestStandIn &&
        has_reached(found.defined ? Stage::Guesses : Stage::StandIns)) {
      const Things stand_in{implied(slot)};
      heap_.store(slot, stand_in);
      heap_.join(things, stand_in);
    }
  }
  if (!wanted.any || (!wanted.words.empty() && !is_own(call_))) return things;
  for (const ThingId table : owners) {
    // A loop gets to every value. One key picks one, and among many that is no guess worth making.
    const Things& all = content(heap_.field(table, everything_));
    if (term_at(id).index == kNoTerm || all.size() <= most(kMostCandidates))
      heap_.join(things, all);
  }
  return things;
}

Heap::Things Rehearsal::tables(TermId term) {
  Things things = evaluate(term);
  heap_.steps += things.size();
  std::erase_if(things, [&](ThingId id) { return heap_.thing(id).kind != Thing::Kind::Table; });
  return things;
}

Rehearsal::Keys Rehearsal::keys(TermId id) {
  const UsageTerm& term = term_at(id);
  if (term.kind == TermKind::Field) return {{word(term.index)}};
  Keys found;
  bool may_be_other = false;
  for (const ThingId id_of_key : evaluate(term.index)) {
    Thing& key = heap_.thing(id_of_key);
    if (key.foreign || key.unknown) {
      may_be_other = true;
    } else if (key.kind == Thing::Kind::Text) {
      found.words.push_back(key.id);
    } else {
      // A table or a function as a key gets a made-up word of its own.
      if (key.as_key == 0) key.as_key = words_.intern_copy(std::format("<{}>", id_of_key));
      found.words.push_back(key.as_key);
    }
  }
  if (found.words.size() > most(kMostKeys)) found.words.clear();
  // It waits, as a key that is still on its way would find the table's values all mixed up.
  found.any = (found.words.empty() || may_be_other) &&
              (term.index == kNoTerm || has_reached(Stage::Guesses));
  return found;
}

// As Lua would: a getter, the table's own field, its bases, and last an `__index` function.
Rehearsal::Found Rehearsal::look_up(std::span<const ThingId> owners, NameId key, TermId term) {
  Found found{.own = heap_.field(owners.front(), key)};
  for (const ThingId table : owners) {
    if (run_accessor(table, key, nullptr, term, found.things)) continue;
    Things fallbacks;
    const bool defined = std::exchange(found.defined, false);
    search(table, key, found, &fallbacks);
    if (!found.defined && !fallbacks.empty() && has_reached(Stage::StandIns)) {
      Outcome outcome;
      for (const ThingId function : fallbacks) {
        invoke(function, {{table}, {text(key)}}, {0, Certainty::Likely, term}, outcome);
      }
      heap_.join(found.things, outcome.first);
    }
    found.defined |= defined;
  }
  return found;
}

// A field that is defined hides those of the table's bases. `fallbacks` gets `__index` functions.
void Rehearsal::search(ThingId table, NameId key, Found& found, Things* fallbacks) {
  std::array<ThingId, kLongestLineage> lineage{table};
  size_t count = 1;
  const auto add = [&](const Things& bases) {
    for (const ThingId base : bases) {
      if (heap_.thing(base).kind == Thing::Kind::Function && fallbacks != nullptr) {
        heap_.join(*fallbacks, {base});
      } else if (count < lineage.size() && !std::ranges::contains(lineage, base)) {
        lineage[count++] = base;
      }
    }
  };
  for (size_t i = 0; i < count; ++i) {
    const SlotId id = heap_.field(lineage[i], key);
    heap_.join(found.things, content(id));
    const Heap::Slot& slot = heap_.slot(id);
    if (slot.defined || slot.hooked) found.slots.push_back(id);
    found.defined |= slot.defined;
    if (slot.defined) continue;
    add(content(heap_.field(lineage[i], bases_)));
    for (const ThingId metatable : content(heap_.field(lineage[i], metatables_))) {
      add(content(heap_.field(metatable, index_)));
    }
  }
}

Heap::Things Rehearsal::metamethods(ThingId table, NameId key) {
  Found found;
  for (const ThingId metatable : content(heap_.field(table, metatables_))) {
    search(metatable, key, found);
  }
  return std::move(found.things);
}

// Runs the setter of `key` if there is a value, or else the getter. Tells whether there is one.
bool Rehearsal::run_accessor(ThingId table, NameId key, const Things* value, TermId term,
                             Things& result) {
  const auto known = accessors_.find(key);
  if (known == accessors_.end()) return false;
  const bool is_static = heap_.thing(table).is_class;
  const NameId accessor = known->second[(is_static ? 2U : 0U) + (value != nullptr ? 1U : 0U)];
  if (accessor == 0) return false;
  Found found;
  search(table, accessor, found);
  Arguments arguments;
  if (!is_static) arguments.push_back({table});
  if (value != nullptr) arguments.push_back(*value);
  Outcome outcome;
  apply(found.things, arguments, {0, Certainty::Likely, term}, outcome);
  heap_.join(result, outcome.first);
  return outcome.known;
}

Heap::ThingId Rehearsal::implied(SlotId id) {
  Heap::Slot& slot = heap_.slot(id);
  if (slot.implied == 0) {
    const auto depth = static_cast<uint8_t>(heap_.thing(slot.table).depth + 1);
    slot.implied = heap_.add({.foreign = true, .depth = depth});
  }
  return slot.implied;
}

Heap::ThingId Rehearsal::made_once(uint32_t call, uint32_t number, const Thing& thing) {
  const ThingId id = made_.insert(call, number, static_cast<ThingId>(heap_.thing_count()));
  return id < heap_.thing_count() ? id : heap_.add(thing);
}

Heap::ThingId Rehearsal::text(NameId word) {
  return made_once(0, word, {.kind = Thing::Kind::Text, .id = word});
}

Heap::Things Rehearsal::made_optional(Things things) {
  for (ThingId& id : things) {
    Thing& plain = heap_.thing(id);
    if (plain.kind != Thing::Kind::Function || plain.optional) continue;
    if (plain.twin == 0) {
      Thing twin = plain;
      twin.optional = true;
      twin.twin = id;
      plain.twin = heap_.add(twin);
    }
    id = plain.twin;
  }
  std::ranges::sort(things);
  things.erase(std::ranges::unique(things).begin(), things.end());
  return things;
}

// Whether the term is a path of constant keys that starts at a name, a constructor or a result.
bool Rehearsal::is_direct(TermId id) const {
  while (term_at(id).kind == TermKind::Field) id = term_at(id).of;
  const TermKind start = term_at(id).kind;
  return start == TermKind::Root || start == TermKind::Table || start == TermKind::Result;
}

}  // namespace wowlua
