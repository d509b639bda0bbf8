#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lower/prologue.h"
#include "support/diagnostic.h"
#include "support/source_map.h"
#include "syntax/tree.h"

namespace wowlua::pipeline {

using namespace lower;

// All that the rest of a build needs to know of one Lua text. Lists of names are sorted.
struct Scan {
  std::optional<Diagnostic> syntax_error;  // then the rest is empty, but for `writes`
  bool shebang = false;                    // starts with a `#!` line, which must not ship
  // Where `debugstack` or `debuglocals` is first used: such a file must keep its own name.
  std::optional<Place> stack_use;
  // Names a global `arg`, which a bundle's wrapper would hide on a stock Lua 5.1.
  bool uses_global_arg = false;
  std::vector<std::string> generated_names;  // globals that start with `__wl`
  std::vector<std::string> hoistable;        // what cache-globals could hoist here
  std::vector<std::string> writes;           // what this text makes unsafe to hoist anywhere
  std::string license_header;
  std::vector<FunctionSpan> functions;
  Prologue prologue;  // of a text that was lowered
};

struct Scanned {
  Scan scan;
  std::shared_ptr<syntax::Tree> tree;  // views the source; null after a syntax error
  size_t tree_bytes = 0;
};

Scanned scan(std::string_view source);

}  // namespace wowlua::pipeline
