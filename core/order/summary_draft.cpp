#include "order/summary_draft.h"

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
  if (term.kind != TermKind::Field && term.kind != TermKind::Self) term.root = id;
  terms_.push_back(term);
  return id;
}

TermId SummaryDraft::field(TermId of, NameId key) {
  const TermKind start = terms_[terms_[of].root].kind;
  if (terms_[of].root == kNoTerm || terms_[of].depth >= kLongestPath ||
      start == TermKind::Parameter || start == TermKind::Function) {
    of = kNoTerm;
  }
  const TermId id = fields_.insert(of, key, static_cast<TermId>(terms_.size()));
  if (id < terms_.size()) return id;
  Term term{.kind = TermKind::Field,
            .depth = static_cast<uint8_t>(terms_[of].depth + 1),
            .via_self = terms_[of].via_self,
            .of = of,
            .index = key,
            .root = terms_[of].root};
  classify(term);
  return add_term(term);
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

TermId SummaryDraft::table() { return add_term({.kind = TermKind::Table}); }

TermId SummaryDraft::parameter(TermId function, uint32_t index) {
  return add_term({.kind = TermKind::Parameter, .of = function, .index = index});
}

TermId SummaryDraft::self(TermId owner) {
  const Term& table = terms_[owner];
  if (table.root == kNoTerm || table.depth >= kLongestPath) return kNoTerm;
  const TermId id = fields_.insert(owner, kNoName, static_cast<TermId>(terms_.size()));
  if (id < terms_.size()) return id;
  return add_term({.kind = TermKind::Self,
                   .depth = static_cast<uint8_t>(table.depth + 1),
                   .via_self = true,
                   .of = owner,
                   .root = table.root});
}

TermId SummaryDraft::function() {
  names_.emplace_back();
  return add_term({.kind = TermKind::Function, .index = static_cast<uint32_t>(names_.size() - 1)});
}

void SummaryDraft::name(TermId function, NameId owner, char separator, NameId key) {
  FunctionName& name = names_[terms_[function].index];
  if (name.key == kNoName) name = {owner, key, separator};
}

TermId SummaryDraft::enter(TermId function) { return std::exchange(current_, function); }

void SummaryDraft::add(FactKind kind, Certainty certainty, TermId term, TermId value,
                       std::span<const Argument> arguments) {
  if (arguments.empty() &&
      (kind == FactKind::Read || kind == FactKind::LooseWrite || is_call(kind))) {
    Mention& state = mention(term);
    std::optional<Certainty>& recorded =
        is_call(kind) ? state.called[kind == FactKind::Call] : state.recorded;
    if (recorded && *recorded <= certainty) return;
    recorded = certainty;
  }
  Term& root = terms_[terms_[term].root];
  if (kind == FactKind::ResultOf) root.from_call = true;
  if (value != kNoTerm || kind == FactKind::Class) root.has_code = true;
  facts_.push_back({kind, certainty, current_, term, value,
                    static_cast<uint32_t>(arguments_.size()),
                    static_cast<uint32_t>(arguments.size())});
  arguments_.insert(arguments_.end(), arguments.begin(), arguments.end());
}

void SummaryDraft::instantiate(std::string_view templates, Certainty certainty) {
  for (const std::string_view name : split(templates, ", \t\r\n")) {
    add(FactKind::Read, certainty, field(kTemplatesTerm, name));
    add(FactKind::Call, certainty, field(kTemplatesTerm, name));
  }
}

}  // namespace wowlua
