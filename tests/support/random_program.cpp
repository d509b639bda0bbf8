#include "tests/support/random_program.h"

#include <array>
#include <random>
#include <span>
#include <utility>

#include "tests/support/lua.h"

namespace wowlua::test {
namespace {

// Gives nil, booleans, numbers, strings and functions every operation, so that any expression runs.
// Each such operation is printed and calls HOOK, through which a program changes its own variables.
constexpr std::string_view kPrelude = R"lua(
local print, type, error, next, pcall, sort, concat = print, type, error, next, pcall, table.sort, table.concat
local fuel, count, busy = 300, 0, false
function tick() fuel = fuel - 1 if fuel < 0 then error("out of fuel") end end
local function event(name)
  return function(...)
    print(name, ...)
    count = count + 1
    local result = count
    if HOOK and not busy then busy = true pcall(HOOK) busy = false end
    return result, name
  end
end
local meta = {}
for name in ("add sub mul div mod pow unm concat len index newindex call"):gmatch("%a+") do
  meta["__" .. name] = event(name)
  if name ~= "index" then getmetatable("")["__" .. name] = event(name) end
end
debug.setmetatable(nil, meta) debug.setmetatable(true, meta)
debug.setmetatable(0, meta) debug.setmetatable(print, meta)
function spy() return setmetatable({}, meta) end
function many(...) return 1, "two", ... end
function none() end
function call(f, ...) tick() return f(...) end
function num(v) return type(v) == "number" and v or 3 end
function keys(t)
  local list = {}
  if type(t) == "table" then
    for key in next, t do list[#list + 1] = type(key) == "string" and key or type(key) end
  end
  sort(list)
  return concat(list, ",")
end
C_Api = { Get = event("get") }
)lua";

using Choices = std::span<const std::string_view>;

// In these templates `$` and a letter stand for a choice from another list; see Generator::rule.
// Names come from small pools with no regard to scope, which makes for plenty of shadowing.
// clang-format off
constexpr auto kNames = std::to_array<std::string_view>({
    "a", "a", "a", "b", "b", "b", "c", "c", "value", "value", "m", "n", "self", "arg", "max", "s1", "_"});
constexpr auto kAssigned = std::to_array<std::string_view>({"m", "m", "m", "n", "n", "n", "c", "arg", "G"});
constexpr auto kFields = std::to_array<std::string_view>({"width", "height", "a", "b", "count"});
constexpr auto kTables = std::to_array<std::string_view>({"t", "u"});
constexpr auto kLiterals = std::to_array<std::string_view>({
    "nil", "true", "false", "0", "0", "1", "2", "-1", "3.50", "0x10", "1000000", "0.25e1", "'x'", "\"5\"",
    "'a_string_that_is_often_repeated'", "[[a_string_that_is_often_repeated]]",
    "\"another\\trepeated\\0001string\"", "'another\\9repeated\\0001string'", "[==[\ntwo\nlines]==]",
    "'\\\\\\\\\\\\\\''"});
constexpr auto kAtoms = std::to_array<std::string_view>({"$v", "$v", "$v", "$l", "$l"});
constexpr auto kOperators = std::to_array<std::string_view>({
    "+", "-", "*", "/", "%", "^", "==", "~=", "and", "and", "or", "or"});
constexpr auto kExpressions = std::to_array<std::string_view>({
    "$a", "$a", "$a", "$a", "$e $o $e", "$e $o $e", "$e $o $e", "($e $o $e)", "($e)", "( $e )",
    "- $e", "not $e", "#($e)", "not ($e == $e)", "not ($a ~= $a)", "($e) .. 'x'", "1 .. ($e)",
    "num($e) < num($e)", "$f($a)", "$f($a, $a)", "$f($a, $a)", "$f($a, $a, $a)", "$f()", "$f($e)",
    "($f($a, $a))", "$f($a).$k", "$f 'a_string_that_is_often_repeated'", "many($e)", "(many())",
    "none()", "call($v, $e)", "$v.$k", "$v[ $e ]", "$v['width']", "$t.$k", "$t.$k", "$.", "($.)",
    "type($e)", "select('#', $e, $e)", "math.floor(num($e))", "math.max(num($e), 2)",
    "string.rep('ab', 2)", "tonumber($l)", "rawequal($e, $a)", "C_Api.Get($a)",
    "(C_Missing and C_Missing.Get())", "#{ $e, $e }", "({ $e, $k = $e; [ $l ] = $e, }).$k", "spy()",
    "$(function($v, $v) tick() $b $r end$)", "call($[function($v, ...) $r end$), $e, $e)"});
constexpr auto kReturns = std::to_array<std::string_view>({
    "return $e", "return $e", "return $e, $e", "return;", ""});
constexpr auto kStatements = std::to_array<std::string_view>({
    "print($e)", "print($e, $e)", "print($v, $v, m, n)", "print($f($a, $a))", "print($f($a) $o $e)",
    "print($t.$k, $t.$k)", "local $v = $e", "local $v = $e", "local $v = $a local $v = $a",
    "local $v, $v = $e", "local $v, $v, $v = $e, $a", "local $v, $v = $a, $e, $a", "local $v", "local $v, $v",
    "local $v, unused, $v = many(), $a", "local unused = { $a, $k = $a, [ $a ] = $a }",
    "local function unused($v) $(tick() $b return unused$) end",
    "$w = $e", "$w, $w = $e, $e", "$v.$k = $e", "$f($a).$k = $e", "$f($a, $a).$k()", "none(); ($v)[ $l ] = $e",
    "$d", "$d", "$d", "$d", "$d", "$T", "$t.$k = $e", "function $t.$k($v) $(tick() $r$) end",
    "HOOK = function() $($w = $a$) end", "if $e then $b end", "if ($e) then $b elseif $e then $b else $b end",
    "do $b end", "for $v = 1, 2 do tick() $b end", "for $v, $v in ipairs({ $e, $e }) do tick() $b end",
    "while $e do tick() $b break end", "repeat tick() $b until $e or true",
    "do local o = {} function o:run($v, ...) $[$b $r$) end print(o:run($e, $e)) end", "$g", "$R",
    // Calls that are tempting to inline: of a changing local, and of numbers that Lua folds.
    "do local k = $z local function bump() k = $z return $z end "
    "local function h(a, b) $(return $y$) end "
    "print(h(k, $a) $o bump(), h($z, k), h($a, $a) $o bump(), k) end",
    "print(call(function() $(local function h(a, b) return $y end "
    "return h($z, $z), - h($z), h($z, $z) $o $z, 0$) end))"});
constexpr auto kNumbers = std::to_array<std::string_view>({"0", "0", "1", "-1", "2", "7"});
constexpr auto kTempting = std::to_array<std::string_view>({
    "a", "k", "(k)", "- a", "a $o b", "a * b", "a $o $z", "bump() $o a", "b $o bump()", "k $o bump()",
    "$z", "$z and 0", "$x"});
// What makes a pass give up, and so must be rare.
constexpr auto kRare = std::to_array<std::string_view>({
    "print(keys($t))", "print($t[ 'width' ])", "print(1 / -0, 1 / 0)", "print(1 / (0 * -1))", "$f($a)",
    "$v = $e", "print(call($f, $a))", "tonumber = many", "math.floor = many", "C_Missing = C_Api",
    "do local lib = math lib.max = many end", "rawset(string, 'rep', many)", "_G.rawequal = many",
    "local type = many", "local math = spy()", "setmetatable($t, getmetatable(spy()))",
    "function $t:$k() $(return keys(self)$) end", "print(call($t.$k, $t))"});
constexpr auto kBodies = std::to_array<std::string_view>({
    "local function $F(a, b) $(return $x$) end", "local function $F(a, b) $(return $x$) end",
    "local function $F(b, a, value) $(return $x$) end", "local $F = function(a) $(return $x$) end",
    "local function $F(a, ...) $[tick() $b $r$) end"});
// clang-format on

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  std::string program() {
    expand("local a, b, m, n = $l, $l, 1, 2 $T $T $d $d $d ");
    for (size_t count = 2 + below(4); count > 0; --count) expand(below(3) == 0 ? "$d $g " : "$g ");
    expand("print(a, b, m, n, $f($a, $a)) $b");
    return std::move(text_);
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }
  void choose(Choices choices) { expand(choices[below(choices.size())]); }

