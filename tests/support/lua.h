#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/settings.h"

// A stock Lua 5.1 as the judge of what the compiler does.
namespace wowlua::test {

// The compiled form of `source` without names, and without lines unless `with_lines`. Empty when
// Lua rejects the text.
std::optional<std::string> bytecode(std::string_view source, bool with_lines);

// Runs `prelude` and `source` in a new state. Returns what it printed, and then `error: ` with the
// message if it failed.
std::string run_lua(std::string_view source, std::string_view prelude = {});

struct LuaFile {
  std::string path;
  std::string text;
};

// The `.lua` files under `folder`, sorted by path.
std::vector<LuaFile> lua_files(const std::string& folder, std::string_view extension = ".lua");

// `level` is a preset's name.
CompileSettings settings_of(std::string_view level, LineMode mode, bool optimize = false);

// Scans and compiles `source` as the only file of an addon.
std::string compiled(std::string_view source, const CompileSettings& settings);

std::string repeated(std::string_view text, size_t count);
// `pattern` `count` times, with each `#` in it replaced by 1, 2, …
std::string numbered(std::string_view pattern, size_t count);

}  // namespace wowlua::test
