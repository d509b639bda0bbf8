#include "order/rehearsal.h"

#include <algorithm>
#include <format>
#include <iterator>
#include <utility>

#include "order/known_calls.h"
#include "support/lists.h"

namespace wowlua::order {
namespace {

using FactKind = UsageFact::Kind;
using TermKind = UsageTerm::Kind;
using AccessKind = Rehearsal::Access::Kind;

// Every file may call into every other, so the work is capped. Few real addons come near it.
constexpr uint64_t kStepsForAny = 3'000'000;
constexpr uint64_t kStepsForEachFact = 100;
constexpr uint64_t kFaintStepsForAny = 300'000;
constexpr uint64_t kFaintStepsForEachFact = 10;
constexpr uint64_t kStepsForLibraryCall = 5'000;
constexpr uint64_t kStepsForOwnCall = 100'000;
constexpr size_t kMostTablesWritten = 8;
constexpr size_t kMostLikelySources = 2;  // with more, the value is surely mixed up with others

constexpr size_t kLongestLineage = 32;
constexpr size_t kMostCandidates = 16;
constexpr size_t kMostKeys = 32;        // with more, a key counts as not known
constexpr uint8_t kDeepestStandIn = 6;  // or `node = node.next` would make them without end

constexpr uint64_t kStepsForCall = 24;    // a new one costs memory too
constexpr size_t kMostLikelyCallees = 3;  // with more, the value is surely mixed up with others
constexpr size_t kMostPassed = 24;  // values for one parameter, beyond which only functions count

}  // namespace

Rehearsal::Rehearsal(const SortInput& input)
    : input_(input),
      first_site_{1},
      calls_(1),
      limit_(kStepsForAny),
      faint_limit_(kFaintStepsForAny) {
  for (TermId root = kGlobalsTerm; root < kFirstOwnTerm; ++root) heap_.add({});
  for (uint32_t file = 0; file < input.files.size(); ++file) add_file(file);
  for (const char* name : {"__tostring", "__concat", "__add", "__sub", "__mul", "__div", "__mod",
                           "__pow", "__unm", "__eq", "__lt", "__le"}) {
    if (words_.contains(name)) operators_.push_back(words_.find(name));
  }
  for (const Stage stage : {Stage::Facts, Stage::StandIns, Stage::Guesses}) {
    stage_ = stage;
    for (uint32_t call = 1; call < calls_.size(); ++call) {
      if (calls_[call].waits_for == stage) enqueue(call);
    }
    settle();
  }
  find_later();
}

void Rehearsal::add_file(uint32_t file) {
  const UsageSummary* summary = input_.files[file].summary;
  std::vector<NameId>& words = file_words_.emplace_back();
  first_function_.push_back(static_cast<uint32_t>(holders_.size()));
  top_levels_.push_back(0);
  libraries_.push_back(kNoName);
  if (summary == nullptr || summary->functions.empty()) return;
  top_levels_.back() = static_cast<uint32_t>(calls_.size());
  calls_.push_back(
      {.function = first_function_.back(), .file = file, .certainty = Certainty::Likely});
  evaluated_.resize(std::max(evaluated_.size(), summary->terms.size()));
  for (const std::string& word : summary->words) {
    words.push_back(words_.intern(word == kAddonNameWord ? input_.addon_name : word));
    for (size_t i = 0; word.starts_with('<') && i < std::size(kAccessorPrefixes); ++i) {
      if (!word.starts_with(kAccessorPrefixes[i])) continue;
      const NameId key = words_.intern(std::string_view(word).substr(kAccessorPrefixes[i].size()));
      accessors_[key][i] = words.back();
    }
  }
  for (uint32_t index = 0; index < summary->functions.size(); ++index) {
    const std::vector<UsageFact>& facts = summary->functions[index].facts;
    holders_.push_back(file);
    first_site_.push_back(first_site_.back() + static_cast<uint32_t>(facts.size()));
    limit_ += kStepsForEachFact * facts.size();
    faint_limit_ += kFaintStepsForEachFact * facts.size();
    for (const UsageFact& fact : facts) {
      const UsageTerm& target = summary->terms[fact.term];
      if (index == 0 && is_write(fact.kind) && target.kind == TermKind::Field) {
        const UsageTerm& owner = summary->terms[target.of];
        if (summary->words[target.index] == "NewLibrary" ||
            (owner.kind == TermKind::Field && summary->words[owner.index] == kLibrariesWord)) {
          libraries_.back() = words[target.index];
        }
      }
      const UsageTerm& value = summary->terms[fact.value];
      if (fact.kind == FactKind::Default && value.kind == TermKind::Table && value.scope == index) {
        defaults_.insert(file, fact.value, fact.term);
      }
    }
  }
}

bool Rehearsal::is_own(uint32_t call) const {
  const uint32_t file = holder(call);
  return input_.files[file].origin == SortFile::Origin::Project && libraries_[file] == kNoName;
}

void Rehearsal::enqueue(uint32_t call) {
  if (std::exchange(calls_[call].queued, true)) return;
  queues_[std::to_underlying(calls_[call].certainty)].push_back(call);
}

// Past the limit no new calls are made, and past twice that nothing is run again either.
void Rehearsal::settle() {
  while (true) {
    const auto queue =
        std::ranges::find_if(queues_, [](const auto& each) { return !each.empty(); });
    if (queue == queues_.end()) return;
    const uint32_t call = queue->front();
    queue->pop_front();
    const Certainty certainty = calls_[call].certainty;
    uint64_t& spent = steps_by_certainty_[std::to_underlying(certainty)];
    if (!std::exchange(calls_[call].queued, false)) continue;
    if (certainty >= Certainty::Faint && spent > faint_limit_) {
      if (certainty == Certainty::Faint && is_own(call)) cut_short_ = true;
      continue;
    }
    if (heap_.steps > 2 * limit_) {
      cut_short_ = true;
      continue;
    }
    // A function that has cost this much works on values that are all mixed up, as a library's
    // dispatcher does. Running it again would only mix them further.
    const uint64_t share = (is_own(call) ? kStepsForOwnCall : kStepsForLibraryCall) +
                           kStepsForEachFact * body(call).facts.size();
    if (calls_[call].outer != 0 && calls_[call].steps > share) {
      if (is_own(call)) calls_[call].accesses.push_back({AccessKind::TooMany, Certainty::Sure});
      continue;
    }
    const uint64_t before = heap_.steps;
    run(call);
    calls_[call].steps += heap_.steps - before;
    spent += heap_.steps - before;
    for (const Callee& callee : calls_[call].callees) {
      Call& called = calls_[callee.call];
      if (std::max(certainty, callee.certainty) >= called.certainty) continue;
      called.certainty = std::max(certainty, callee.certainty);
      called.queued = false;
      enqueue(callee.call);
    }
    for (const uint32_t reader : heap_.stale) enqueue(reader);
    heap_.stale.clear();
  }
}

const UsageFunction& Rehearsal::body(uint32_t call) const {
  const uint32_t file = holder(call);
  return input_.files[file].summary->functions[calls_[call].function - first_function_[file]];
}

void Rehearsal::enter(uint32_t call) {
  call_ = call;
  summary_ = input_.files[holder(call)].summary;
  ++run_;
}

void Rehearsal::run(uint32_t call) {
  enter(call);
  calls_[call].accesses.clear();
  calls_[call].callees.clear();
  calls_[call].waits_for = Stage::Facts;
  site_ = first_site_[calls_[call].function];
  for (const UsageFact& fact : body(call).facts) {
    if (++heap_.steps > 2 * limit_) {
      cut_short_ = true;
      return;
    }
    perform(fact);
    ++site_;
  }
}

// If not, the running call is run again when that stage begins.
bool Rehearsal::has_reached(Stage stage) {
  if (stage_ >= stage) return true;
  Stage& awaited = calls_[call_].waits_for;
  awaited = awaited == Stage::Facts ? stage : std::min(awaited, stage);
  return false;
}

void Rehearsal::record(Access access) { calls_[call_].accesses.push_back(access); }

void Rehearsal::perform(const UsageFact& fact) {
  switch (fact.kind) {
    case FactKind::Assign:
      heap_.store(heap_.variable(scope_of(term_at(fact.term)), kTerms + fact.term),
                  evaluate(fact.value));
      break;
    case FactKind::Define:
    case FactKind::Default:
    case FactKind::Update: write(fact); break;
    case FactKind::Class:
      for (const ThingId table : tables(fact.term)) {
        heap_.thing(table).is_class = heap_.thing(table).opaque = true;
      }
      break;
    case FactKind::Inherit:
    case FactKind::Metatable:
      for (const ThingId table : tables(fact.term)) {
        heap_.thing(table).opaque = true;
        heap_.store(heap_.field(table, fact.kind == FactKind::Inherit ? bases_ : metatables_),
                    tables(fact.value));
      }
      break;
    case FactKind::Return:
      heap_.store(heap_.variable(call_, kFirstResult), evaluate(fact.value));
      for (const auto& [position, term] : fact.arguments) {
        heap_.store(heap_.variable(call_, kLaterResults), evaluate(term));
      }
      break;
    case FactKind::Read:
    case FactKind::Require: read(fact); break;
    case FactKind::Operate: operate(fact); break;
    case FactKind::SetEnvironment: record({AccessKind::SetEnvironment, fact.certainty}); break;
    case FactKind::RunText: record({AccessKind::RunText, fact.certainty}); break;
    default: call(fact);
  }
}

void Rehearsal::read(const UsageFact& fact) {
  const UsageTerm& term = term_at(fact.term);
  Access access{AccessKind::Read, fact.certainty, is_direct(fact.term), false, fact.term};
  const Things owners = tables(term.of);
  if (owners.empty()) return;
  const Keys wanted = keys(fact.term);
  const bool is_needed = fact.certainty != Certainty::Unneeded;
  if (term.of == kModulesTerm) {
    access.kind = fact.kind == FactKind::Require ? AccessKind::Require : AccessKind::Module;
  }
  for (const NameId key : wanted.words) {
    const Found found = look_up(owners, key, fact.term);
    if (!is_needed) continue;
    Access each = access;
    const size_t sources = std::max(found.slots.size(), wanted.words.size());
    if (!each.direct || sources > 1 || !std::ranges::contains(found.slots, found.own)) {
      const bool is_plain_miss = each.direct && found.slots.empty();
      each.certainty = std::max(each.certainty, is_plain_miss                  ? Certainty::Sure
                                                : sources > kMostLikelySources ? Certainty::Faint
                                                                               : Certainty::Likely);
    }
    for (const SlotId slot : found.slots) {
      each.slot = slot;
      record(each);
    }
    each.slot = found.own;
    if (found.slots.empty()) record(each);
  }
  if (!wanted.any || !is_needed) return;
  access.kind = AccessKind::ReadAll;
  for (const ThingId table : owners) {
    access.slot = heap_.field(table, items_);
    record(access);
  }
}

void Rehearsal::write(const UsageFact& fact) {
  const UsageTerm& term = term_at(fact.term);
  // What a guess stored would spread to the calls that are sure.
  if (!term.is_path() || calls_[call_].certainty == Certainty::Guessed) return;
  const Things owners = tables(term.of);
  const Keys wanted = keys(fact.term);
  const TermKind source = term_at(fact.value).kind;
  // A function that is handed in and stored, or added to what is there, is a callback.
  const bool is_callback = fact.kind == FactKind::Update || source == TermKind::Parameter;
  Things values = is_callback ? made_optional(evaluate(fact.value)) : evaluate(fact.value);
  // A write to one of many tables, as in a library's loop over all its users, would give each of
  // them the tables of all the others.
  const bool is_mixed = owners.size() > most(wanted.any ? 1 : kMostTablesWritten);
  if (is_mixed && (values.size() > kMostTablesWritten || !wanted.any)) {
    std::erase_if(values, [&](ThingId id) {
      return wanted.any || heap_.thing(id).kind == Thing::Kind::Table;
    });
  }
  // A function's new table has these fields before anyone can get at it, whichever file calls
  // first. And the records that a package keeps for its callers do not tie those to each other.
  const UsageTerm& owner = term_at(term.of);
  const bool is_incidental =
      (owner.kind == TermKind::Table && owner.scope != 0 && scope_of(owner) == call_) ||
      (input_.files[holder(call_)].origin == SortFile::Origin::Library && !is_direct(fact.term));
  Access access{fact.kind == FactKind::Default ? AccessKind::Default : AccessKind::Define,
                wanted.words.size() > 1 || is_incidental ? Certainty::Faint : fact.certainty,
                is_direct(fact.term) && owners.size() == 1, source == TermKind::Function,
                fact.term};
  for (const ThingId table : owners) {
    if (table >= kFirstOwnTerm && !values.empty())
      heap_.store(heap_.field(table, everything_), values);
    for (const NameId key : wanted.words) write_field(fact, table, key, values, access);
    if (!wanted.any) continue;
    const bool appends = fact.kind == FactKind::Update || owner.kind == TermKind::Table;
    record({appends && table >= kFirstOwnTerm && term.index == kNoTerm ? AccessKind::Append
                                                                       : AccessKind::Computed,
            fact.certainty, access.direct, false, fact.term, heap_.field(table, items_)});
  }
  if (!owners.empty() || fact.kind == FactKind::Update) return;
  for (const NameId key : wanted.words) {
    record({AccessKind::Loose, fact.certainty, false, false, fact.term, heap_.field(0, key)});
  }
}

void Rehearsal::write_field(const UsageFact& fact, ThingId table, NameId key, const Things& values,
                            Access access) {
  Things ignored;
  if (run_accessor(table, key, &values, fact.term, ignored)) return;
  if (const NameId handler = words_.find("__newindex"); handler != kNoName) {
    Outcome outcome;
    for (const ThingId function : metamethods(table, handler)) {
      invoke(function, {{table}, {text(key)}, values}, {0, Certainty::Likely, fact.term}, outcome);
    }
  }
  access.slot = heap_.field(table, key);
  // Each file that calls a function makes tables of its own there. A few stand for them all.
  const auto is_table = [&](ThingId id) { return heap_.thing(id).kind == Thing::Kind::Table; };
  if (access.direct || heap_.slot(access.slot).things.size() < most(kMostTablesWritten) ||
      !std::ranges::all_of(values, is_table)) {
    heap_.store(access.slot, values);
  }
  if (fact.kind != FactKind::Update) {
    heap_.raise(access.slot, &Heap::Slot::defined);
    record(access);
  } else if (std::ranges::any_of(values, [&](ThingId id) { return heap_.thing(id).optional; })) {
    heap_.raise(access.slot, &Heap::Slot::hooked);
    access.kind = AccessKind::Hook;
    record(access);
  }
}

std::vector<Rehearsal::Visit> Rehearsal::visits(uint32_t file) {
  std::vector<Visit> found;
  if (top_levels_[file] == 0) return found;
  std::array<std::vector<Visit>, kCertainties> queues;
  queues[0].push_back({top_levels_[file], 0, Certainty::Sure, kNoTerm});
  for (const std::vector<Visit>& queue : queues) {
    // Visiting one call adds others.
    for (size_t i = 0; i < queue.size(); ++i) {
      const Visit next = queue[i];
      if (std::exchange(calls_[next.call].visited, true)) continue;
      const auto position = static_cast<uint32_t>(found.size());
      found.push_back(next);
      for (const Callee& callee : calls_[next.call].callees) {
        const Certainty certainty = std::max(callee.certainty, next.certainty);
        queues[static_cast<size_t>(certainty)].push_back(
            {callee.call, position, certainty, callee.term});
      }
    }
  }
  for (const Visit& visit : found) calls_[visit.call].visited = false;
  return found;
}

// Looks at the writes of all functions, as far as they name their fields from the top level.
void Rehearsal::find_later() {
  only_looks_ = true;
  const auto mark = [&](TermId id, bool Later::* flag) {
    if (term_at(id).kind != TermKind::Field || !is_direct(id)) return;
    for (const ThingId table : tables(term_at(id).of)) {
      later_[heap_.field(table, word(term_at(id).index))].*flag = true;
    }
  };
  for (const uint32_t top_level : top_levels_) {
    if (top_level == 0) continue;
    enter(top_level);
    for (const TermId id : summary_->defined_later) mark(id, &Later::defined);
    for (const UsageFunction& function : summary_->functions) {
      for (const UsageFact& fact : function.facts) {
        if (!is_write(fact.kind)) continue;
        if (term_at(fact.value).of == kGlobalsTerm) mark(fact.value, &Later::copied);
        if (fact.kind != FactKind::Update && &function != summary_->functions.data()) {
          mark(fact.term, &Later::defined);
        }
      }
    }
  }
}

Rehearsal::Later Rehearsal::later(SlotId slot) const {
  const auto found = later_.find(slot);
  return found != later_.end() ? found->second : Later{};
}

// Finding what a term may be in the running call.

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
  sort_unique(things);
  return things;
}

