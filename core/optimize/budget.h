#pragma once

#include <cstdint>
#include <span>
#include <unordered_set>

#include "syntax/tree.h"

// Passes that add locals or upvalues stop well short of Lua's 200 and 60.
namespace wowlua::optimize {

using namespace syntax;

constexpr uint16_t kLocalBudget = 180;
constexpr uint16_t kUpvalueBudget = 50;

// A new mention of a local.
struct Capture {
  SymbolId symbol;
  FunctionId owner;
  FunctionId user;
};

// Keeps FunctionInfo::upvalues up to date as a pass adds mentions of locals. It does not know which
// upvalues the source had already, so it may count one twice, which errs on the safe side.
class UpvalueBudget {
 public:
  explicit UpvalueBudget(Tree& tree) : tree_(tree) {}

  // Counts the upvalues that `captures` may add. If a function would pass the budget, counts none
  // and returns false.
  bool spend(std::span<const Capture> captures);

 private:
  Tree& tree_;
  std::unordered_set<uint64_t> counted_;  // symbol and function
};

// Moves repeated values into one `local` statement at the top of the file.
class Hoister {
 public:
  explicit Hoister(Tree& tree) : tree_(tree), upvalues_(tree) {}

  // Replaces `uses`, which are equal Strings, Globals or Fields of a Global, with a local called
  // `name`, if the budgets allow it.
  bool hoist(std::string_view name, std::span<const NodeId> uses);
  void finish();

 private:
  NodeId copy_to_top(NodeId id);

  Tree& tree_;
  UpvalueBudget upvalues_;
  NodeList names_;
  NodeList values_;
};

}  // namespace wowlua::optimize
