#pragma once

#include <string>
#include <vector>

#include "order/call_reach.h"
#include "order/linked_names.h"

namespace wowlua {

// Where a file stands before any usage is known.
struct Standing {
  uint32_t line = 0;  // the line that loads it; lines are numbered in tie-break order
  uint32_t rank = 0;  // its place among all files in that order
  bool listed = false;
};

// While `user` loads, it uses something that `provider` defines.
struct Need {
  uint32_t provider = 0;
  uint32_t user = 0;
  Certainty certainty = Certainty::Sure;
  uint32_t visit = 0;  // of the function that has the use
  TermId term = kNoTerm;
};

// Matches what each file uses while it loads with the file that defines it.
class Needs {
 public:
  Needs(const SortInput& input, const std::vector<Standing>& standings);

  // The surest one for each pair of files, by user.
  const std::vector<Need>& all() const { return needs_; }
  const Diagnostics& warnings() const { return warnings_; }
  uint64_t steps() const { return reach_.steps(); }
  // "uses `Bank.open` (top level > `setup` in b.lua)"
  std::string describe(const Need& need) const;

 private:
  // Some files that do one thing while they load.
  struct Writers {
    uint32_t count = 0;
    uint32_t first = 0;   // by rank
    uint32_t second = 0;  // any other
    uint32_t last = 0;    // as added
    Certainty certainty = Certainty::Faint;
    bool all_listed = true;
    bool one_line = true;
    bool only_defaults = true;
  };
  struct Name {
    Writers definers;
    uint32_t own = UINT32_MAX;     // the file being examined, if it is a definer
    uint32_t warned = UINT32_MAX;  // the last file that got a warning about it
  };

  template <class Action>
  void for_each_fact(uint32_t file, const Action& action) const;
  void add_writer(Writers& writers, uint32_t file, Certainty certainty) const;
  void find_definitions(uint32_t file);
  void find_uses(uint32_t file);
  void use_module(Need use, uint32_t holder);
  void use_name(Need use, uint32_t holder);
  void use_undefined(const Need& use, uint32_t holder);
  bool is_supplied_by_others(uint32_t holder, TermId term) const;
  bool is_fixed(uint32_t user, const Writers& writers) const;
  void add(const Need& need);
  void warn(const char* code, const Need& use, const std::string& problem, const char* help);
  void warn_undecidable(uint32_t file, std::string message);

  const SortInput& input_;
  const std::vector<Standing>& standings_;
  LinkedNames names_;
  CallReach reach_;
  std::vector<CallReach::Reached> reached_;  // by file
  std::vector<uint32_t> name_of_slot_;       // an index in defined_; 0 has no definers
  std::vector<Name> defined_;
  std::vector<Writers> loose_writers_;  // by word
  std::vector<uint32_t> computed_of_object_;
  std::vector<Writers> computed_writers_;
  std::vector<uint32_t> modules_;      // by word: the file with that id, plus 1
  std::vector<uint32_t> imported_by_;  // by file: the last file seen to import it
  std::vector<uint32_t> last_need_;    // by provider
  std::vector<Need> needs_;
  Diagnostics warnings_;
  bool has_several_lines_ = false;  // in the project itself
};

}  // namespace wowlua
