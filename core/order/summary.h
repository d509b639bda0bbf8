#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// What one file reads, defines and calls, as far as that can bear on load order. A summary has no
// positions and is canonical, so most edits to a function's body leave it as it was.
namespace wowlua {

class Tree;

using TermId = uint32_t;  // an index in UsageSummary::terms

// Every summary starts with these terms.
constexpr TermId kNoTerm = 0;
constexpr TermId kGlobalsTerm = 1;    // `_G`
constexpr TermId kAddonTerm = 2;      // the second value of the file's `...`
constexpr TermId kModulesTerm = 3;    // its fields are the export tables, by id
constexpr TermId kTemplatesTerm = 4;  // its fields are the XML templates, as functions
constexpr TermId kFirstOwnTerm = 5;

// A value that the analysis can follow.
struct UsageTerm {
  enum class Kind : uint8_t {
    Root,
    Table,      // made in this file, by a constructor or a call
    Function,   // index: in UsageSummary::functions
    Parameter,  // of: a Function; index: from 0, `self` included
    Self,       // of: the table that has the method. It is that table, or an instance of it.
    Field,      // of: the table; index: in UsageSummary::words
  };

  Kind kind = Kind::Root;
  TermId of = kNoTerm;  // always an earlier term
  uint32_t index = 0;
};

// How far it can be trusted that something happens whenever its function runs.
enum class Certainty : uint8_t {
  Sure,
  Likely,  // under a condition, or in a callback of a function that we cannot see
  Faint,   // the code copes without it, or the value may be another one
};

struct UsageFact {
  enum class Kind : uint8_t {
    Read,           // term
    Require,        // term: a module
    Call,           // term, which may be none
    MethodCall,     // the same with a colon
    Define,         // term = value
    Default,        // the same after a test of the term, as in `X = X or {}`
    Update,         // the same after a read of the term, as in `X = X + 1`
    LooseWrite,     // term: a field of no term. That key is set in some table that we cannot name.
    ComputedRead,   // term[k]
    ComputedWrite,  // term[k] = v
    SetEnvironment,
    Class,     // term: a Table
    Inherit,   // term gets the fields that it lacks from value
    ResultOf,  // term: a Table; value: the callee that gave it
    Return,    // value
  };

  Kind kind = Kind::Read;
  Certainty certainty = Certainty::Sure;
  TermId term = kNoTerm;
  TermId value = kNoTerm;
  // Of a call: those that may be functions, each after its position as written, from 1.
  std::vector<std::pair<uint32_t, TermId>> arguments;
};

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
};

UsageSummary summarize(const Tree& tree);

// Malformed XML, and Lua in it that does not parse, add nothing; other passes report them.
UsageSummary summarize_xml(std::string_view bytes);

}  // namespace wowlua
