#pragma once

#include <string>

#include "support/source_map.h"
#include "syntax/token_writer.h"
#include "syntax/tree.h"

namespace wowlua::syntax {

// Prints a tree as Lua 5.1, with each comment that is not marked as removed. It adds the
// parentheses and semicolons that the tree's shape calls for, so a pass need not.
void print(const Tree& tree, const PrintOptions& options, std::string& text, FileMap& map);

}  // namespace wowlua::syntax
