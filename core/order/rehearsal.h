#pragma once

#include <array>
#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "order/heap.h"
#include "order/sort.h"

namespace wowlua::order {

// Plays the loading of all files from their summaries, to find which functions run while each file
// loads, and which fields those read and write.
//
// Names alone cannot tell that: a table gets to its user as an argument, a result, a base class or
// an entry of a registry. So values are followed. Each top level is run, and each function that it
// calls, against one Heap; a call is run again whenever something that it read has grown, until
// nothing does. Every branch counts as taken.
//
// What must stay true:
// - A call belongs to the file whose top level led to it. Two files that call one function get a
//   Call each, with arguments and new tables of their own, and so do two places in one file.
// - Only the last run of a call counts. It replaces the call's accesses and callees.
// - The work is bounded by the size of the summaries. If it is cut short, that is reported.
//   Faint and Guessed calls, which are most of it in a large addon, come last and have a small
//   share each. Running out of that is reported only for a Faint call of the addon's own code.
// - The addon's own code is followed with all its values, or gets a TooMany. A library's functions
//   serve everyone and would mix all values up, so there only the first few count; see most().
class Rehearsal {
 public:
  using ThingId = Heap::ThingId;
  using SlotId = Heap::SlotId;

  // Something that a call does and that may tie its file to another.
  struct Access {
    enum class Kind : uint8_t {
      Read,
      ReadAll,  // of the slot's table: a loop over it, or a key that is not known
      Module,   // a use of the module with the slot's key
      Require,  // the same by a call of `require`
      Define,
      Default,
      Hook,      // adds a function to what the slot has
      Append,    // to the slot's table
      Computed,  // a write to the slot's table under a key that is not known
      Loose,     // a write of the slot's key to a table that is not known
      SetEnvironment,
      RunText,
      TooMany,  // values pass through the function, so the rest were not followed
    };

    Kind kind;
    Certainty certainty;
    bool direct = false;       // the code names this very field, not one that a value led to
    bool is_function = false;  // of what is written
    TermId term = kNoTerm;
    SlotId slot = 0;
  };

  // A call that happens while one file loads.
  struct Visit {
    uint32_t call;
    uint32_t caller;  // a position in the same list; the top level is first
    Certainty certainty;
    TermId callee;  // as the caller has it
  };

  // What functions that do not run while loading do with a field.
  struct Later {
    bool defined = false;
    bool copied = false;  // some code keeps its value under another name, as a hook does
  };

  explicit Rehearsal(const SortInput& input);

  // Surest first, then nearest first.
  std::vector<Visit> visits(uint32_t file);
  const std::vector<Access>& accesses(uint32_t call) const { return calls_[call].accesses; }
  // The file that has the function's code.
  uint32_t holder(uint32_t call) const { return holders_[calls_[call].function]; }
  const UsageFunction& body(uint32_t call) const;
  Later later(SlotId slot) const;

  // The LibStub library that the file is a copy of, if any. LibStub itself counts.
  NameId library(uint32_t file) const { return libraries_[file]; }

  const Heap& heap() const { return heap_; }
  ThingId root(TermId term) const { return term; }
  const Names& words() const { return words_; }
  // Whether a limit on the work left some calls not followed.
  bool cut_short() const { return cut_short_; }

 private:
  static constexpr auto kCertainties = static_cast<size_t>(Certainty::Unneeded);
  using Things = Heap::Things;
  using Thing = Heap::Thing;
  using Arguments = std::vector<Things>;  // from `self` on

  // That something is missing shows only once all else has settled, so guesses wait their turn.
  enum class Stage : uint8_t {
    Facts,
    StandIns,  // a name that nothing defines, and an unknown result, get a table
    Guesses,   // so does a name with an unknown value, and an unknown callee calls its callbacks
  };

  struct Callee {
    uint32_t call;
    Certainty certainty;
    TermId term;
  };
  struct Call {
    uint32_t function = 0;  // numbered across files
    uint32_t file = 0;      // that is loading
    uint32_t outer = 0;     // the call that made the function
    uint64_t steps = 0;     // of all its runs
    bool queued = false;
    bool visited = false;
    Certainty certainty = Certainty::Guessed;  // of the surest chain of calls to it, Likely at best
    Stage waits_for = Stage::Facts;
    std::vector<Access> accesses;
    std::vector<Callee> callees;
  };
  // What looking a key up in some tables gives.
  struct Found {
    Things things;
    std::vector<SlotId> slots;  // those that some file defines or hooks
    SlotId own = 0;             // in the first of the tables
    bool defined = false;
  };
  struct Outcome {
    Things first;
    Things later;
    bool known = false;    // the callee is a function or a class of the addon
    bool dropped = false;  // it did not get all of its arguments
  };
  struct Keys {
    std::vector<NameId> words;
    bool any = false;
  };