// Whether the term is a path of constant keys that starts at a name, a constructor or a result.
bool Rehearsal::is_direct(TermId id) const {
  while (term_at(id).kind == TermKind::Field) id = term_at(id).of;
  const TermKind start = term_at(id).kind;
  return start == TermKind::Root || start == TermKind::Table || start == TermKind::Result;
}

// Making calls.

void Rehearsal::call(const UsageFact& fact) {
  const UsageTerm& callee = term_at(fact.term);
  const bool method = fact.kind == FactKind::MethodCall || fact.kind == FactKind::MethodHandover;
  const bool hands_over = fact.kind >= FactKind::Handover;
  Arguments arguments = arguments_of(fact, method);
  if (hands_over && callee.kind == TermKind::Field && method) {
    for (Things& argument : arguments) argument = made_optional(std::move(argument));
  }
  std::vector<Callee>& callees = calls_[call_].callees;
  const Callee edge{0, fact.certainty, fact.term};
  Outcome outcome;
  // Each function gets only the `self` that has it. Getters are run first, and are not among
  // the callees of this fact.
  std::vector<std::pair<ThingId, Things>> targets;
  if (callee.kind == TermKind::Field) {
    const NameId key = word(callee.index);
    for (const ThingId table : tables(callee.of)) {
      Found found = look_up({&table, 1}, key, fact.term);
      const bool constructs = heap_.thing(table).is_class && !found.defined &&
                              (words_[key] == "new" || words_[key] == "adopt");
      targets.emplace_back(table, constructs ? Things{table} : std::move(found.things));
    }
  } else {
    targets.emplace_back(0, evaluate(fact.term));
  }
  const size_t start = callees.size();
  for (const auto& [table, functions] : targets) {
    if (method) arguments[0] = table != 0 ? Things{table} : Things{};
    apply(functions, arguments, edge, outcome);
  }

  const std::span<Callee> added = std::span(callees).subspan(start);
  const auto differs = [&](const Callee& each) { return each.call != added[0].call; };
  const bool several = std::ranges::any_of(added, differs);
  if (several || (callee.is_path() && !is_direct(fact.term))) {
    const bool many = several && added.size() > kMostLikelyCallees;
    for (Callee& each : added) {
      each.certainty = std::max(each.certainty, many ? Certainty::Faint : Certainty::Likely);
    }
  }
  const auto give = [&](TermId term, const Things& results) {
    if (term == kNoTerm || results.empty()) return;
    heap_.store(heap_.variable(call_, kTerms + term), results);
  };
  give(fact.value, outcome.first);
  if (!fact.arguments.empty() && fact.arguments.back().first == UsageFact::kLaterResults) {
    give(fact.arguments.back().second, outcome.later);
  }
  if (hands_over) return;
  if (!outcome.known) guess_callbacks(fact);
  if ((outcome.dropped || !outcome.known) && is_own(call_)) guess_methods(fact);
}

