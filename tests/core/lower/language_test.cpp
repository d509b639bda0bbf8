// Runs the examples in tests/language. Each starts with `=== title`, and has these parts:
//   --- module ID     ends the module above it, which gets that id; the last one is `main`
//   --- prints        in every build, or with `debug` or `release` after it in that one
//   --- reports       the codes and lines of the last module's diagnostics
// `LINE` stands for the number of its line, and `here(LINE)` prints a complaint if it runs on
// another.
#include "tests/core/lower/addon.h"
#include "tests/support/lua.h"
#include "tests/support/sections.h"
#include "tests/support/test.h"

namespace wowlua::test {
namespace {

std::string with_line_numbers(std::string_view text, std::string_view line_end) {
  std::string result;
  for (int number = 1; !text.empty(); ++number) {
    std::string line(take_line(text));
    for (size_t at = 0; (at = line.find("LINE")) != std::string::npos;) {
      line.replace(at, 4, std::to_string(number));
    }
    result.append(line).append(line_end);
  }
  return result;
}

void check_example(const std::string& example, std::string_view line_end) {
  std::vector<ModuleFile> files;
  size_t checks = 0;
  for (const auto& [title, text] : sections(example, "--- ")) {
    if (title.empty() || title.starts_with("module ")) {
      if (!title.empty()) files.back().id = title.substr(7);
      files.push_back({"main", with_line_numbers(text, line_end)});
      continue;
    }
    ++checks;
    CAPTURE(title, lower_all(files).back().text);
    if (title == "reports") {
      CHECK(codes_of(lower_all(files).back().diagnostics) == trim(text));
      continue;
    }
    if (title != "prints release") CHECK(run_modules(files) == text);
    if (title != "prints debug")
      CHECK(run_modules(files, {.debug = false, .optimize = true}) == text);
  }
  CHECK(checks > 0);
}

}  // namespace

TEST_CASE("each construct and diagnostic of the language", "[lower]") {
  size_t count = 0;
  for (const LuaFile& file : lua_files(SOURCE_DIR "/tests/language", ".txt")) {
    for (const auto& [title, example] : sections(file.text, "=== ")) {
      CAPTURE(file.path, title);
      check_example(example, "\n");
      check_example(example, "\r\n");
      ++count;
    }
  }
  CHECK(count >= 60);
}

TEST_CASE("a function with more imports than upvalues reads them from their module", "[lower]") {
  const std::string exporter = numbered("export local v# = #\n", 70);
  const std::string importer = "import " + numbered("v#, ", 69) + "v70 from \"./a\"\n" +
                               "local function sum() return 0" + numbered(" + v#", 70) +
                               " end print(sum())";
  CHECK(run_modules({{"a", exporter}, {"main", importer}}) == "2485\n");
}

TEST_CASE("imports of many modules take neither upvalues nor locals", "[lower]") {
  for (const size_t count : {size_t{70}, size_t{250}}) {
    std::vector<ModuleFile> files;
    for (size_t i = 1; i <= count; ++i)
      files.push_back({"m" + std::to_string(i), "export local v = 1"});
    files.push_back({"main", ""});
    const std::string named = numbered("import v as v# from \"./m#\"\n", count);
    const std::string sum = "0" + numbered(" + v#", count);
    for (const std::string& source :
         {named + "function sum() return " + sum + " end print(sum())",
          named + "class A static n: number = " + sum + " end print(A.n)",
          named + "class A " + numbered("f#: number = v# ", count) + "end local a = A() print(0" +
              numbered(" + a.f#", count) + ")",
          numbered("import * as M# from \"./m#\"\n", count) + "print((function() return 0" +
              numbered(" + M#.v", count) + " end)())"}) {
      files.back().source = source;
      CHECK(run_modules(files) == std::to_string(count) + "\n");
      CHECK(run_modules(files, {.debug = false, .optimize = true}) == std::to_string(count) + "\n");
    }
  }
}

TEST_CASE("an alias means its flavor where one build serves all", "[lower]") {
  CHECK(run_modules({{"main", R"(import flavor from "wowlua:meta"
local name = tostring("classic-era")
print(flavor == "classic-era", flavor == "retail", name == flavor))"}},
                    {.shared = true}) == "true\tfalse\ttrue\n");
  const auto help = [](const std::string& text) {
    return lower_one("import flavor from 'wowlua:meta' print(flavor == '" + text + "')",
                     {.shared = true})
        .diagnostics.at(0)
        .help;
  };
  CHECK(help("retial") == "did you mean `retail`?");
  CHECK(help("vanila") == "did you mean `vanilla`?");
  CHECK(contains(help("classic"), "`tbc`, `vanilla`"));
}

TEST_CASE("generated locals count toward Lua's limit, and are named", "[lower]") {
  const lower::Lowered lowered =
      lower_one("export local a = f()\n" + numbered("local v# = f()\n", 198));
  REQUIRE(codes_of(lowered.diagnostics) == "E5001 199");
  CHECK(contains(lowered.diagnostics[0].notes.at(0), "__wl_exports"));
  CHECK(run_modules({{"main", "local t = {}\n" + repeated("print(t?.a ?? 1)\n", 300)}}) ==
        repeated("1\n", 300));
  CHECK(run_modules({{"main", "local t = { a = 1 } print(#{" + repeated("t?.a, ", 400) + "})"}}) ==
        "400\n");
  CHECK(run_modules({{"main", "local x = tonumber(1) print(#`" + repeated("{x}-", 500) + "`)"}}) ==
        "1000\n");
}

TEST_CASE("`@if` cannot test the flavor where one build serves all", "[lower]") {
  const lower::Lowered lowered = lower_one(
      "import flavor from \"wowlua:meta\"\n@if(flavor == \"mists\") local a = 1", {.shared = true});
  CHECK(codes_of(lowered.diagnostics) == "E1039 2");
}

}  // namespace wowlua::test
