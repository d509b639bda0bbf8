#pragma once

#include "support/settings.h"
#include "syntax/tree.h"

// The minification passes, in the order in which they run. strip-whitespace and compact change no
// tree, and are options of the printer.
namespace wowlua::minify {

using namespace syntax;

// Spares licence headers and comments that start with `--[[!`.
void strip_comments(Tree& tree);

// Drops idle parentheses and separators, merges `local` statements, and turns `not (a == b)` into
// `a ~= b`.
void simplify(Tree& tree, const CompileSettings& settings);

// Respells numbers and strings, and writes `t["key"]` as `t.key`.
void shorten_literals(Tree& tree, LineMode mode);

// Moves repeated strings into file-level locals, where that saves bytes.
void dedupe_strings(Tree& tree);

// Renames the fields of local tables that are only ever used as `t.field`.
void rename_private(Tree& tree);

void rename_locals(Tree& tree);

}  // namespace wowlua::minify
