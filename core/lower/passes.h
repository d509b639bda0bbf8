#pragma once

#include <span>

#include "lower/analysis.h"
#include "lower/analyzer.h"

// The passes that follow analyze(). Each has a file of its name, knows nothing of scopes, and reads
// nothing that another of them writes.
namespace wowlua::lowering {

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

}  // namespace wowlua::lowering
