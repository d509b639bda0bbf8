#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/tree.h"

// What one file does with the globals that cache-globals cares for.
namespace wowlua::optimize {

using namespace syntax;

// A name among `writes` when a text may give another file's function its own globals, and among
// `hoistable` when a text has a function that inline could move into such a one.
constexpr std::string_view kEnvironment = "(environment)";

// Lists are sorted. A name is a global (`pairs`, `string`) or a library's field (`string.format`).
// Among writes there are also `string.*` (any field) and `*` (anything).
struct GlobalUse {
  std::vector<std::string> hoistable;
  std::vector<std::string> writes;
  std::vector<std::string> generated_names;
  std::optional<Place> stack_use;
  bool uses_global_arg = false;
};

// `tree` is fresh from the parser, and `parents` is tree.parents().
GlobalUse analyze_globals(const Tree& tree, const std::vector<NodeId>& parents);

// Whether any of the sorted `writes` may change what `name` reads.
bool is_written(std::string_view name, const std::vector<std::string>& writes);

}  // namespace wowlua::optimize