  void nested(Choices choices, int limit, std::string_view otherwise) {
    if (++depth_ > limit) {
      expand(otherwise);
    } else {
      choose(choices);
    }
    --depth_;
  }

  void expand(std::string_view pattern) {
    constexpr std::array<std::string_view, 4> kGaps = {"\n", " -- note\n", "--[[ x\n]]",
                                                       "\r\n\n\t"};
    for (size_t i = 0; i < pattern.size(); ++i) {
      if (pattern[i] == '$') {
        rule(pattern[++i]);
      } else if (pattern[i] == ' ' && below(16) == 0) {
        text_.append(" ").append(kGaps[below(kGaps.size())]);
      } else {
        text_ += pattern[i];
      }
    }
  }

  void block() {
    for (size_t count = 1 + below(depth_ < 2 ? 6 : 3); count > 0; --count) {
      nested(kStatements, 4, "print($a)");
      // `;` also keeps the next statement from continuing this one.
      if (below(6) == 0) text_ += ';';
      expand(below(2) == 0 ? "\n" : " ");
    }
  }

  // `f3` may call only `f0` to `f2`, so there is no recursion.
  void definition() {
    const size_t outer = std::exchange(callable_, below(callable_ + 1) % kFunctions);
    choose(kBodies);
    callable_ = outer;
  }

  void rule(char letter) {
    switch (letter) {
      case 'v': return choose(kNames);
      case 'w': return choose(kAssigned);
      case 'k': return choose(kFields);
      case 't': return choose(kTables);
      case 'l': return choose(kLiterals);
      case 'a': return choose(kAtoms);
      case 'o': return choose(kOperators);
      case 'r': return choose(kReturns);
      case 'z': return choose(kNumbers);
      case 'y': return choose(kTempting);
      case 'R': return choose(kRare);
      case 'e': return nested(kExpressions, 4, "$a");
      case 'x': return below(2) == 0 ? expand("$a $o $a") : nested(kExpressions, depth_ + 1, "");
      case 'b': return block();
      case 'd': return definition();
      case 'T': return expand("local $t = { $k = $a, $a, $k = $a }");
      case 'g': return expand("print((pcall($[function(...) $b end$), $a, $a)))");
      case 'f': return expand(callable_ > 0 ? 'f' + std::to_string(below(callable_)) : "many");
      case 'F': return expand('f' + std::to_string(callable_));
      case '.': return expand(varargs_.back() == '[' ? "..." : "many()");
      case ')': return varargs_.pop_back();
      default: varargs_ += letter;  // `$(` opens a function, and `$[` one with `...`
    }
  }

  static constexpr size_t kFunctions = 3;
  std::mt19937 random_;
  std::string text_;
  std::string varargs_ = "[";
  size_t callable_ = kFunctions;
  int depth_ = 0;
};

}  // namespace

std::string random_program(uint32_t seed) { return Generator(seed).program(); }

std::string run_random_program(std::string_view program) {
  const std::string output = run_lua(program, kPrelude);
  const size_t error = output.find("error: ");
  return error == std::string::npos ? output : output.substr(0, error) + "error";
}

}  // namespace wowlua::test
