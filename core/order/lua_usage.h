#pragma once

#include <optional>
#include <span>
#include <vector>

#include "order/summary_draft.h"
#include "syntax/tree.h"

namespace wowlua::order {

// Adds the facts of one Lua text to a draft, in one walk of its tree.
//
// A local mostly leaves no trace: a mention of it stands for the term that it was last given. Only
// one that may hold several values becomes a Local term. A function is read after the one around
// it, so that it sees the values that its upvalues end up with.
class LuaUsage {
 public:
  // With `shares_words`, the draft was made from this tree's names.
  LuaUsage(const Tree& tree, SummaryDraft& draft, bool shares_words);

  // Reads the main chunk as the body of `function`. In a handler, `self` is the frame.
  void read(TermId function, TermId self = kNoTerm);

 private:
  using FactKind = UsageFact::Kind;
  using TermKind = UsageTerm::Kind;
  using Mention = SummaryDraft::Mention;

  // What an expression gives. Its last read is not recorded yet: whoever takes the value knows
  // whether that was a use or a test.
  struct Operand {
    TermId term = kNoTerm;
    TermId read = kNoTerm;
    TermId fallback = kNoTerm;         // the `b` of `a or b`
    NodeId string = 0;                 // a literal; gets a term only if one is needed
    uint32_t call = 0;                 // that gave it; see SummaryDraft::result_of
    NameId accessors = kNoName;        // it is this kind of accessors of the class in `term`
    Certainty when = Certainty::Sure;  // of the read
    bool unsure = false;               // it may be something other than `term`
    bool result = false;               // of a call; gets a term only if one is needed
    bool after_status = false;         // the call's results follow it, as with `pcall`
    bool imported = false;             // straight from `require`
  };
  struct Body {
    NodeId node;
    TermId function;
    std::vector<TermId> guards;
  };
  struct CallSite {
    NodeId first_argument;  // 0 if the call is made by another, such as `pcall`
    bool method;
    Certainty when;
    std::span<Operand> arguments;
  };

  void read_body(const Body& body);
  void finish_function();
  void block(NodeId id);
  void conditional_block(NodeId id);
  void statement(NodeId id);
  void branches(NodeId id);
  void loop(NodeId id);
  void return_values(NodeId id);
  void assignment(NodeId id);
  void push_later_values(NodeId last, size_t count);
  void bind(SymbolId symbol, Operand value, bool declares);
  void assign(NodeId target, Operand value);
  void write(TermId term, Operand value, bool unsure);
  void name_function(const Operand& function, NameId owner_name, char separator, NameId key);

  Operand evaluate(NodeId id);
  Operand primary(NodeId id);
  Operand variable(SymbolId symbol);
  Operand constructor(NodeId id);
  Operand binary(NodeId id, Operand left, size_t guards);
  Operand member(Operand object, NameId key);
  Operand place(TermId term, bool unsure);
  TermId key_term(NodeId key);
  Operand either(TermId first, TermId second);
  void operate(const Operand& value);
  Operand used(NodeId id);
  void use(Operand& value);
  void test(Operand& value);
  TermId term_of(Operand& value);
  TermId passed(Operand& value);
  TermId stored(Operand& value);

  Operand call(NodeId id, Operand callee);
  Operand known_call(KnownCall known, const CallSite& site);
  Operand runtime_call(KnownCall known, const CallSite& site);
  Operand table_call(KnownCall known, const CallSite& site);
  Operand method_call(const Operand& callee, const CallSite& site);
  Operand registry_call(const KnownMethod& known, const Operand& callee, const CallSite& site);
  Operand decorate(std::span<Operand> arguments, bool replaces);
  Operand mix(Operand target, std::span<Operand> mixins);
  Operand create_frame(const CallSite& site, Operand frame);
  void hook(std::span<Operand> arguments);
  void read_now(TermId term, Certainty at_best = Certainty::Sure);
  Operand record_call(Operand callee, FactKind kind, std::span<Operand> arguments);
  bool may_be_function(const Operand& value) const;

  Mention& mention(TermId term) { return draft_.mention(term); }
  bool is_guarded(TermId term);
  Certainty certainty_of(TermId term, bool unsure);
  void drop_guards(size_t keep);
  NameId word(NameId name);
  std::optional<std::string_view> literal(NodeId id);

  const Tree& tree_;
  SummaryDraft& draft_;
  bool shares_words_;
  std::vector<Operand> locals_;    // by symbol
  std::vector<bool> shared_;       // by symbol: whether an inner function assigns it
  std::vector<SymbolId> holders_;  // the locals that were given an unrecorded read
  std::vector<TermId> guards_;
  std::vector<Body> bodies_;
  std::vector<NodeId> spine_;
  std::vector<Operand> operands_;
  std::vector<SummaryDraft::Argument> arguments_;
  std::string buffer_;
  FunctionId function_ = 0;
  TermId self_ = kNoTerm;
  TermId rest_ = kNoTerm;    // the `...` of the function being read
  uint32_t conditions_ = 0;  // around this point
  bool may_have_returned_ = false;
  bool own_environment_ = false;
};

}  // namespace wowlua::order