Rehearsal::Arguments Rehearsal::arguments_of(const UsageFact& fact, bool method) {
  Arguments arguments(method ? 1 : 0);
  const auto set = [&](uint32_t position, const Things& things) {
    const size_t index = std::min(method ? position : position - 1, kLastArgument);
    if (things.empty()) return;
    arguments.resize(std::max(arguments.size(), index + 1));
    heap_.join(arguments[index], things);
  };
  for (const auto& [position, id] : fact.arguments) {
    if (position == UsageFact::kLaterResults || is_deferred(fact.term, position)) continue;
    const UsageTerm& term = term_at(id);
    if (term.kind != TermKind::Rest) {
      set(position, evaluate(id));
      continue;
    }
    for (uint32_t i = 0; i < kMostArguments; ++i) {
      const uint32_t source = std::min(term.index + i, kLastArgument);
      set(position + i, content(heap_.variable(scope_of(term), source)));
    }
  }
  return arguments;
}

// Whether a declaration marks this parameter `@deferred`.
bool Rehearsal::is_deferred(TermId callee, uint32_t position) const {
  const UsageTerm& term = term_at(callee);
  return std::ranges::any_of(input_.deferred, [&](const auto& mark) {
    const std::string& path = mark.first;
    if (mark.second != position) return false;
    if (term.kind == TermKind::Function) return summary_->functions[term.index].name == path;
    const size_t separator = path.find_last_of(".:");
    return term.kind == TermKind::Field &&
           summary_->words[term.index] == std::string_view(path).substr(separator + 1) &&
           (separator == std::string::npos || path[separator] == ':' ||
            summary_->spell(callee) == path);
  });
}

