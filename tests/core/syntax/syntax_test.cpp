#include <array>
#include <random>

#include "pipeline/compile.h"
#include "pipeline/scan.h"
#include "syntax/verify.h"
#include "tests/support/lua.h"
#include "tests/support/random_program.h"
#include "tests/support/test.h"

namespace wowlua::test {
namespace {

// "E0101 3:7", or "ok".
std::string verdict(const std::optional<Diagnostic>& error) {
  if (!error) return "ok";
  return std::string(code_name(error->code)) + ' ' + std::to_string(error->place.line) + ':' +
         std::to_string(error->place.column);
}

bool agrees_with_lua(const std::string& source) {
  return pipeline::scan(source).scan.syntax_error.has_value() ==
         syntax::verify(source, false).has_value();
}

// "line:column>line:column name" for each mapping.
std::string mappings_of(std::string_view source, const CompileSettings& settings) {
  const pipeline::Compiled result = pipeline::compile(source, nullptr, settings, {});
  MappingReader reader(result.map.mappings.text);
  std::string text;
  for (Mapping at; reader.next(at);) {
    text += std::to_string(at.line) + ':' + std::to_string(at.column) + '>' +
            std::to_string(at.source_line) + ':' + std::to_string(at.source_column);
    if (at.name >= 0) {
      const Rename& rename = result.map.names.at(static_cast<size_t>(at.name));
      text += '(' + rename.generated + '=' + rename.original + ')';
    }
    text += ' ';
  }
  return text;
}

using Cases = std::vector<std::pair<std::string, std::string>>;

}  // namespace

TEST_CASE("the parser accepts what Lua does, and places each error", "[syntax]") {
  for (const auto& [source, expected] : Cases{
           {"", "ok"},
           {"\xEF\xBB\xBFx = 1", "ok"},
           {"goto = 1 continue = 2", "ok"},
           {"x = '\\x41\\z\\255\\\r\n'", "ok"},
           {"x = [=[ [[ ]] ]=] --[= x", "ok"},
           {"x = 0xA + 1. + .5e-3 + 0x1p4", "ok"},
           {"while x do break; end return;", "ok"},
           {"x = { f\n(1) }", "ok"},
           {"f [[\n]] (1)", "ok"},
           {"\xEF\xBB\xBFx = = 1", "E0101 1:5"},
           {"x = 1;;", "E0101 1:7"},
           {";", "E0101 1:1"},
           {"x", "E0101 1:2"},
           {"f() = 1", "E0101 1:5"},
           {"(a) = 1", "E0101 1:5"},
           {"a, f() = 1", "E0101 1:8"},
           {"x = a != b", "E0101 1:7"},
           {"x = \xC3\xA9", "E0101 1:5"},
           {"return 1 x = 2", "E0101 1:10"},
           {"break", "E0101 1:1"},
           {"while x do f(function() break end) end", "E0101 1:25"},
           {"function f() return ... end", "E0101 1:21"},
           {"function f(..., a) end", "E0101 1:15"},
           {"x = [[ a\r\n [[ b ]]", "E0101 2:2"},
           {"--[[ [[ ]]", "E0101 1:6"},
           {"x = a[=1]", "E0101 1:7"},
           {"if x then\n\rf()\r\n\n", "E0101 2:4"},
           {"x = 'a\nb'", "E0102 1:5"},
           {"x = 'a\\", "E0102 1:5"},
           {"x = [==[ a\n]=]", "E0102 1:5"},
           {"\n--[[ a", "E0102 2:1"},
           {"x = 1..2", "E0103 1:5"},
           {"x = 0x", "E0103 1:5"},
           {"x = 1e+", "E0103 1:5"},
           {"x = 3then", "E0103 1:5"},
           {"a = b\n(f)()", "E0104 2:1"},
           {"x = { a.b\n(1) }", "E0104 2:1"},
           {"x = 'a\\256'", "E0105 1:7"},
       }) {
    CAPTURE(source);
    CHECK(verdict(pipeline::scan(source).scan.syntax_error) == expected);
    CHECK(agrees_with_lua(source));
  }
}

TEST_CASE("files as people save them", "[syntax]") {
  for (const std::string& source : {std::string("\xFF\xFEx\0", 4), std::string("-\0-\0", 4)}) {
    CHECK(contains(pipeline::scan(source).scan.syntax_error.value_or(Diagnostic{}).message,
                   "UTF-16"));
  }
  CHECK(pipeline::scan("#!/usr/bin/lua\nx = 1").scan.shebang);
  CHECK(compiled("\xEF\xBB\xBF#!lua\r\nx = [[a\r\nb]] --[[c\rd]]", {}) ==
        "\nx = [[a\nb]] --[[c\nd]]\n");
}

TEST_CASE("the parser has Lua's limits", "[syntax]") {
  for (size_t n = 195; n <= 202; ++n) {
    for (const std::string& source : {
             "x = " + repeated("(", n) + "1" + repeated(")", n),
             repeated("do ", n) + "x = {a}" + repeated(" end", n),
             "x = " + repeated("not ", n) + "1",
             "x = 1" + repeated("^x", n),
             repeated("do ", n) + repeated("end ", n),
             "a" + repeated(",a", n) + " = 1",
             numbered("local v# ", n),
             numbered("local v# ", n) + "for i = 1, 2 do end",
             numbered("local v# ", 70) + "function f() f(function() " +
                 numbered("v# = v1 ", n - 138) + "end, v1) end",
         }) {
      CAPTURE(n, source.substr(0, 40));
      CHECK(agrees_with_lua(source));
      CHECK(verdict(pipeline::scan(source).scan.syntax_error).substr(0, 5) ==
            verdict(syntax::verify(source, false)).substr(0, 5));
    }
  }
  CHECK(verdict(pipeline::scan(repeated("(", 100'000)).scan.syntax_error) == "E5001 1:201");
}

TEST_CASE("the parser agrees with Lua on damaged programs", "[syntax]") {
  constexpr std::array<std::string_view, 24> kPieces = {
      "",  "\n", "(",  ")", "[[", "]]",  "[=",  "--",      "'",        "\\", "\\3", ".",
      "e", "0x", "..", ";", ",",  "...", "end", " break ", " return ", "=",  ":",   "\r"};
  std::mt19937 random(1);
  int accepted = 0;
  for (uint32_t seed = 0; seed < 100; ++seed) {
    const std::string program = random_program(seed);
    for (int i = 0; i < 60; ++i) {
      std::string source = program;
      const size_t at = random() % source.size();
      const size_t length = random() % 3;
      source.replace(at, length, kPieces[random() % kPieces.size()]);
      CAPTURE(source);
      REQUIRE(agrees_with_lua(source));
      const std::optional<std::string> code = bytecode(source, true);
      if (!code) continue;
      ++accepted;
      REQUIRE(
          (bytecode(compiled(source, settings_of("compact", LineMode::Preserve)), true) == code));
    }
  }
  CHECK(accepted > 600);
  CHECK(accepted < 5400);
}

TEST_CASE("verify names the limit and the function", "[syntax]") {
  const auto message = [](const std::string& source, bool wrapped) {
    const Diagnostic error = syntax::verify(source, wrapped).value_or(Diagnostic{});
    return std::string(code_name(error.code)) + ' ' + std::to_string(error.place.line) + ' ' +
           error.message;
  };
  CHECK_FALSE(syntax::verify("\xEF\xBB\xBFreturn ... -- note", true));
  CHECK_FALSE(
      syntax::verify("error('never run') return {" + numbered("'s#',", 50'000) + "}", false));
  CHECK(message("\nfunction A:b()\nf(" + repeated("1,", 250) + "1)\nend", true) ==
        "E5001 3 function `A:b` (line 2) needs more than 250 registers, the limit of Lua 5.1");
  CHECK(message("local function f()\n" + numbered("local v#\n", 201) + "end", false) ==
        "E5001 203 function `f` (line 1) has more than 200 local variables, the limit of Lua 5.1");
  const std::string deep = repeated("do ", 199) + repeated("end ", 199);
  CHECK_FALSE(syntax::verify(deep, false));
  CHECK(contains(message(deep, true), "E5001 1 the main chunk has more than 200 levels"));
  CHECK(contains(message("\nx = = 1", false), "E0101 2 unexpected symbol"));
  CHECK(contains(message("\x1BLua", false), "E0101 1 "));
}

TEST_CASE("line modes", "[syntax]") {
  const std::string source =
      "-- head\n\nlocal t  = {\n    1, -- one\n\n    2,\n}\nif t then\n    a=1; b = 2\n"
      "    if b then return end\nend\n";
  CHECK(compiled(source, {}) == source);
  CHECK(compiled(source, {.minify = {.strip_comments = true, .strip_whitespace = true}}) ==
        "\n\nlocal t = {\n1,\n\n2,\n}\nif t then\na=1; b = 2\nif b then return end\nend\n");
  CHECK(compiled(source, {.line_mode = LineMode::Statement}) ==
        "-- head\nlocal t  = {\n    1, -- one\n    2,\n}\nif t then\n    a=1;\n    b = 2\n"
        "    if b then\n        return\n    end\nend\n");
  CHECK(compiled(source, settings_of("strip", LineMode::Statement)) ==
        "local t = { 1, 2 }\nif t then\na=1\nb = 2\nif b then\nreturn\nend\nend\n");
  CHECK(compiled(source, {.line_mode = LineMode::Pretty}) ==
        "-- head\n\nlocal t = {\n  1, -- one\n\n  2,\n}\nif t then\n  a = 1;\n  b = 2\n"
        "  if b then\n    return\n  end\nend\n");
}

TEST_CASE("each line of code is mapped, and each new name once a line", "[syntax]") {
  CHECK(mappings_of("-- c\n  a() b(\n[[\n]])", {.line_mode = LineMode::Statement}) ==
        "1:0>1:2 2:0>1:6 3:0>2:0 4:0>3:0 ");
  CHECK(mappings_of("local x = f()\n\nlocal y = g()", settings_of("strip", LineMode::Statement)) ==
        "0:0>0:0 1:0>2:10 ");
  CHECK(mappings_of("local count\n  count = count + 1", settings_of("max", LineMode::Statement)) ==
        "0:0>0:0 0:6>0:6(a=count) 1:0>1:2(a=count) ");
}

TEST_CASE("scan reports what the rest of a build needs", "[syntax]") {
  const pipeline::Scan result =
      pipeline::scan(
          "-- Copyright A\r\n-- MIT\r\nfunction A.b:c()\nlocal f = function()\nend\n"
          "end x, t.y = arg, function() end __wl_b = {k = function() end, __wl_a}")
          .scan;
  CHECK(result.license_header == "-- Copyright A\n-- MIT");
  CHECK(result.uses_global_arg);
  CHECK(result.generated_names == std::vector<std::string>{"__wl_a", "__wl_b"});
  std::string spans;
  for (const FunctionSpan& span : result.functions) {
    spans +=
        span.name + ' ' + std::to_string(span.first_line) + std::to_string(span.last_line) + ' ';
  }
  CHECK(spans == "A.b:c 36 f 45 t.y 66 k 66 ");

  for (const auto& [source, line] : std::vector<std::pair<std::string, uint32_t>>{
           {"\nx = debugstack(1)", 2},
           {"pcall(debuglocals)", 1},
           {"local debugstack = debugstack\ndebugstack()", 2},
           {"local G = _G\nlocal s = G.debugstack\nreturn s", 3},
           {"_G['debugstack']()", 1},
           {"debugstack = f", 0},
           {"local function debugstack() end debugstack() t.debugstack()", 0},
       }) {
    CAPTURE(source);
    CHECK(pipeline::scan(source).scan.stack_use.value_or(Place{}).line == line);
  }
}

}  // namespace wowlua::test
