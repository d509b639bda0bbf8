#include "order/summary_draft.h"

#include <algorithm>
#include <utility>

#include "support/lists.h"
#include "support/text.h"

namespace wowlua::order {
namespace {

using TermKind = UsageTerm::Kind;
using FactKind = UsageFact::Kind;

bool holds_word(TermKind kind) { return kind == TermKind::Field || kind == TermKind::Text; }

// Most words differ within eight bytes, and numbers compare faster than text.
uint64_t leading_bytes(std::string_view text) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < 8; ++i) bytes = bytes << 8 | (i < text.size() ? uint8_t(text[i]) : 0U);
  return bytes;
}

}  // namespace

SummaryDraft::SummaryDraft(const Names* words)
    : borrowed_(words),
      first_own_word_(words != nullptr ? static_cast<NameId>(words->size()) : 0),
      fields_(first_own_word_ * 3 / 2) {
  terms_.reserve(first_own_word_ * 3 + kFirstOwnTerm);
  facts_.reserve(first_own_word_ * 4);
  for (TermId id = 0; id < kFirstOwnTerm; ++id) terms_.push_back({.given = true, .root = id});
  runtime_ = field(kAddonTerm, "__wowlua");
  terms_[runtime_].given = true;
  fields_.insert(kGlobalsTerm, word("_G"), kGlobalsTerm);
}

NameId SummaryDraft::word(std::string_view text) {
  const NameId found = borrowed_ != nullptr ? borrowed_->find(text) : kNoName;
  return found != kNoName ? found : first_own_word_ + words_.intern_copy(text);
}

std::string_view SummaryDraft::text(NameId word) const {
  return word < first_own_word_ ? (*borrowed_)[word] : words_[word - first_own_word_];
}

TermId SummaryDraft::add_term(Term term) {
  const auto id = static_cast<TermId>(terms_.size());
  if (term.kind != TermKind::Field && term.kind != TermKind::Index) term.root = id;
  terms_.push_back(term);
  return id;
}

TermId SummaryDraft::extend(TermKind kind, TermId of, uint32_t index, uint8_t depth) {
  Term term{.kind = kind,
            .depth = static_cast<uint8_t>(depth + 1),
            .of = of,
            .index = index,
            .root = terms_[of].root};
  if (kind == TermKind::Field) classify(term);
  return add_term(term);
}

TermId SummaryDraft::field(TermId of, NameId key) {
  const TermKind start = terms_[terms_[of].root].kind;
  if (terms_[of].root == kNoTerm || terms_[of].depth >= kLongestPath || start == TermKind::Text ||
      start == TermKind::Function) {
    of = kNoTerm;
  }
  const TermId id = fields_.insert(of, key, static_cast<TermId>(terms_.size()));
  return id < terms_.size() ? id : extend(TermKind::Field, of, key, terms_[of].depth);
}

TermId SummaryDraft::index(TermId of, TermId key) {
  if (terms_[key].kind == TermKind::Text) return field(of, terms_[key].index);
  if (terms_[key].given) key = kNoTerm;
  const uint8_t depth = std::max(terms_[of].depth, terms_[key].depth);
  if (terms_[of].root == kNoTerm || depth >= kLongestPath) return kNoTerm;
  const TermId id = indexes_.insert(of, key, static_cast<TermId>(terms_.size()));
  return id < terms_.size() ? id : extend(TermKind::Index, of, key, depth);
}

TermId SummaryDraft::string(std::string_view text) {
  const NameId key = word(text);
  const TermId id = strings_.insert(key, 0, static_cast<TermId>(terms_.size()));
  return id < terms_.size() ? id : extend(TermKind::Text, kNoTerm, key, 0);
}

void SummaryDraft::classify(Term& field) const {
  const Term& parent = terms_[field.of];
  if (field.root == kAddonTerm && field.depth > 1 && parent.given) {
    field.known = known_runtime_member(text(field.index), field.of != runtime_);
  } else if (field.of == kGlobalsTerm) {
    field.known = known_global(text(field.index));
  } else if (parent.of == kGlobalsTerm && parent.kind == TermKind::Field &&
             parent.known != KnownCall::Unknown) {
    field.known =
        known_global(std::string(text(parent.index)).append(".").append(text(field.index)));
  }
  field.given = field.root == kNoTerm || field.known > KnownCall::Table;
}