// A callee that we cannot see counts as calling the functions that it gets.
void Rehearsal::guess_callbacks(const UsageFact& fact) {
  for (const auto& [position, id] : fact.arguments) {
    if (position == UsageFact::kLaterResults || is_deferred(fact.term, position)) continue;
    const Certainty guess =
        term_at(id).kind == TermKind::Function ? Certainty::Likely : Certainty::Faint;
    for (const ThingId function : evaluate(id)) {
      if (heap_.thing(function).kind != Thing::Kind::Function || !has_reached(Stage::Guesses)) {
        continue;
      }
      Outcome ignored;
      invoke(function, {}, {0, std::max(fact.certainty, guess), id}, ignored);
    }
  }
}

// Code that we do not follow may call any method of a table that it gets. Guesses do not build on
// each other.
void Rehearsal::guess_methods(const UsageFact& fact) {
  if (calls_[call_].certainty == Certainty::Guessed) return;
  for (const auto& [position, id] : fact.arguments) {
    if (position == UsageFact::kLaterResults || is_deferred(fact.term, position)) continue;
    for (const ThingId table : tables(id)) {
      Found found;
      search(table, everything_, found);
      if (found.things.empty() || !has_reached(Stage::Guesses)) continue;
      Outcome ignored;
      for (const ThingId function : found.things) {
        invoke(function, {{table}}, {0, Certainty::Guessed, id}, ignored);
      }
    }
  }
}

