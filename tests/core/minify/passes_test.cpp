// What each pass makes of small inputs.
#include "pipeline/compile.h"
#include "pipeline/scan.h"
#include "support/text.h"
#include "syntax/verify.h"
#include "tests/support/lua.h"
#include "tests/support/test.h"

namespace wowlua::test {
namespace {

struct Case {
  std::string source;
  std::string expected;  // empty: as the source
};

void check_cases(const CompileSettings& settings, const std::vector<Case>& cases) {
  for (const Case& item : cases) {
    CAPTURE(item.source);
    CHECK(trim(compiled(item.source, settings)) ==
          trim(item.expected.empty() ? item.source : item.expected));
  }
}

}  // namespace

TEST_CASE("strip-comments keeps licences", "[minify]") {
  check_cases({.minify = {.strip_comments = true}},
              {{"-- About\nx = 1 --[[ a ]] + 2 -- b", "x = 1 + 2"},
               {"-- Foo\n-- SPDX-License-Identifier: MIT\nx = 1"},
               {"x = 1 -- copyright\ny = 2 --[[! keep ]]", "x = 1\ny = 2 --[[! keep ]]"}});
}

TEST_CASE("compact keeps the spaces that separate tokens", "[minify]") {
  check_cases({.minify = {.compact = true}},
              {{"local n = a + 1", "local n=a+1"},
               {"x = 1 .. 2 .. .5 .. - - y", "x=1 ..2 .. .5 ..- -y"},
               {"x = t[ [[k]] ] or 1. and 'a' or 2 e = 3", "x=t[ [[k]]]or 1. and'a'or 2 e=3"}});
}

TEST_CASE("simplify", "[minify]") {
  check_cases({.minify = {.simplify = true}},
              {{"x = (a * b) + (c) + (f()).y;", "x = a * b + c + f().y"},
               {"if (a) then return (f()), (g()) end", "if a then return f(), (g()) end"},
               {"x = a + (b + c), (a .. b) .. c, (-2) ^ 2, ('x'):rep(2), (...)"},
               {"x = not (a == b), not (a < b)", "x = a ~= b, not (a < b)"},
               {"x = not not (a == b)", "x = not (a ~= b)"},
               {"a = b; (f or g)()"},
               {"x = (a\n)"},
               {"local a = 1 local b = 2 local c", "local a, b, c = 1, 2"},
               {"local a = 1 local b = a"},
               {"local a = f() local b"},
               {"local a local b = 1"},
               {"local a = 1\nlocal b = 2"}});
}

TEST_CASE("shorten-literals", "[minify]") {
  check_cases(
      {.minify = {.shorten_literals = true}},
      {{"x = 250000, 0.50, 0.0, 010, 0xFF, 0.00001, 100", "x = 25e4, .5, 0, 10, 255, 1e-5, 100"},
       {"x = 0.30000000000000004, 1e999, 0x100000000",
        "x = .30000000000000004, 1e999, 0x100000000"},
       {R"(x = "\"a\"", [[b]], "\065\0001", "\200")", R"(x = '"a"', "b", "A\0001", "\200")"},
       {R"(x = "a\\b\\c\\d")", R"(x = [[a\b\c\d]])"},
       {"x = [==[a\nb]==]"},
       {"t['a'] = { ['b'] = t['end'], t['1'] }", "t.a = { b = t['end'], t['1'] }"}});
}

TEST_CASE("rename-locals", "[minify]") {
  check_cases({.minify = {.rename_locals = true}},
              {{"local once, often = a f(often, often, once)", "local c, b = a f(b, b, c)"},
               {"local x do local y = x f(y) end", "local a do local a = a f(a) end"},
               {"function t:m(arg) return self, arg end"}});
}

TEST_CASE("dedupe-strings", "[minify]") {
  check_cases({.minify = {.dedupe_strings = true}},
              {{"f('a string of some length', L[[a string of some length]])",
                "local s1 = 'a string of some length'; f(s1, L(s1))"},
               {"f('short', 'short')"}});
}

TEST_CASE("rename-private", "[minify]") {
  check_cases({.minify = {.rename_private = true}},
              {{"local t = { width = 1 } function t.get() return t.width end",
                "local t = { a = 1 } function t.b() return t.a end"},
               {"local t = { width = 1 } f(t.width, t)"},
               {"local t = { width = 1 } function t:get() end"}});
}

TEST_CASE("inline", "[optimize]") {
  check_cases({.optimize = {.inline_calls = true}},
              {{"local function add(a, b) return a + b end\nlocal x\nreturn add(x, 1) * 2",
                "local x\nreturn (x + 1) * 2"},
               {"local up = function(s) return s:upper() end\nf() up('a'):len()",
                "f(); ('a'):upper():len()"},
               {"local function f(a) return g(a) end f(1) x = f()",
                "local function f(a) return g(a) end f(1) x = g(nil)"},
               {"local function f(a) return a end local n n = 1 x = f(n)"},
               {"local function f() return y end local y x = f()"},
               {"local function f(a) return -a end x = f(0)"},
               {"local fail = error local function f() return fail('m', 2) end x = f()"},
               {"local function f() return y end x = f() setfenv(1, {})"}});
}

TEST_CASE("inline moves no global into a function that another file may sandbox", "[optimize]") {
  const std::string source =
      "local function get() return Mode end function ns.f() return get() end\n";
  const auto beside = [&](std::string_view other) {
    return pipeline::compile(source, nullptr, {.optimize = {.inline_calls = true}},
                             pipeline::unsafe_globals(pipeline::scan(source).scan.hoistable,
                                                      pipeline::scan(other).scan.writes))
        .text;
  };
  CHECK(beside("setfenv(ns.f, {})") == source);
  CHECK(beside("_G[name] = 1") == "function ns.f() return Mode end\n");
}

TEST_CASE("dead-code", "[optimize]") {
  check_cases({.optimize = {.dead_code = true}},
              {{"local a = {1}\nlocal function f() -- gone\nreturn a, f end\nx = 1 -- kept",
                "x = 1 -- kept"},
               {"local a, u, b = 1, 2, f() g(a, b)", "local a, b = 1, f() g(a, b)"},
               {"local u, b = f() g(b)"},
               {"local a, u, c = f(), 0 g(a, c)"},
               {"local k local t = { [k] = 1 } local v = o.x"},
               {"local u = 0 return 1 / -0"}});
}

TEST_CASE("cache-globals", "[optimize]") {
  const CompileSettings settings{.optimize = {.cache_globals = true}};
  check_cases(settings, {{"-- head\nf(type(a), type(b), next(c))",
                          "-- head\nlocal type = type; f(type(a), type(b), next(c))"},
                         {"f(math.max(1), math.max(2))", "local max = math.max; f(max(1), max(2))"},
                         {"max = math.max(math.max(2))",
                          "local math_max = math.max; max = math_max(math_max(2))"},
                         {"C_A.b(C_A.b())"},
                         {"f(bit and bit.b(), type(wipe), wipe) if sort then sort() end"},
                         {"print(1) print(2) UnitName(1) UnitName(2)"},
                         {"f(type(a), type(b), _G.x)"}});
  CHECK(pipeline::compile("f(wipe, wipe)", nullptr, settings, {"wipe"}).text == "f(wipe, wipe)\n");
  CHECK(pipeline::unsafe_globals({"math", "math.max", "string.rep", "table.sort", "type"},
                                 {"math.*", "string"}) ==
        std::vector<std::string>{"math.max", "string.rep"});
}

TEST_CASE("scan finds every way to write a stable global", "[optimize]") {
  for (const Case& item : std::vector<Case>{
           {"x, wipe = 1, g function math.floor() end C_A = {} C_B.f = 1", "math.floor wipe"},
           {"_G.type = 1 _G['next'] = 1 rawset(_G, 'wipe', 1) _G.string.rep = 1",
            "next string.rep type wipe"},
           {"local G, key = _G, 'wipe' G[key] = 1 setglobal('sort', 1)", "sort wipe"},
           {"hooksecurefunc('tinsert', f) hooksecurefunc(table, 'sort', f)", "table.sort tinsert"},
           {"self:RawHook('strtrim') hooksecurefunc(frame, name, f)", "strtrim"},
           {"math[k] = v hook(table, 'remove') getmetatable('')", "math.* string.* table.*"},
           {"local s = string s.len = 1 t.m = math", "math.* string.len"},
           {"_G[name].floor = 1", "math.floor"},
           {"_G['strs' .. x] = 1 _G['SLASH_' .. x] = 1", "strsplit strsub"},
           {"local string, _G = string, _G f(string.rep, _G.x, type(math)) _G[x]:Show() y = 1", ""},
           {"_G[name] = 1", "*"},
           {"f(_G)", "*"},
           {"getfenv(0)[name] = 1", "*"},
           {"loadstring(code)()", "*"},
           {"setfenv(ns.handler, env)", "(environment) *"},
           {"hooksecurefunc(name, f)", "*"},
       }) {
    CAPTURE(item.source);
    CHECK(join(pipeline::scan(item.source).scan.writes, " ") == item.expected);
  }
}

TEST_CASE("passes stay within the budgets", "[optimize]") {
  const CompileSettings settings{.optimize = {.inline_calls = true, .cache_globals = true},
                                 .minify = {.dedupe_strings = true}};
  const std::string reads = "f(next, next, type, type, type) ";
  const auto user = [](size_t upvalues, const std::string& body) {
    return numbered("local v# ", 60) + "local function get() return v59 + v60 end function g() " +
           numbered("f(v#) ", upvalues) + "return function() " + body + " end end";
  };
  CHECK(compiled(numbered("local v# ", 179) + reads, settings).starts_with("local type = type; "));
  CHECK(compiled(numbered("local v# ", 180) + reads, settings).starts_with("local v1 "));
  CHECK(compiled(user(49, reads), settings).starts_with("local type = type; "));
  CHECK(compiled(user(50, reads), settings).starts_with("local v1 "));
  CHECK_FALSE(contains(compiled(user(47, "x = get()"), settings), "get"));
  CHECK(contains(compiled(user(49, "x = get()"), settings), "x = get()"));
  const std::string strings =
      numbered("f('a long string, number #', 'a long string, number #') ", 300);
  const std::string deduped = compiled(strings, settings);
  CHECK(contains(deduped, "s180"));
  CHECK_FALSE(contains(deduped, "s181"));
  CHECK_FALSE(syntax::verify(deduped, true));
}

}  // namespace wowlua::test
