#include "tests/support/lua.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <lua.hpp>
#include <memory>
#include <stdexcept>

#include "pipeline/compile.h"
#include "pipeline/scan.h"

namespace wowlua::test {
namespace {

using State = std::unique_ptr<lua_State, decltype(&lua_close)>;

// Copies a dump but for its debug information.
class Stripper {
 public:
  Stripper(std::string_view dump, bool with_lines) : rest_(dump), with_lines_(with_lines) {}

  std::string strip() {
    take(12, false);  // the header
    function();
    return std::move(result_);
  }

 private:
  void take(size_t size, bool keep) {
    if (keep) result_ += rest_.substr(0, size);
    rest_.remove_prefix(size);
  }

  template <class Number>
  size_t number(bool keep) {
    Number value = 0;
    std::memcpy(&value, rest_.data(), sizeof value);
    take(sizeof value, keep);
    return static_cast<size_t>(value);
  }

  void string(bool keep) { take(number<size_t>(keep), keep); }

  void function() {
    string(false);
    take(2 * sizeof(int), with_lines_);
    take(4, true);
    take(number<int>(true) * 4, true);
    for (size_t count = number<int>(true); count > 0; --count) {
      const size_t type = number<uint8_t>(true);
      if (type == LUA_TSTRING) string(true);
      take(type == LUA_TBOOLEAN ? 1 : type == LUA_TNUMBER ? sizeof(lua_Number) : 0, true);
    }
    for (size_t count = number<int>(true); count > 0; --count) function();
    take(number<int>(false) * sizeof(int), with_lines_);
    for (size_t count = number<int>(false); count > 0; --count) {
      string(false);
      take(2 * sizeof(int), false);
    }
    for (size_t count = number<int>(false); count > 0; --count) string(false);
  }

  std::string_view rest_;
  bool with_lines_;
  std::string result_;
};

int append_dump(lua_State* /*state*/, const void* data, size_t size, void* dump) {
  static_cast<std::string*>(dump)->append(static_cast<const char*>(data), size);
  return 0;
}

int print(lua_State* state) {
  auto& output = *static_cast<std::string*>(lua_touserdata(state, lua_upvalueindex(1)));
  for (int i = 1, count = lua_gettop(state); i <= count; ++i) {
    if (i > 1) output += '\t';
    size_t size = 0;
    if (const char* text = lua_tolstring(state, i, &size)) {
      output.append(text, size);
    } else if (lua_isboolean(state, i)) {
      output += lua_toboolean(state, i) != 0 ? "true" : "false";
    } else {
      output += luaL_typename(state, i);  // an address would differ between runs
    }
  }
  output += '\n';
  return 0;
}

}  // namespace

std::optional<std::string> bytecode(std::string_view source, bool with_lines) {
  const State state(luaL_newstate(), lua_close);
  if (luaL_loadbuffer(state.get(), source.data(), source.size(), "=") != 0) return std::nullopt;
  std::string dump;
  lua_dump(state.get(), append_dump, &dump);
  return Stripper(dump, with_lines).strip();
}

std::string run_lua(std::string_view source, std::string_view prelude) {
  std::string output;
  const State state(luaL_newstate(), lua_close);
  luaL_openlibs(state.get());
  lua_pushlightuserdata(state.get(), &output);
  lua_pushcclosure(state.get(), print, 1);
  lua_setglobal(state.get(), "print");
  for (const std::string_view chunk : {prelude, source}) {
    if (luaL_loadbuffer(state.get(), chunk.data(), chunk.size(), "=lua") != 0 ||
        lua_pcall(state.get(), 0, 0, 0) != 0) {
      const char* message = lua_tostring(state.get(), -1);
      output.append("error: ").append(message != nullptr ? message : "");
    }
  }
  return output;
}

std::vector<LuaFile> lua_files(const std::string& folder, std::string_view extension) {
  std::vector<LuaFile> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != extension || !entry.is_regular_file()) continue;
    std::string text(entry.file_size(), '\0');
    std::ifstream(entry.path(), std::ios::binary)
        .read(text.data(), static_cast<std::streamsize>(text.size()));
    files.push_back({entry.path().string(), std::move(text)});
  }
  std::ranges::sort(files, {}, &LuaFile::path);
  return files;
}

CompileSettings settings_of(std::string_view level, LineMode mode, bool optimize) {
  constexpr std::array<std::string_view, 5> kLevels = {"none", "strip", "compact", "rename", "max"};
  const auto rank = std::ranges::find(kLevels, level) - kLevels.begin();
  return {.optimize = {optimize, optimize, optimize},
          .minify = {.strip_comments = rank >= 1,
                     .strip_whitespace = rank >= 1,
                     .simplify = rank >= 1,
                     .compact = rank >= 2,
                     .shorten_literals = rank >= 2,
                     .rename_locals = rank >= 3,
                     .dedupe_strings = rank >= 3,
                     .rename_private = rank >= 4},
          .line_mode = mode};
}

std::string compiled(std::string_view source, const CompileSettings& settings) {
  const pipeline::Scanned scanned = pipeline::scan(source);
  if (scanned.scan.syntax_error) throw std::runtime_error(scanned.scan.syntax_error->message);
  return pipeline::compile(source, scanned.tree.get(), settings, {}).text;
}

std::string repeated(std::string_view text, size_t count) {
  std::string result;
  for (; count > 0; --count) result += text;
  return result;
}

std::string numbered(std::string_view pattern, size_t count) {
  std::string result;
  for (size_t number = 1; number <= count; ++number) {
    for (const char c : pattern) result += c == '#' ? std::to_string(number) : std::string(1, c);
  }
  return result;
}

}  // namespace wowlua::test
