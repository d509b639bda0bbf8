#pragma once

#include <string>
#include <vector>

#include "order/rehearsal.h"

namespace wowlua::order {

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
  uint32_t visit = 0;  // of the call that has the use
  Rehearsal::Access access{};
};

// Matches what each file reads while it loads with the file that writes it, and warns where there
// is no one such file. It only says what each file needs: the Sorter decides what can be had.
//
// A need is Sure only if the code names the field itself and one file alone defines it, since a
// cycle of such needs fails the build.
class Needs {
 public:
  Needs(const SortInput& input, const std::vector<Standing>& standings);

  // The surest one for each pair of files, by user.
  const std::vector<Need>& all() const { return needs_; }
  const std::vector<OrderProblem>& warnings() const { return warnings_; }
  uint64_t steps() const { return heap_.steps; }
  // "uses `Bank.open` while loading (top level > `setup` in b.lua)"
  std::string describe(const Need& need) const;
  // The name in the user's top level from which the need starts.
  std::string mention(const Need& need) const;

 private:
  using Access = Rehearsal::Access;

  // Some files that do one thing while they load.
  struct Writers {
    std::vector<uint32_t> files;  // ascending
    uint32_t first = 0;           // by rank
    uint32_t second = 0;          // any other
    Certainty certainty = Certainty::Faint;
    bool all_listed = true;
    bool one_line = true;
    bool only_defaults = true;

    bool has(uint32_t file) const;
  };
  // Positions in writers_, where 0 has no files.
  struct Field {
    uint32_t named = 0;    // define it by its name
    uint32_t reached = 0;  // define it through a parameter, a key or the like
    uint32_t hooks = 0;
    uint32_t functions = 0;        // are sure to define it as a function, at their top level
    uint32_t warned = UINT32_MAX;  // the last file that got a warning about it
  };
  struct Table {
    uint32_t fillers = 0;               // write any of its fields
    uint32_t computed = 0;              // write one whose key is not known
    uint32_t followed_by = UINT32_MAX;  // the last file that was put after all fillers
  };

  template <class Action>
  void for_each_access(uint32_t file, const Action& action) const;
  void add_writer(uint32_t& index, const Need& write);
  void find_definitions(uint32_t file);
  void find_uses(uint32_t file);
  bool warn_if_hidden(const Need& use);
  void use_module(Need use);
  void use_field(Need use);
  void use_undefined(const Need& use);
  void follow_all(Need use, const Writers& writers);
  void find_rivals(uint32_t file);
  bool is_supplied_by_others(const Need& use) const;
  bool are_copies(uint32_t file, uint32_t other) const;
  bool is_fixed(uint32_t user, const Writers& writers) const;
  bool follows(uint32_t user, uint32_t provider) const;
  void add(const Need& need);
  const UsageSummary& summary_of(const Need& need) const;
  std::string spell(const Need& need) const;
  void warn(Code code, const Need& use, const std::string& problem, const char* help);
  void warn_undecidable(const Need& use, std::string message);

  const SortInput& input_;
  const std::vector<Standing>& standings_;
  Rehearsal rehearsal_;
  const Heap& heap_;
  std::vector<std::vector<Rehearsal::Visit>> visits_;  // by file
  std::vector<Writers> writers_;
  std::vector<Field> fields_;          // by slot
  std::vector<Table> tables_;          // by thing
  std::vector<uint32_t> loose_;        // by word: who writes it to a table that is not known
  std::vector<uint32_t> modules_;      // by word: the file with that id, plus 1
  std::vector<uint32_t> imported_by_;  // by file: the last file seen to import it
  std::vector<uint32_t> last_need_;    // by provider
  std::vector<Need> needs_;
  std::vector<OrderProblem> warnings_;
  size_t preferences_ = 0;          // how many needs follow_all() has added
  bool has_several_lines_ = false;  // in the project itself
};

}  // namespace wowlua::order
