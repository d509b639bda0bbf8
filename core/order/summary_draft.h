#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "order/known_calls.h"
#include "order/pair_table.h"
#include "order/summary.h"
#include "syntax/names.h"

namespace wowlua {

// All that was seen in one file, before finish() drops what cannot matter.
class SummaryDraft {
 public:
  using Argument = std::pair<uint32_t, TermId>;

  // What has been done with a term.
  struct Mention {
    TermId function = kNoTerm;          // all after `copied` is about this function alone
    uint32_t guards = 0;                // the tests of it that protect the code being read
    TermId owner = kNoTerm;             // of a Function: the table that it is a method of
    bool saved = false;                 // a global whose value the top level keeps
    bool copied = false;                // the same for any code
    std::optional<Certainty> recorded;  // the surest read so far
    std::array<std::optional<Certainty>, 2> called;  // the same, with a colon and without
    bool seen = false;
    bool tested = false;
    bool written = false;
  };

  struct Term {
    UsageTerm::Kind kind = UsageTerm::Kind::Root;
    uint8_t depth = 0;
    KnownCall known = KnownCall::Unknown;
    bool given = false;      // by Lua, the game or the runtime: reading it needs no file
    bool via_self = false;   // it starts at a Self
    bool from_call = false;  // a Table that some call gave
    bool has_code = false;   // a Table that may lead to a function
    TermId of = kNoTerm;
    uint32_t index = 0;     // a Field's word
    TermId root = kNoTerm;  // a Root, Table, Function or Parameter
    Mention mention;
  };

  // `words` must outlive the draft. Its ids serve as the first of the draft's own.
  explicit SummaryDraft(const Names* words = nullptr);

  NameId word(std::string_view text);
  std::string_view text(NameId word) const;

  const Term& operator[](TermId id) const { return terms_[id]; }
  Mention& mention(TermId id) {
    Mention& state = terms_[id].mention;
    if (state.function != current_)
      state = {current_, state.guards, state.owner, state.saved, state.copied};
    return state;
  }

  // A field of no term stands for that key in any table. So does a path that gets too long.
  TermId field(TermId of, NameId key);
  TermId field(TermId of, std::string_view key) { return field(of, word(key)); }
  TermId table();
  TermId parameter(TermId function, uint32_t index);
  TermId self(TermId owner);
  TermId function();
  // It is called `owner.key` in messages. Either word may be kNoName. The first name stays.
  void name(TermId function, NameId owner, char separator, NameId key);

  // Chooses the function that gets the facts; no term is the top level. Returns the one before.
  TermId enter(TermId function);
  void add(UsageFact::Kind kind, Certainty certainty, TermId term, TermId value = kNoTerm,
           std::span<const Argument> arguments = {});
  // Records what creating a frame from these templates, separated by commas, needs.
  void instantiate(std::string_view templates, Certainty certainty);
  void require(std::string_view id) { required_.emplace_back(id); }

  UsageSummary finish();

 private:
  static constexpr uint8_t kLongestPath = 16;

  static bool is_call(UsageFact::Kind kind) {
    return kind == UsageFact::Kind::Call || kind == UsageFact::Kind::MethodCall;
  }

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
  bool is_idle(const Fact& fact) const;
  Marks live_roots() const;
  std::vector<UsageFact> canonical(std::span<Fact> facts) const;
  std::vector<TermId> number_terms(Marks used, UsageSummary& summary) const;

  const Names* borrowed_;
  NameId first_own_word_;
  Names words_;
  PairTable fields_;
  std::vector<Term> terms_;
  std::vector<Fact> facts_;
  std::vector<Argument> arguments_;
  std::vector<FunctionName> names_;
  std::vector<std::string> required_;
  TermId current_ = kNoTerm;
  TermId runtime_ = kNoTerm;
};

}  // namespace wowlua
