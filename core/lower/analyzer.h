#pragma once

#include <vector>

#include "lower/analysis.h"

namespace wowlua::lowering {

// A call of something that the file imports.
struct CallSite {
  NodeId call = 0;
  bool outermost = false;  // it stands in no block or function, so it runs once, as the file loads
};

// A function whose body this build has.
struct FunctionSite {
  NodeId function = 0;
  NodeId name = 0;                        // what it is assigned to; 0 for a member, or for none
  NodeId statement = 0;                   // its `function` or `local function` statement, if any
  const Declaration* declared = nullptr;  // if it is a member, is exported or has decorators
  const Declaration* owner = nullptr;     // the class of a member
};

// The places that the later passes look at, in the order in which the walk met them. Code that an
// `@if` or a constant condition drops has none, so no pass has to ask what is dead.
struct Sites {
  std::vector<CallSite> calls;
  std::vector<FunctionSite> functions;
};

// Resolves names, folds constants and checks declarations: all that needs to know what is in scope.
Sites analyze(Analysis& analysis);

}  // namespace wowlua::lowering
