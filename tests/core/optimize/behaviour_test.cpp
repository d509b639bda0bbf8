// What must hold for any input: the same bytecode, or at least the same output.
#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "pipeline/scan.h"
#include "syntax/verify.h"
#include "tests/support/lua.h"
#include "tests/support/random_program.h"
#include "tests/support/test.h"

namespace wowlua::test {
namespace {

constexpr std::array<const char*, 5> kLevels = {"none", "strip", "compact", "rename", "max"};
constexpr std::array<LineMode, 3> kModes = {LineMode::Preserve, LineMode::Statement,
                                            LineMode::Pretty};
constexpr std::array kExactPasses = {
    &MinifyPasses::strip_comments, &MinifyPasses::strip_whitespace, &MinifyPasses::simplify,
    &MinifyPasses::compact,        &MinifyPasses::shorten_literals, &MinifyPasses::rename_locals};

// Every pass that promises the same bytecode.
CompileSettings exact_passes(LineMode mode) {
  CompileSettings settings{.line_mode = mode};
  for (const auto pass : kExactPasses) settings.minify.*pass = true;
  return settings;
}

bool keeps_bytecode(const std::string& source, const CompileSettings& settings) {
  const bool lines = settings.line_mode == LineMode::Preserve;
  return bytecode(compiled(source, settings), lines) == bytecode(source, lines);
}

uint32_t number_from_environment(const char* name, uint32_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? static_cast<uint32_t>(std::stoul(text)) : otherwise;
}

}  // namespace

TEST_CASE("the conformance programs print the same at every level", "[optimize]") {
  const std::vector<LuaFile> files = lua_files(SOURCE_DIR "/tests/conformance/optimizer");
  REQUIRE(files.size() >= 14);
  for (const LuaFile& file : files) {
    std::stringstream expected;
    expected << std::ifstream(file.path.substr(0, file.path.size() - 3) + "out").rdbuf();
    for (const char* level : kLevels) {
      for (const LineMode mode : kModes) {
        for (const bool optimize : {false, true}) {
          CAPTURE(file.path, level, mode, optimize);
          CHECK(run_lua(compiled(file.text, settings_of(level, mode, optimize))) == expected.str());
        }
      }
    }
  }
}

TEST_CASE("Debian's Lua packages keep their bytecode and lines", "[optimize][syntax]") {
  for (const char* folder : {"/usr/share/lua/5.1/pl", "/usr/share/lua/5.1/ldoc",
                             "/usr/share/lua/5.1/luarocks", "/usr/lib/prosody"}) {
    size_t checked = 0;
    for (LuaFile& file : lua_files(folder)) {
      CAPTURE(file.path);
      if (file.text.starts_with("#!")) file.text.insert(0, "--");
      const bool valid = bytecode(file.text, false).has_value();
      CHECK(pipeline::scan(file.text).scan.syntax_error.has_value() != valid);
      if (!valid) continue;
      ++checked;
      for (const LineMode mode : kModes) {
        CAPTURE(mode);
        CHECK(keeps_bytecode(file.text, {.line_mode = mode}));
        CHECK(keeps_bytecode(file.text, exact_passes(mode)));
        CHECK_FALSE(syntax::verify(compiled(file.text, settings_of("max", mode, true)), true));
      }
      for (const auto pass : kExactPasses) {
        CompileSettings settings;
        settings.minify.*pass = true;
        CHECK(keeps_bytecode(file.text, settings));
      }
    }
    CHECK(checked >= 20);
  }
}

TEST_CASE("random programs print the same at every level", "[optimize][random]") {
  const uint32_t first = number_from_environment("WOWLUA_RANDOM_SEED", 1);
  const uint32_t count = number_from_environment("WOWLUA_RANDOM_PROGRAMS", 400);
  const std::array<CompileSettings, 5> alone = {{{.optimize = {.inline_calls = true}},
                                                 {.optimize = {.cache_globals = true}},
                                                 {.optimize = {.dead_code = true}},
                                                 {.minify = {.dedupe_strings = true}},
                                                 {.minify = {.rename_private = true}}}};
  std::array<uint32_t, alone.size()> changed{};
  uint32_t finished = 0;
  for (uint32_t seed = first; seed < first + count; ++seed) {
    const std::string program = random_program(seed);
    CAPTURE(seed, program);
    const std::string expected = run_random_program(program);
    if (!expected.ends_with("error")) ++finished;
    const auto check = [&](const std::string& text) {
      CAPTURE(text);
      REQUIRE(run_random_program(text) == expected);
    };
    for (size_t i = 0; i < kLevels.size(); ++i) {
      check(compiled(program, settings_of(kLevels[i], kModes[(seed + i) % kModes.size()], true)));
    }
    const size_t pass = seed % alone.size();
    const std::string text = compiled(program, alone[pass]);
    if (text != compiled(program, {})) ++changed[pass];
    check(text);
    REQUIRE(keeps_bytecode(program, exact_passes(LineMode::Preserve)));
    REQUIRE(keeps_bytecode(program, exact_passes(LineMode::Statement)));
  }
  // The programs are worth running only if most get to their end, and each pass changes many.
  CAPTURE(finished, changed[0], changed[1], changed[2], changed[3], changed[4]);
  CHECK(finished >= count * 3 / 4);
  for (const uint32_t programs : changed) CHECK(programs >= count / alone.size() / 2);
}

TEST_CASE("chains of any length pass through every pass", "[optimize][syntax]") {
  constexpr size_t kLength = 100'000;
  for (const std::string& source : {
           "local unused = 1" + repeated("+1", kLength),
           "local function f(a) return a" + repeated("+a", kLength) + " end return f(1), f(2)",
           "local function f(a) return a end return f(x)" + repeated("+f(1)", kLength),
           "local t = {} t" + repeated(".a", kLength) + " = function() end",
           "function t" + repeated(".a", kLength) + "() end",
           "f" + repeated("('long enough'):m{}[1]", kLength) + "()",
           "return _G" + repeated("._G", kLength),
           "local s = string" + repeated(" or string or math", kLength),
           "local a = string" + repeated(", string", kLength),
           "if a then" + repeated(" elseif (type(a)) then", kLength) + " end",
           repeated("do local a, b = 1 end ", kLength),
       }) {
    CAPTURE(source.substr(0, 60));
    for (const LineMode mode : {LineMode::Preserve, LineMode::Statement}) {
      CHECK_FALSE(
          pipeline::scan(compiled(source, settings_of("max", mode, true))).scan.syntax_error);
    }
  }
}

}  // namespace wowlua::test
