#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/settings.h"
#include "support/source_map.h"
#include "syntax/tree.h"

namespace wowlua::pipeline {

struct Compiled {
  std::string text;  // no BOM and no `#!` line
  FileMap map;
};

// Those of a file's `hoistable` names that the addon's `writes` (sorted, of all its files) rule
// out.
// Both cache-globals and inline need them.
std::vector<std::string> unsafe_globals(const std::vector<std::string>& hoistable,
                                        const std::vector<std::string>& writes);

// Optimizes, minifies and prints `source`, which has no syntax error. `tree` is its parse, which
// this uses up, or null to parse again.
Compiled compile(std::string_view source, syntax::Tree* tree, const CompileSettings& settings,
                 const std::vector<std::string>& unsafe);

}  // namespace wowlua::pipeline
