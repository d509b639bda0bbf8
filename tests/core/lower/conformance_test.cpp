#include <algorithm>
#include <random>

#include "support/text.h"
#include "syntax/verify.h"
#include "tests/core/lower/addon.h"
#include "tests/support/lua.h"
#include "tests/support/test.h"

namespace wowlua::test {
namespace {

std::vector<LuaFile> programs(std::string_view extension) {
  return lua_files(SOURCE_DIR "/tests/conformance/language", extension);
}

std::string stem(const std::string& path) { return path.substr(0, path.rfind('.')); }

std::string with_crlf(std::string_view text) {
  std::string result = "\xEF\xBB\xBF";
  while (!text.empty()) result.append(take_line(text)).append("\r\n");
  return result;
}

}  // namespace

TEST_CASE("the language's conformance programs", "[lower]") {
  std::map<std::string, std::string> expected;
  for (const LuaFile& file : programs(".out")) expected[stem(file.path)] = file.text;
  for (const LuaFile& file : programs(".err")) expected[stem(file.path)] = trim(file.text);
  REQUIRE(expected.size() >= 30);
  for (const LuaFile& file : programs(".wowlua")) {
    CAPTURE(file.path, lower_one(file.text).text);
    const std::string& output = expected.at(stem(file.path));
    CHECK(run_modules({{"main", file.text}}) == output);
    CHECK(run_modules({{"main", with_crlf(file.text)}}) == output);
    CHECK(run_modules({{"main", file.text}}, {.debug = false, .optimize = true}) == output);
  }
}

TEST_CASE("Lua is `.wowlua` with the same meaning", "[lower]") {
  size_t checked = 0;
  for (const char* folder : {"/usr/share/lua/5.1/pl", "/usr/share/lua/5.1/ldoc",
                             "/usr/share/lua/5.1/luarocks", "/usr/lib/prosody"}) {
    for (const LuaFile& file : lua_files(folder)) {
      const std::optional<std::string> expected = bytecode(file.text, true);
      if (!expected) continue;
      CAPTURE(file.path);
      ++checked;
      CHECK(lower_one(file.text).text == file.text);
      // With one construct in it, it goes through the analysis and the emitter.
      CHECK(bytecode(lower_one("type T = nil " + file.text).text, false) ==
            bytecode(file.text, false));
    }
  }
  CHECK(checked >= 100);
}

TEST_CASE("a damaged program gives an error, or Lua with as many lines", "[lower][random]") {
  const std::vector<LuaFile> files = programs(".wowlua");
  const std::vector<std::string_view> pieces = split(
      "?. ?: ?? ?\?= += // ~ | << :: @ ` { } ( ) [ ] , ; . : = ... \n \r end class super self "
      "const "
      "export import enum continue break return static get function local constructor 1 nil "
      "@if(false) @global @debugOnly @deprecated @inline --[[ ]] -- ?.x ?.[1] ?.() `{x}` ::any",
      " ");
  std::mt19937 random(7);
  size_t accepted = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string source = files[random() % files.size()].text;
    for (size_t edits = 1 + random() % 3; edits > 0; --edits) {
      const size_t at =
          std::min(source.find_first_of(" \n(),", random() % source.size()), source.size());
      const std::string& other = files[random() % files.size()].text;
      switch (random() % 4) {
        case 0: source.erase(at, random() % 12); break;
        case 1: source.insert(at, other.substr(random() % other.size(), random() % 60)); break;
        case 2: source.insert(at, "\n"); break;
        default: source.insert(at, " " + std::string(pieces[random() % pieces.size()]));
      }
    }
    const lower::Lowered lowered = lower_one(source);
    if (has_errors(lowered.diagnostics)) continue;
    ++accepted;
    const std::optional<Diagnostic> fault = syntax::verify(lowered.text, false);
    if (!fault && count_line_breaks(lowered.text) == count_line_breaks(source)) continue;
    FAIL(source << "\nbecame\n" << lowered.text << "\n" << (fault ? fault->message : ""));
  }
  CHECK(accepted > 2000);
}

}  // namespace wowlua::test