TermId SummaryDraft::make(TermKind kind) { return add_term({.kind = kind, .scope = current_}); }

TermId SummaryDraft::parameter(TermId function, uint32_t index, TermKind kind) {
  return add_term({.kind = kind, .index = index, .scope = function});
}

TermId SummaryDraft::function() {
  names_.emplace_back();
  return add_term({.kind = TermKind::Function,
                   .index = static_cast<uint32_t>(names_.size() - 1),
                   .scope = current_});
}

void SummaryDraft::name(TermId function, NameId owner, char separator, NameId key) {
  FunctionName& name = names_[terms_[function].index];
  if (name.key == kNoName) name = {owner, key, separator};
}

TermId SummaryDraft::enter(TermId function) { return std::exchange(current_, function); }

void SummaryDraft::add(FactKind kind, Certainty certainty, TermId term, TermId value,
                       std::span<const Argument> arguments) {
  if (kind == FactKind::Read) {
    std::optional<Certainty>& recorded = mention(term).recorded;
    if (recorded && *recorded <= certainty) return;
    recorded = certainty;
  }
  if (!is_call(kind) && (value != kNoTerm || kind == FactKind::Class)) {
    terms_[terms_[term].root].has_values = true;
  }
  facts_.push_back({kind, certainty, current_, term, value,
                    static_cast<uint32_t>(arguments_.size()),
                    static_cast<uint32_t>(arguments.size())});
  arguments_.append_range(arguments);
}

TermId SummaryDraft::result_of(uint32_t call, TermKind kind) {
  if (call == 0) return make(kind);
  Fact& fact = facts_[call - 1];
  if (fact.value == kNoTerm) fact.value = add_term({.kind = kind, .scope = fact.function});
  return fact.value;
}

TermId SummaryDraft::later_results_of(uint32_t call) {
  Fact& fact = facts_[call - 1];
  const TermId results = add_term({.kind = TermKind::Local, .scope = fact.function});
  // The arguments of one call lie side by side, so they move to the end to get one more.
  const uint32_t old = std::exchange(fact.arguments, static_cast<uint32_t>(arguments_.size()));
  for (uint32_t i = 0; i < fact.argument_count; ++i) {
    const Argument moved = arguments_[old + i];
    arguments_.push_back(moved);
  }
  arguments_.emplace_back(UsageFact::kLaterResults, results);
  ++fact.argument_count;
  return results;
}

void SummaryDraft::instantiate(std::string_view templates, Certainty certainty, TermId frame) {
  const Argument argument{1, frame};
  for (const std::string_view name : split(templates, ", \t\r\n")) {
    add(FactKind::Read, certainty, field(kTemplatesTerm, name));
    add(FactKind::Call, certainty, field(kTemplatesTerm, name), kNoTerm, {&argument, 1});
  }
}

std::span<const SummaryDraft::Argument> SummaryDraft::arguments_of(const Fact& fact) const {
  return std::span(arguments_).subspan(fact.arguments, fact.argument_count);
}

