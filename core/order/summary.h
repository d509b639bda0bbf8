#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "syntax/tree.h"

// What one file reads, defines and calls, as far as that can bear on load order.
//
// Sorting looks at all files together, so it must not run on every save. It therefore reads
// summaries and never trees. A summary has no positions, numbers or prose, and lists everything in
// one canonical order, so that most edits leave its bytes as they were. A function in it is a set
// of facts about terms: the order of its statements is gone.
namespace wowlua::order {

using TermId = uint32_t;  // an index in UsageSummary::terms

// Every summary starts with these terms.
constexpr TermId kNoTerm = 0;
constexpr TermId kGlobalsTerm = 1;    // `_G`
constexpr TermId kAddonTerm = 2;      // the second value of the file's `...`
constexpr TermId kModulesTerm = 3;    // its fields are the export tables, by id
constexpr TermId kTemplatesTerm = 4;  // its fields are the XML templates, as functions
constexpr TermId kFirstOwnTerm = 5;

// Some keys are made up, so that what Lua or a library keeps out of sight is an ordinary field.
constexpr std::string_view kAddonNameWord = "<name>";  // the first value of the file's `...`
constexpr std::string_view kLocalesWord = "<locale>";  // a registry; see known_calls.h
// An accessor is a field of its class, under one of these and then its name.
constexpr std::string_view kAccessorPrefixes[] = {"<get> ", "<set> ", "<static get> ",
                                                  "<static set> "};

// An expression whose value can be followed. It refers only to earlier terms.
struct UsageTerm {
  enum class Kind : uint8_t {
    Root,
    Table,      // a constructor
    Function,   // index: in UsageSummary::functions
    Parameter,  // index: from 0, `self` included
    Rest,       // `...`; index: the number of parameters before it
    Local,      // holds all that Assign facts and calls put in it
    Result,     // the same, or else a table of which we know nothing
    Text,       // a string that may be a key; index: in UsageSummary::words
    Field,      // of: the table; index: in UsageSummary::words
    Index,      // of: the table; index: the key's term, or none for any key
  };

  Kind kind = Kind::Root;
  TermId of = kNoTerm;
  uint32_t index = 0;
  uint32_t scope = 0;  // the function in whose every call it is made anew; the top level is 0

  bool is_path() const { return kind == Kind::Field || kind == Kind::Index; }
};

// How far it can be trusted that something happens whenever its function runs. This decides what a
// cycle means: an error if all of it is Sure, a warning if some is Likely, and nothing otherwise.
enum class Certainty : uint8_t {
  Sure,
  Likely,    // under a condition, or in a callback of a function that we cannot see
  Faint,     // the code copes without it, or the value may be another one
  Guessed,   // code that we cannot see was handed the table that has the function
  Unneeded,  // a read that orders no files, such as a test. It still runs a getter.
};

struct UsageFact {
  enum class Kind : uint8_t {
    Assign,      // term: a Local, which may hold value
    Define,      // term = value
    Default,     // the same after a test of the term, as in `X = X or {}`
    Update,      // the same on top of what is there: `X = X + 1`, a hook, an item added to a list
    Class,       // term: a Table
    Inherit,     // term gets the fields that it lacks from value
    Metatable,   // of term, is value
    Call,        // of term, which may be none; value gets the first result
    MethodCall,  // the same with a colon
    Handover,    // a call that keeps its callbacks for later, unless we see it call them
    MethodHandover,
    Return,   // value, and the later results as arguments
    Read,     // term
    Operate,  // term is an operand, so a metamethod may run
    Require,  // term: a module
    SetEnvironment,
    RunText,  // `loadstring`
  };
  // As the position of an argument: the Local that gets a call's results after the first.
  static constexpr uint32_t kLaterResults = 0;

  Kind kind = Kind::Read;
  Certainty certainty = Certainty::Sure;
  TermId term = kNoTerm;
  TermId value = kNoTerm;
  // Those that can be followed, each after its position as written, from 1.
  std::vector<std::pair<uint32_t, TermId>> arguments;
};

constexpr bool is_write(UsageFact::Kind kind) {
  return kind >= UsageFact::Kind::Define && kind <= UsageFact::Kind::Update;
}
constexpr bool is_call(UsageFact::Kind kind) {
  return kind >= UsageFact::Kind::Call && kind <= UsageFact::Kind::MethodHandover;
}

struct UsageFunction {
  std::string name;  // for messages; may be empty
  std::vector<UsageFact> facts;
};

struct UsageSummary {
  std::vector<std::string> words;  // sorted
  std::vector<UsageTerm> terms;
  // The top level, then the functions that it or another file may call while loading.
  std::vector<UsageFunction> functions;
  std::vector<TermId> defined_later;      // by the other functions
  std::vector<std::string> required_ids;  // the literals passed to `__wowlua.require`; sorted

  // For messages: `ns.bank.open`.
  std::string spell(TermId term) const;
  // The last name in a term as the source has it, by which its line can be found. May be empty.
  std::string last_word(TermId term) const;
};

UsageSummary summarize(const syntax::Tree& tree);

// Malformed XML, and Lua in it that does not parse, add nothing; other passes report them.
UsageSummary summarize_xml(std::string_view bytes);

}  // namespace wowlua::order