  // rehearsal.cpp: the loop, and what each fact does.
  void add_file(uint32_t file);
  void settle();
  void enqueue(uint32_t call);
  void enter(uint32_t call);
  void run(uint32_t call);
  void perform(const UsageFact& fact);
  void read(const UsageFact& fact);
  void write(const UsageFact& fact);
  void write_field(const UsageFact& fact, ThingId table, NameId key, const Things& values,
                   Access access);
  void record(Access access);
  bool has_reached(Stage stage);
  void find_later();
  bool is_own(uint32_t call) const;
  size_t most(size_t in_library) const { return is_own(call_) ? SIZE_MAX : in_library; }

  // What a term may be.
  const Things& evaluate(TermId term);
  Things compute(TermId id);
  Things compute_table(TermId id, uint32_t scope);
  Things compute_path(TermId id);
  Things tables(TermId term);
  Keys keys(TermId id);
  Found look_up(std::span<const ThingId> owners, NameId key, TermId term);
  void search(ThingId table, NameId key, Found& found, Things* fallbacks = nullptr);
  Things metamethods(ThingId table, NameId key);
  bool run_accessor(ThingId table, NameId key, const Things* value, TermId term, Things& result);
  ThingId implied(SlotId id);
  ThingId made_once(uint32_t call, uint32_t number, const Thing& thing);
  ThingId text(NameId word);
  Things made_optional(Things things);
  uint32_t scope_of(const UsageTerm& term) const;
  bool is_direct(TermId id) const;
  const Things& content(SlotId slot) { return heap_.read(slot, call_); }
  const UsageTerm& term_at(TermId id) const { return summary_->terms[id]; }
  NameId word(uint32_t index) const { return file_words_[holder(call_)][index]; }

  // Calls.
  void call(const UsageFact& fact);
  Arguments arguments_of(const UsageFact& fact, bool method);
  bool is_deferred(TermId callee, uint32_t position) const;
  void guess_callbacks(const UsageFact& fact);
  void guess_methods(const UsageFact& fact);
  void apply(const Things& callees, const Arguments& arguments, Callee edge, Outcome& outcome);
  void invoke(ThingId function, const Arguments& arguments, Callee edge, Outcome& outcome);
  void construct(ThingId type, Arguments arguments, Callee edge, Outcome& outcome);
  void operate(const UsageFact& fact);

  // A call's variables are numbered: its arguments, its results, then its terms. The last argument
  // stands for all later ones too.
  static constexpr uint32_t kMostArguments = 12;
  static constexpr uint32_t kLastArgument = kMostArguments - 1;
  static constexpr uint32_t kFirstResult = kMostArguments;
  static constexpr uint32_t kLaterResults = kMostArguments + 1;
  static constexpr uint32_t kTerms = kMostArguments + 2;

  const SortInput& input_;
  Heap heap_;
  Names words_;
  // Made-up keys, for what a table has besides its fields.
  const NameId items_ = words_.intern("<items>");  // stored under keys that are not known
  const NameId everything_ = words_.intern("<everything>");
  const NameId bases_ = words_.intern("<bases>");
  const NameId metatables_ = words_.intern("<metatables>");
  const NameId index_ = words_.intern("__index");
  std::vector<std::vector<NameId>> file_words_;
  // From a key to those of its accessors, as in kAccessorPrefixes.
  std::unordered_map<NameId, std::array<NameId, 4>> accessors_;
  std::vector<NameId> operators_;         // the metamethods for them that any file mentions
  std::vector<NameId> libraries_;         // by file
  std::vector<uint32_t> first_function_;  // by file
  std::vector<uint32_t> holders_;         // by function
  std::vector<uint32_t> first_site_;      // by function: the number of its first fact
  PairTable defaults_{0};  // from a file and a Table term to the `X` of `X = X or {}`

  std::deque<Call> calls_;            // 0 is none
  std::vector<uint32_t> top_levels_;  // by file
  PairTable contexts_{0};             // from a file and a site
  uint32_t context_count_ = 0;
  PairTable call_ids_{0};  // from a context and a function
  PairTable made_{0};      // from a call and a number to the thing that it makes
  std::array<std::deque<uint32_t>, kCertainties> queues_;
  std::unordered_map<SlotId, Later> later_;
  Stage stage_ = Stage::Facts;
  uint64_t limit_;
  uint64_t faint_limit_;
  std::array<uint64_t, kCertainties> steps_by_certainty_{};
  bool cut_short_ = false;
  bool only_looks_ = false;  // evaluating a term calls nothing

  // About the call that is being run.
  uint32_t call_ = 0;
  const UsageSummary* summary_ = nullptr;
  uint32_t site_ = 0;
  uint64_t run_ = 0;
  std::vector<std::pair<uint64_t, Things>> evaluated_;  // by term: in which run, and to what
};

}  // namespace wowlua::order