// Marks the functions that can be called, and the tables and locals that can be reached, from other
// files or from the top level. A fact lies on a waiting list until its function is marked. If it
// only fills a table or a local of this file, it then waits again until that is marked.
SummaryDraft::Marks SummaryDraft::live_roots() const {
  constexpr uint32_t kEnd = UINT32_MAX;
  Marks live(terms_.size());
  std::vector<uint32_t> waiting(terms_.size(), kEnd);
  std::vector<uint32_t> next(facts_.size());
  const auto wait = [&](uint32_t fact, TermId on) {
    next[fact] = std::exchange(waiting[on], fact);
  };
  for (uint32_t i = 0; i < facts_.size(); ++i) wait(i, facts_[i].function);
  std::vector<TermId> work;
  std::vector<TermId> paths;  // those that revive() has yet to walk
  const auto revive = [&](TermId start) {
    for (paths.push_back(start); !paths.empty();) {
      TermId term = paths.back();
      paths.pop_back();
      for (; terms_[term].root != term && term != kNoTerm; term = terms_[term].of) {
        if (terms_[term].kind == TermKind::Index) paths.push_back(terms_[term].index);
      }
      if (std::exchange(live[term], 1) == 0) work.push_back(term);
    }
  };
  for (TermId root = 0; root < kFirstOwnTerm; ++root) revive(root);
  while (!work.empty()) {
    uint32_t following = waiting[work.back()];
    work.pop_back();
    while (following != kEnd) {
      const uint32_t i = std::exchange(following, next[following]);
      const Fact& fact = facts_[i];
      const TermId root = terms_[fact.term].root;
      const bool is_table = terms_[root].kind == TermKind::Table;
      const bool only_fills =
          fact.kind == FactKind::Assign || (is_table && fact.kind < FactKind::Call);
      const bool reads_nothing = is_table && !terms_[root].has_values && !is_call(fact.kind);
      if (!live[root] && (only_fills || reads_nothing)) {
        wait(i, root);
        continue;
      }
      revive(fact.term);
      if (!is_call(fact.kind)) revive(fact.value);
      for (const Argument& argument : arguments_of(fact)) revive(argument.second);
    }
  }
  return live;
}

// Orders the used terms by what they are, so that the order of mention leaves no trace. Tables and
// functions have nothing but their order in the file.
std::vector<TermId> SummaryDraft::number_terms(Marks used, UsageSummary& summary) const {
  std::vector<std::vector<TermId>> by_depth(kLongestPath + 1);
  std::vector<uint32_t> ranks(first_own_word_ + words_.size());
  std::vector<std::pair<uint64_t, NameId>> words;
  for (auto id = static_cast<TermId>(terms_.size() - 1); id >= kFirstOwnTerm; --id) {
    if (!used[id]) continue;
    const Term& term = terms_[id];
    used[term.of] = used[term.scope] = 1;
    if (term.kind == TermKind::Index) used[term.index] = 1;
    by_depth[term.depth].push_back(id);
    if (holds_word(term.kind) && std::exchange(ranks[term.index], 1) == 0) {
      words.emplace_back(leading_bytes(text(term.index)), term.index);
    }
  }
  std::ranges::sort(words, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : text(a.second) < text(b.second);
  });
  summary.words.reserve(words.size());
  for (const auto& [bytes, word] : words) {
    ranks[word] = static_cast<uint32_t>(summary.words.size());
    summary.words.emplace_back(text(word));
  }

  std::vector<TermId> numbers(terms_.size());
  summary.terms.reserve(static_cast<size_t>(std::ranges::count(used, 1)) + kFirstOwnTerm);
  summary.terms.resize(kFirstOwnTerm);
  summary.functions.resize(1);
  for (TermId id = 0; id < kFirstOwnTerm; ++id) numbers[id] = id;
  const auto final_index = [&](const Term& term) {
    return holds_word(term.kind)          ? ranks[term.index]
           : term.kind == TermKind::Index ? numbers[term.index]
                                          : term.index;
  };
  std::vector<std::pair<uint64_t, TermId>> level;
  for (const std::vector<TermId>& ids : by_depth) {
    level.clear();
    for (const TermId id : ids) {
      const Term& term = terms_[id];
      const uint32_t key = final_index(term) << 1 | (term.kind == TermKind::Field ? 0U : 1U);
      level.emplace_back(term.depth == 0 ? 0 : uint64_t{numbers[term.of]} << 32 | key, id);
    }
    std::ranges::sort(level);
    for (const auto& [key, id] : level) {
      const Term& term = terms_[id];
      uint32_t index = final_index(term);
      if (term.kind == TermKind::Function) {
        const FunctionName& name = names_[term.index];
        index = static_cast<uint32_t>(summary.functions.size());
        std::string& spelled = summary.functions.emplace_back().name;
        if (name.owner != kNoName) spelled.append(text(name.owner)).push_back(name.separator);
        if (name.key != kNoName) spelled.append(text(name.key));
      }
      numbers[id] = static_cast<TermId>(summary.terms.size());
      summary.terms.push_back(
          {term.kind, numbers[term.of], index, summary.terms[numbers[term.scope]].index});
    }
  }
  return numbers;
}

