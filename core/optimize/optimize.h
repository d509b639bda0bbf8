#pragma once

#include <string>
#include <vector>

#include "syntax/tree.h"

// The optimizations, in the order in which they run.
namespace wowlua::optimize {

using namespace syntax;

// Replaces calls of local functions whose body is one `return <expression>`. Without
// `move_globals`, only of those that read no global.
void inline_calls(Tree& tree, bool move_globals);

// The expression of a Function that only returns one, else 0.
NodeId sole_result(const Tree& tree, NodeId function);

// The statements that declare a function which inline_calls() could replace, given plain arguments.
std::vector<NodeId> inlinable_functions(Tree& tree);

// Removes locals that nothing mentions and whose values do nothing.
void remove_dead_code(Tree& tree);

// Reads each of the sorted `names` (`pairs`, `string.format`) once, into a file-level local.
void cache_globals(Tree& tree, const std::vector<std::string>& names);

}  // namespace wowlua::optimize
