#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "order/known_calls.h"
#include "order/pair_table.h"
#include "order/summary.h"
#include "syntax/names.h"

namespace wowlua::order {

using namespace syntax;

// A summary while it is being written: all that was seen in one file, in the order of the source.
// A path has one term however often it is mentioned. finish() drops what no code can reach, and
// numbers the rest in a way that does not depend on the order of mention.
class SummaryDraft {
 public:
  using Argument = std::pair<uint32_t, TermId>;

  // What has been done with a term so far.
  struct Mention {
    TermId function = kNoTerm;  // the one being read; the last group of members is reset for each

    uint32_t guards = 0;  // the tests of it that protect the code being read
    bool saved = false;   // a global whose value the top level keeps
    bool copied = false;  // the same for any code

    std::optional<Certainty> recorded;  // the surest read
    bool seen = false;
    bool tested = false;
    bool written = false;
  };

  struct Term {
    UsageTerm::Kind kind = UsageTerm::Kind::Root;
    uint8_t depth = 0;
    KnownCall known = KnownCall::Unknown;
    bool given = false;       // by Lua, the game or the runtime: reading it needs no file
    bool has_values = false;  // a Table that holds something that can be followed
    TermId of = kNoTerm;
    uint32_t index = 0;      // as in UsageTerm, but a word is the draft's
    TermId root = kNoTerm;   // where its path starts
    TermId scope = kNoTerm;  // a Function, or none for the top level
    Mention mention;
  };

  // `words` must outlive the draft. Its ids serve as the first of the draft's own.
  explicit SummaryDraft(const Names* words = nullptr);

  NameId word(std::string_view text);
  std::string_view text(NameId word) const;

  const Term& operator[](TermId id) const { return terms_[id]; }
  Mention& mention(TermId id) {
    Mention& state = terms_[id].mention;
    if (state.function != current_) state = {current_, state.guards, state.saved, state.copied};
    return state;
  }

  // A field of no term stands for that key in any table. So does a path that gets too long.
  TermId field(TermId of, NameId key);
  TermId field(TermId of, std::string_view key) { return field(of, word(key)); }
  // With no key, any item of the table.
  TermId index(TermId of, TermId key = kNoTerm);
  TermId string(std::string_view text);
  // A new Table, Local or Result of the function that has been entered.
  TermId make(UsageTerm::Kind kind);
  TermId parameter(TermId function, uint32_t index,
                   UsageTerm::Kind kind = UsageTerm::Kind::Parameter);
  TermId function();
  // It is called `owner.key` in messages. Either word may be kNoName. The first name stays.
  void name(TermId function, NameId owner, char separator, NameId key);

  // Chooses the function that gets the facts; no term is the top level. Returns the one before.
  TermId enter(TermId function);
  void add(UsageFact::Kind kind, Certainty certainty, TermId term, TermId value = kNoTerm,
           std::span<const Argument> arguments = {});
  // Most results are thrown away, so a call gets a term for them only when one is asked for.
  // `call` is what fact_count() was after the call had been added.
  uint32_t fact_count() const { return static_cast<uint32_t>(facts_.size()); }
  TermId result_of(uint32_t call, UsageTerm::Kind kind);
  TermId later_results_of(uint32_t call);
  TermId callee_of(uint32_t call) const { return call != 0 ? facts_[call - 1].term : kNoTerm; }
  // Records what creating `frame` from these templates, separated by commas, needs.
  void instantiate(std::string_view templates, Certainty certainty, TermId frame);
  void require(std::string_view id) { required_.emplace_back(id); }

  UsageSummary finish();

 private:
  static constexpr uint8_t kLongestPath = 16;

  using Marks = std::vector<uint8_t>;  // by term

  struct Fact {
    UsageFact::Kind kind;
    Certainty certainty;
    TermId function;
    TermId term;
    TermId value;
    uint32_t arguments;  // where they start in arguments_
    uint32_t argument_count;
  };
  struct FunctionName {
    NameId owner = kNoName;
    NameId key = kNoName;
    char separator = '.';
  };

  TermId add_term(Term term);
  void classify(Term& field) const;
  std::span<const Argument> arguments_of(const Fact& fact) const;
  TermId extend(UsageTerm::Kind kind, TermId of, uint32_t index, uint8_t depth);
  Marks live_roots() const;
  std::vector<UsageFact> canonical(std::span<Fact> facts) const;
  std::vector<TermId> number_terms(Marks used, UsageSummary& summary) const;

  const Names* borrowed_;
  NameId first_own_word_;
  Names words_;
  PairTable fields_;      // from a term and a word
  PairTable indexes_{0};  // from a term and the term of a key
  PairTable strings_{0};  // from a word
  std::vector<Term> terms_;
  std::vector<Fact> facts_;
  std::vector<Argument> arguments_;
  std::vector<FunctionName> names_;
  std::vector<std::string> required_;
  TermId current_ = kNoTerm;
  TermId runtime_ = kNoTerm;
};

}  // namespace wowlua::order