// Sorts one function's facts, which have their final terms. Of those that differ only in certainty,
// the surest stays.
std::vector<UsageFact> SummaryDraft::canonical(std::span<Fact> facts) const {
  const auto subject = [](const Fact& fact) {
    return uint64_t{static_cast<uint8_t>(fact.kind)} << 32 | fact.term;
  };
  const auto details = [&](const Fact& a, const Fact& b) {
    if (a.value != b.value) return a.value <=> b.value;
    const auto first = arguments_of(a);
    const auto second = arguments_of(b);
    return std::lexicographical_compare_three_way(first.begin(), first.end(), second.begin(),
                                                  second.end());
  };
  std::ranges::sort(facts, [&](const Fact& a, const Fact& b) {
    if (subject(a) != subject(b)) return subject(a) < subject(b);
    const auto order = details(a, b);
    return std::is_neq(order) ? std::is_lt(order) : a.certainty < b.certainty;
  });
  const auto end = std::unique(facts.begin(), facts.end(), [&](const Fact& a, const Fact& b) {
    return subject(a) == subject(b) && std::is_eq(details(a, b));
  });
  std::vector<UsageFact> result;
  result.reserve(static_cast<size_t>(end - facts.begin()));
  for (const Fact& fact : std::span(facts.begin(), end)) {
    const auto arguments = arguments_of(fact);
    result.push_back(
        {fact.kind, fact.certainty, fact.term, fact.value, {arguments.begin(), arguments.end()}});
  }
  return result;
}

UsageSummary SummaryDraft::finish() {
  const Marks live = live_roots();
  UsageSummary summary;
  Marks used(terms_.size());
  for (Fact& fact : facts_) {
    if (is_call(fact.kind) && !live[fact.value]) fact.value = kNoTerm;
  }
  std::erase_if(facts_, [&](const Fact& fact) {
    if (!live[terms_[fact.term].root]) return true;
    if (live[fact.function]) {
      used[fact.function] = used[fact.term] = used[fact.value] = 1;
      for (const Argument& argument : arguments_of(fact)) used[argument.second] = 1;
      return false;
    }
    // A hook keeps the game's function, and then replaces it.
    const bool hooks = terms_[fact.term].mention.copied && fact.value != kNoTerm &&
                       terms_[fact.value].kind != TermKind::Table;
    const Term& root = terms_[terms_[fact.term].root];
    const bool is_named = !terms_[fact.term].given && root.scope == kNoTerm &&
                          terms_[fact.term].kind == TermKind::Field;
    if (is_named && ((fact.kind == FactKind::Define && !hooks) || fact.kind == FactKind::Default)) {
      used[fact.term] = 1;
      summary.defined_later.push_back(fact.term);
    }
    return true;
  });
  const std::vector<TermId> numbers = number_terms(std::move(used), summary);
  for (Argument& argument : arguments_) argument.second = numbers[argument.second];
  for (Fact& fact : facts_) {
    fact.term = numbers[fact.term];
    fact.value = numbers[fact.value];
  }
  // Lua is read one function at a time. XML goes in and out of its templates.
  if (!std::ranges::is_sorted(facts_, {}, &Fact::function)) {
    std::ranges::sort(facts_, {}, &Fact::function);
  }
  for (auto start = facts_.begin(); start != facts_.end();) {
    const TermId function = start->function;
    const auto end = std::find_if(start, facts_.end(),
                                  [&](const Fact& fact) { return fact.function != function; });
    summary.functions[summary.terms[numbers[function]].index].facts = canonical({start, end});
    start = end;
  }
  for (TermId& term : summary.defined_later) term = numbers[term];
  sort_unique(summary.defined_later);
  sort_unique(required_);
  summary.required_ids = std::move(required_);
  return summary;
}

}  // namespace wowlua::order
