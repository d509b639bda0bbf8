#include "optimize/stable_globals.h"

#include <algorithm>
#include <array>

namespace wowlua::optimize {
namespace {

// `print`, `collectgarbage` and the game's API functions are missing because addons hook them. The
// fields of `bit` are missing because a Lua may lack that table, and a hoist must not raise.
// A `C_` namespace is missing because an addon that loads later may make it.
// clang-format off
constexpr auto kStable = std::to_array<std::string_view>({
    "abs", "assert", "bit", "ceil", "coroutine", "coroutine.create", "coroutine.resume",
    "coroutine.running", "coroutine.status", "coroutine.wrap", "coroutine.yield", "error",
    "floor", "format", "getmetatable", "gmatch", "gsub", "ipairs", "math", "math.abs",
    "math.acos", "math.asin", "math.atan", "math.atan2", "math.ceil", "math.cos", "math.deg",
    "math.exp", "math.floor", "math.fmod", "math.frexp", "math.huge", "math.ldexp", "math.log",
    "math.log10", "math.max", "math.min", "math.modf", "math.pi", "math.pow", "math.rad",
    "math.random", "math.sin", "math.sqrt", "math.tan", "max", "min", "mod", "next", "pairs",
    "pcall", "rawequal", "rawget", "rawset", "select", "setmetatable", "sort", "sqrt",
    "strbyte", "strchar", "strconcat", "strfind", "string", "string.byte", "string.char",
    "string.find", "string.format", "string.gmatch", "string.gsub", "string.len",
    "string.lower", "string.match", "string.rep", "string.reverse", "string.sub",
    "string.upper", "strjoin", "strlen", "strlenutf8", "strlower", "strmatch", "strrep",
    "strrev", "strsplit", "strsub", "strtrim", "strupper", "table", "table.concat",
    "table.insert", "table.maxn", "table.remove", "table.sort", "table.wipe", "tinsert",
    "tonumber", "tostring", "tremove", "type", "unpack", "wipe", "xpcall",
});
// clang-format on
static_assert(std::ranges::is_sorted(kStable));

}  // namespace

std::span<const std::string_view> stable_globals() { return kStable; }

bool is_stable_global(std::string_view name) { return std::ranges::binary_search(kStable, name); }

}  // namespace wowlua::optimize