void Rehearsal::apply(const Things& callees, const Arguments& arguments, Callee edge,
                      Outcome& outcome) {
  for (const ThingId callee : callees) {
    const Thing& thing = heap_.thing(callee);
    if (thing.kind != Thing::Kind::Table) {
      invoke(callee, arguments, edge, outcome);
    } else if (thing.is_class) {
      construct(callee, arguments, edge, outcome);
    } else if (const NameId key = words_.find("__call"); key != kNoName) {
      for (const ThingId function : metamethods(callee, key)) {
        Arguments with_self = arguments;
        with_self.insert(with_self.begin(), Things{callee});
        invoke(function, with_self, edge, outcome);
      }
    }
  }
}

void Rehearsal::invoke(ThingId function, const Arguments& arguments, Callee edge,
                       Outcome& outcome) {
  const Thing& thing = heap_.thing(function);
  if (thing.kind != Thing::Kind::Function || only_looks_) return;
  outcome.known = true;
  const uint32_t file = calls_[call_].file;
  const uint32_t context = contexts_.insert(file, site_, context_count_ + 1);
  context_count_ = std::max(context_count_, context);
  const ThingId plain = thing.optional ? thing.twin : function;
  edge.call = call_ids_.find(context, plain);
  if (edge.call == 0) {
    if ((heap_.steps += kStepsForCall) > limit_) {
      cut_short_ = true;
      return;
    }
    edge.call = call_ids_.insert(context, plain, static_cast<uint32_t>(calls_.size()));
    calls_.push_back({.function = thing.id, .file = file, .outer = thing.scope});
    enqueue(edge.call);
  }
  if (thing.optional) edge.certainty = std::max(edge.certainty, Certainty::Faint);
  calls_[call_].callees.push_back(edge);
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].empty()) continue;
    // A library's function that walks through nested tables would otherwise be given all of them.
    const SlotId parameter = heap_.variable(edge.call, std::min(i, kLastArgument));
    const Things& held = heap_.slot(parameter).things;
    size_t count = held.size();
    Things passed;
    for (const ThingId each : arguments[i]) {
      if (std::ranges::binary_search(held, each)) continue;
      if (heap_.thing(each).kind == Thing::Kind::Function || count++ < kMostPassed ||
          is_own(edge.call)) {
        passed.push_back(each);
      } else {
        outcome.dropped = true;
      }
    }
    heap_.store(parameter, passed);
  }
  heap_.join(outcome.first, content(heap_.variable(edge.call, kFirstResult)));
  heap_.join(outcome.later, content(heap_.variable(edge.call, kLaterResults)));
}

