#include "order/rehearsal.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "order/known_calls.h"

namespace wowlua {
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

}  // namespace wowlua
