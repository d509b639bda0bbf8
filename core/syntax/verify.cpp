#include "syntax/verify.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <format>
#include <lua.hpp>
#include <new>
#include <string>

#include "support/text.h"
#include "syntax/lua_heap.h"
#include "syntax/parse.h"

namespace wowlua::syntax {
namespace {

// A text in pieces, so that wrapping it copies nothing.
struct ChunkReader {
  std::array<std::string_view, 3> pieces;
  size_t next = 0;

  static const char* read(lua_State* /*state*/, void* reader, size_t* size) {
    ChunkReader& self = *static_cast<ChunkReader*>(reader);
    while (self.next < self.pieces.size() && self.pieces[self.next].empty()) ++self.next;
    if (self.next == self.pieces.size()) return nullptr;
    *size = self.pieces[self.next].size();
    return self.pieces[self.next++].data();
  }
};

// Lua's message, or nothing when it accepts the text.
std::optional<std::string> load(ChunkReader reader) {
  thread_local LuaHeap heap;
  std::optional<std::string> message;
  int status = LUA_ERRMEM;
  if (lua_State* state = lua_newstate(LuaHeap::reallocate, &heap)) {
    lua_gc(state, LUA_GCSTOP, 0);
    status = lua_load(state, ChunkReader::read, &reader, "=");
    if (status != 0) message = lua_tostring(state, -1);
  }
  heap.reset();
  if (status == LUA_ERRMEM) throw std::bad_alloc();
  return message;
}

struct Limit {
  std::string_view message;  // Lua's
  std::string_view meaning;
};

constexpr std::array<Limit, 10> kLimits = {{
    {"more than 200 local variables", "has more than 200 local variables"},
    {"more than 60 upvalues", "has more than 60 upvalues"},
    {"variables in assignment", "assigns too many variables at once"},
    {"items in a constructor", "has too many items in a table constructor"},
    {"too many syntax levels", "has more than 200 levels of nesting"},
    {"too many local variables", "declares more than 32,767 local variables in all"},
    {"function or expression too complex", "needs more than 250 registers"},
    {"control structure too long", "has a jump over more than 131,071 instructions"},
    {"constant table overflow", "has more than 262,143 constants or inner functions"},
    {"code size overflow", "has too many instructions"},
}};

// Takes a leading number off `text`.
uint32_t take_number(std::string_view& text) {
  uint32_t number = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  text.remove_prefix(static_cast<size_t>(end - text.data()));
  return number;
}

Diagnostic limit_error(std::string_view text, uint32_t line, const Limit& limit) {
  std::string function = "a function";
  try {
    const Tree tree = parse(text);
    if (line > 0) {
      const size_t index = std::min<size_t>(line, tree.line_starts.size()) - 1;
      function = tree.describe(tree.function_at(tree.line_starts[index]));
    }
  } catch (const Failure& failure) {
    if (failure.diagnostic.code == E5001) return failure.diagnostic;
  }
  return diagnose(E5001, std::format("{} {}, the limit of Lua 5.1", function, limit.meaning),
                  {.line = line});
}

}  // namespace

std::optional<Diagnostic> verify(std::string_view text, bool wrapped) {
  text = without_bom(text);
  // Lua would take this for bytecode.
  if (text.starts_with(LUA_SIGNATURE[0])) {
    return diagnose(E0101, "the game does not load precompiled Lua", {.line = 1});
  }
  const std::optional<std::string> result = load(
      wrapped ? ChunkReader{{"load(\"id\", function(...) ", text, "\nend)"}} : ChunkReader{{text}});
  if (!result) return std::nullopt;

  // ":12: message near 'token'"; an overflow has no line.
  std::string_view message = *result;
  uint32_t line = 0;
  if (message.starts_with(':')) {
    message.remove_prefix(1);
    line = std::min(take_number(message), count_line_breaks(text) + 1);
    message = trim(message.substr(1));
  }
  const std::string_view reason = message.substr(0, message.find(" near "));
  for (const Limit& limit : kLimits) {
    if (reason.contains(limit.message)) return limit_error(text, line, limit);
  }
  return diagnose(E0101, std::string(message.substr(0, 200)), {.line = line});
}

}  // namespace wowlua::syntax