void Rehearsal::construct(ThingId type, Arguments arguments, Callee edge, Outcome& outcome) {
  outcome.known = true;
  // One instance for each place in a call that makes them. Its number lies above those of terms.
  const ThingId instance = made_once(call_, UINT32_MAX - site_, {.opaque = true});
  heap_.store(heap_.field(instance, bases_), {type});
  heap_.store(heap_.field(instance, metatables_), {type});
  heap_.join(outcome.first, {instance});
  arguments.insert(arguments.begin(), Things{instance});
  Found found;
  search(type, words_.intern("__init"), found);
  Outcome ignored;
  for (const ThingId function : found.things) invoke(function, arguments, edge, ignored);
}

// A summary does not say which operator it is, so that changing one changes no facts.
void Rehearsal::operate(const UsageFact& fact) {
  if (operators_.empty()) return;
  for (const ThingId table : tables(fact.term)) {
    Things functions;
    for (const NameId key : operators_) heap_.join(functions, metamethods(table, key));
    const Certainty certainty = functions.size() > 1 ? Certainty::Faint : Certainty::Likely;
    Outcome ignored;
    for (const ThingId function : functions) {
      invoke(function, {{table}, {table}}, {0, certainty, fact.term}, ignored);
    }
  }
}

}  // namespace wowlua::order
