#include "order/summary_draft.h"

#include <algorithm>
#include <utility>

#include "support/text.h"

namespace wowlua {

using TermKind = UsageTerm::Kind;
using FactKind = UsageFact::Kind;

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
  arguments_.insert(arguments_.end(), arguments.begin(), arguments.end());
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

}  // namespace wowlua
