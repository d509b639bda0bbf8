#pragma once

#include <span>
#include <string>
#include <vector>

#include "lower/analysis.h"

// The steps of lowering, each in a file of its own: analyze(), the passes over what it found, and
// emit().
namespace wowlua::lower {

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

// These passes know nothing of scopes, and read nothing that another of them writes.

// Adds to Lowered::claims what the calls register with the standard library, and reports the
// mistakes in its use that one file's text shows. It reads settings, so a scan runs it too.
void find_claims(Analysis& analysis, std::span<const CallSite> calls);

// Decides which functions are timed, traced or have their arguments checked, and which casts are
// checked. Fills in Analysis::routines and Analysis::casts.
void plan_instruments(Analysis& analysis, const Instruments& wanted,
                      std::span<const FunctionSite> functions);

// Writes the metadata that `wowlua:reflect` serves, into Analysis::function_metadata and
// Treatment::metadata.
void write_reflection(Analysis& analysis, Coverage wanted, std::span<const FunctionSite> functions);

// One file's share in deciding which methods `rename-private` may rename.
MethodUse find_method_use(const Analysis& analysis);

// The Lua for an analysis that found no error. Adds to `analysis.lowered` the prologue, and the
// slices of the runtime that the text needs.
std::string emit(Analysis& analysis);

}  // namespace wowlua::lower
