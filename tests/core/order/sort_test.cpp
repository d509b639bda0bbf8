#include "order/sort.h"

#include <algorithm>
#include <deque>
#include <format>
#include <random>

#include "codec.h"
#include "support/text.h"
#include "syntax/parse.h"
#include "tests/support/test.h"

namespace wowlua {
namespace {

using Strings = std::vector<std::string>;

order::UsageSummary summary_of(const std::string& code) {
  if (code.starts_with("<")) return order::summarize_xml("<Ui>" + code + "</Ui>");
  const std::string text = "local _, ns = ...; local __wl = select(2, ...).__wowlua; " + code;
  return order::summarize(syntax::parse(text));
}

std::string bytes_of(const std::string& code) {
  codec::Writer writer;
  writer.write(summary_of(code));
  return writer.bytes;
}

// The files are a, b, c and so on. One that calls `module` imports all that it requires.
struct Package {
  explicit Package(const Strings& sources) {
    for (const std::string& code : sources) {
      const size_t index = input.files.size();
      const std::string name = sources.size() <= 26 ? std::string(1, static_cast<char>('a' + index))
                                                    : std::format("{:05}", index);
      order::SortFile& file = input.files.emplace_back();
      file.path = name;
      file.summary = &summaries.emplace_back(summary_of(code));
      if (!test::contains(code, "__wl.module")) continue;
      file.module_id = name;
      for (const std::string& id : file.summary->required_ids) {
        file.imports.push_back({static_cast<uint32_t>(id.size() == 1 ? id[0] - 'a' : stoi(id))});
      }
    }
  }

  order::SortFile& operator[](char name) { return input.files[static_cast<size_t>(name - 'a')]; }

  Package& list(std::string_view names) {
    for (uint32_t i = 0; i < names.size(); ++i) (*this)[names[i]].listed_at = i;
    return *this;
  }

  // "ba a~b W1033:a": the order, the lazy imports, the diagnostics.
  std::string outcome() const {
    const order::SortedFiles sorted = order::sort_files(input);
    std::string text;
    for (const uint32_t file : sorted.order) text += input.files[file].path;
    for (size_t i = 0; i < input.files.size(); ++i) {
      for (const uint32_t at : sorted.lazy[i]) {
        text += " " + input.files[i].path + "~" + input.files[input.files[i].imports[at].file].path;
      }
    }
    for (const auto& [found, mention] : sorted.problems) {
      text += " " + std::string(code_name(found.code)) + ":" + found.place.file;
    }
    return text;
  }

  std::deque<order::UsageSummary> summaries;
  order::SortInput input;
};

struct Case {
  const char* outcome;
  Strings sources;
  const char* listed = "";
};

void check(const std::vector<Case>& cases) {
  for (const Case& each : cases) {
    INFO(join(each.sources, "\n--\n"));
    CHECK(Package(each.sources).list(each.listed).outcome() == each.outcome);
  }
}

std::string module(const std::string& id, const std::string& imports, const std::string& body) {
  std::string text = "local E = __wl.module('" + id + "') ";
  for (const std::string_view from : split(imports, " ")) {
    text +=
        std::format("local f{0} = __wl.require('{0}').f local M{0} = __wl.require('{0}') ", from);
  }
  return text + body;
}

TEST_CASE("a file follows the one that defines what it reads", "[sort]") {
  for (const char* definition :
       {"Bank.open = 1", "Bank['open'] = 1", "function Bank.open() end", "function Bank:open() end",
        "_G.Bank.open = 1", "_G['Bank'].open = 1", "local B = Bank; B.open = 1", "ns.bank.open = 1",
        "local n = ns; n.bank.open = 1", "local x; x, Bank.open = 1, 2",
        "local function set() Bank.open = 1 end set()", "Bank.open = Bank.open or {}"}) {
    check({{"bca", {"print(Bank.open)", "Bank = {}; ns.bank = Bank", definition}}});
  }
  check({
      {"ba", {"Bank()", "function Bank() end"}},
      {"ba", {"local x = ns.a.b.c", "ns.a = {b = {c = 1}}"}},
      {"ba", {"select(2, ...).vault.lock()", "local V = {} function V.lock() end ns.vault = V"}},
      {"bca", {"My.x()", "My = ns", "function ns.x() end"}},
      {"ba", {"print(Box)", "CreateFrame('Frame', 'Box')"}},
      {"ab", {"print(C_Map.GetMapInfo, Bank)", "local Bank = {}; ns.Bank = 1; Bank2 = nil"}},
      {"cab", {"print(Bank.count)", "Bank.count = Bank.count + 1", "Bank = {count = 0}"}},
      {"ab", {"ns.t = ns.t or {}; ns.t.a = 1", "ns.t = ns.t or {}; ns.t.b = 1"}},
      {"bac", {"print(ns.t)", "ns.t = ns.t or {}", "ns.t = ns.t or {}"}},
      {"bac", {"print(A.x)", "A = {x = 1} B = {} ns.now = A ns.now = B", "B.x = 1"}},
  });
}

TEST_CASE("a guard makes no edge for its path", "[sort]") {
  for (const char* guarded :
       {"if X then X.y() end", "local v = X and X.y", "local v = X or 1", "print(not X)",
        "if X ~= nil then X.y() end", "if type(X) == 'table' then X.y() end",
        "local t = X; if t ~= nil then t = t.y end print(t)",
        "local t = X; if t == nil then t = 1 end", "while X do X.y() end",
        "if Z and X and X.y then X.y() end", "if X then pcall(function() X.y() end) end"}) {
    check({{"ab", {guarded, "X = {y = print}"}}});
  }
  check({
      {"ba", {"if X.y then end", "X = {y = 1}"}},
      {"ba", {"if Z then X.y() end", "X = {y = 1}"}},
      {"ba", {"if X then end X.y()", "X = {y = 1}"}},
      {"ba", {"if not X then return end X.y()", "X = {y = 1}"}},
      {"bac", {"if X.y then X.y() end", "X = {}", "X.y = 1"}},
  });
}

TEST_CASE("a function counts where it is called", "[sort]") {
  for (const char* now :
       {"f()", "pcall(f)", "table.sort({}, f)", "Unknown(f)", "frame:Each(f)",
        "(function() f() end)()", "local t = {g = f} t.g()", "local function r(c) c() end r(f)",
        "local function r(c) pcall(function() c() end) end r(f)",
        "local g; local function h() g() end g = f; h()",
        "local function make() return function() f() end end make()()",
        "local T = {} function T:a() self:b() end function T:b() f() end T:a()",
        ("local T = {} T.__index = T function T.new() return setmetatable({}, T) end "
         "function T:m() f() end T.new():m()"),
        "__wl.decorate(print, {}, Memo, f)", "__wl.register(nil, {}, (function() return f end)())",
        "f = __wl.prof.wrap(f, 'f') f()", "f = __wl.decorate(f, {}, Memo) f()"}) {
    check({{"ba", {std::string("local function f() return X end ") + now, "X = 1"}}});
  }
  for (const char* later :
       {"ns.f = f", "tinsert(ns, f)", "C_Timer.After(0, f)", "local A = C_Timer.After A(0, f)",
        "frame:SetScript('OnShow', f)", "frame.RegisterEvent(frame, 'E', f)",
        "__wl.register(f, {}, On('E'))", "f = __wl.decorate(f, {}, Memo)",
        "local function keep(c) ns.c = c end keep(f)",
        "local function r(c) C_Timer.After(0, function() c() end) end r(f)",
        "local function r(a, b) a() end r(print, f)", "setmetatable({}, {__index = f})"}) {
    check({{"ab", {std::string("local function f() return X end ") + later, "X = 1"}}});
  }
  check({
      {"bca", {"ns.run()", "function ns.run() return X end", "X = 1"}},
      {"bca", {"ns:each(function() return X end)", "function ns:each(f) f() end", "X = 1"}},
      {"bac", {"ns:on(function() return X end)", "function ns:on(f) self.f = f end", "X = 1"}},
      {"bca", {"print(X)", "function ns.set() X = 1 end", "ns.set()"}},
  });
}

TEST_CASE("constructors and methods are followed", "[sort]") {
  const std::string base =
      "local B = __wl.class('B') function B.__init(self, f) self:m() f() end "
      "function B:m() return X end function B:n() return Y end _G.B = B";
  const std::string derived = "local C; C = __wl.class('C', B) _G.C = C";
  check({
      {"bcdae", {"C.new()", base, derived, "X = 1", "Y = 1"}},
      {"bcdea", {"local c = C() c:n()", base, derived, "X = 1", "Y = 1"}},
      {"bcdea", {"C(function() return Y end)", base, derived, "X = 1", "Y = 1"}},
      {"bcade", {"print(C)", base, derived, "X = 1", "Y = 1"}},
  });
}

TEST_CASE("a deferred parameter is not called", "[sort]") {
  for (const char* name : {"later", "Lib.later", "Lib:later"}) {
    Package package({"Lib.later(1, function() return X end)", "X = 1"});
    package.input.deferred = {{name, 1}, {"Other.later", 2}};
    CHECK(package.outcome() == "ba");
    package.input.deferred = {{name, 2}};
    CHECK(package.outcome() == "ab");
  }
}

TEST_CASE("imports order files, and turn lazy in a cycle", "[sort]") {
  check({
      {"ba", {module("a", "b", ""), module("b", "", "")}},
      {"ab a~b", {module("a", "b", "function E.f() fb() end"), module("b", "a", "")}},
      {"ba b~a", {module("a", "b", "fb()"), module("b", "a", "function E.f() end")}},
      {"ba b~a", {module("a", "b", "E.x = Mb.x"), module("b", "a", "")}},
      {"ab a~b E1014:a", {module("a", "b", "fb()"), module("b", "a", "E.x = fa")}},
      {"ab a~b", {module("a", "b", "X = 1"), module("b", "", "print(X)")}},
      {"bca b~c",
       {module("a", "b", "fb()"), module("b", "c", "function E.f() fc() end"),
        module("c", "b", "")}},
      {"ba", {"ns.__wowlua.require('b').f()", module("b", "", "")}},
      {"ab", {"function F() ns.__wowlua.require('b') end", module("b", "", "")}},
      {"ba", {"__wl.require('old')", "__wl.define('old', {})"}},
      {"bca", {"__wl.require('old').f()", "__wl.define('old', {f = function() X() end})", "X = 1"}},
  });
  CHECK(summary_of("function F() __wl.require('z') end __wl.require('y', true)").required_ids ==
        Strings{"y", "z"});
  Package package({"", ""});
  package['a'].imports = {{1, true}};
  CHECK(package.outcome() == "ba");
  package['b'].imports = {{0, true}};
  CHECK(package.outcome() == "ab E1014:a");
}

TEST_CASE("the list wins over usage, but not over an import", "[sort]") {
  check({
      {"cab", {"", "", ""}, "ca"},
      {"ab W1035:a", {"print(X)", "X = 1"}, "ab"},
      {"ab W1035:a", {"Y = 1 print(X)", "X = 1 print(Y)"}, "ab"},
      {"cab", {"print(X)", "", "X = 1"}, "ab"},
      {"abc W1035:a", {"print(X)", "Y = 1", "X = Y"}, "ab"},
      {"ab a~b E1035:a", {module("a", "b", ""), module("b", "", "")}, "ab"},
      {"ab a~b", {module("a", "b", ""), module("b", "a", "")}, "ab"},
  });
}

TEST_CASE("only a cycle that is sure to happen is an error", "[sort]") {
  const std::string needs_a = "B = 1 print(A)";
  check({
      {"ab E1014:a", {"A = 1 print(B)", needs_a}},
      {"ab W1033:a", {"A = 1 if Debug then print(B) end", needs_a}},
      {"ab W1033:a", {"A = 1 Unknown(function() print(B) end)", needs_a}},
      {"ab W1033:a", {"A = 1 local function f() if Done then return end B() end f()", needs_a}},
      {"ab", {"A = 1 local unused = B", needs_a}},
      {"ab", {"A = 1 GetSpellInfo()", "GetSpellInfo = GetSpellInfo or print print(A)"}},
      {"ab", {"A = 1 Game.f()", "function Game.f() end print(A)"}},
  });
  const order::SortedFiles sorted = order::sort_files(
      Package({"A = 1 ns.go()", "B = A", "function ns.go() ns.on() end function ns.on() B() end"})
          .input);
  REQUIRE(sorted.problems.size() == 1);
  CHECK(sorted.problems[0].diagnostic.notes ==
        Strings{"b uses `A` while loading, which comes from a",
                "a uses `B` while loading (top level > `ns.go` in c > `ns.on` in c), which comes "
                "from b"});
}

TEST_CASE("what cannot be decided is a warning", "[sort]") {
  const Strings loose = {"print(ns.db)", "Each(function(t) t.db = {} end)"};
  check({
      {"ab W1033:a", {"print(ns[key])", ""}},
      {"ab", {"print(ns[key])", ""}, "a"},
      {"ab W1033:a", {"setfenv(1, {})", ""}},
      {"ab W1033:a", {"loadstring(Text())()", ""}},
      {"ab W1033:b", {"function ns.f() end", "function ns.f() end"}},
      {"ab", {"function ns.f() end", "function ns.f() end"}, "ab"},
      {"ab W1033:a", {"print(ns.x)", "ns[key] = 1"}},
      {"abc W1033:c", {"X = 1", "X = 2", "print(X)"}},
      {"abc", {"X = 1", "X = 2", "print(X)"}, "abc"},
      {"ab W1033:a", loose},
      {"ba", loose, "ba"},
      {"ab W1034:a", {"print(ns.db)", "function ns.init() ns.db = {} end"}},
      {"ab W1034:a", {"print(DB)", "f:SetScript('OnEvent', function() DB = DB or {} end)"}},
      {"ab W1034:a", {"local db = DB function F() DB = {} return db end", ""}},
      {"ab", {"local old = Game function F() Game = function() old() end end", ""}},
      {"ab", {"ns.old = Game", "function F() Game = function() ns.old() end end"}},
      {"ab",
       {"Game() local function f() Game = ns.old end local function g() ns.old = Game end", ""}},
      {"ab", {"print(ns.db or 1)", "function ns.init() ns.db = {} end"}},
  });
  Package package({"print(Other.x)", "function F() Other.x = 1 end"});
  CHECK(package.outcome() == "ab W1034:a");
  package.input.loads_after_dependencies = true;
  CHECK(package.outcome() == "ab");
  package.input.saved_variables = {"Other"};
  CHECK(package.outcome() == "ab W1034:a");
}

TEST_CASE("copies of one library are no rivals", "[sort]") {
  const std::string stub =
      "local NAME = 'LibStub' local stub = _G[NAME] if not stub or stub.minor < 2 then "
      "stub = stub or {libs = {}} _G[NAME] = stub stub.minor = 2 "
      "function stub:NewLibrary(name) self.libs[name] = self.libs[name] or {} "
      "return self.libs[name] end end";
  const auto library = [](const std::string& name) {
    return "local lib = LibStub:NewLibrary('" + name +
           "', 1) if not lib then return end "
           "function lib.f() end ns.g = lib.f";
  };
  check({
      {"debca", {"LibStub('X').f() ns.g()", library("X"), library("X"), stub, stub}},
      {"dbca W1033:a", {"LibStub('Y') ns.g()", library("X"), library("Y"), stub}},
  });
}

TEST_CASE("a table that the first caller makes does not tie the callers", "[sort]") {
  check({{"cab",
          {"ns.on('E')", "ns.on('E')",
           "local all = {} function ns.on(e) if not all[e] then all[e] = {list = {}} end "
           "tinsert(all[e].list, 1) end"}}});
}

TEST_CASE("a function that too many values pass through is reported", "[sort]") {
  // Each run of `walk` gets one link further.
  std::string chain = "local t = {} ";
  for (int i = 0; i < 1000; ++i) chain += "t = {next = t} ";
  chain += "local function walk(m) m:init() walk(m.next) end walk(t)";
  check({{"ab W1033:a", {chain, ""}}, {"ab", {chain, ""}, "a"}});
}

TEST_CASE("XML uses and defines names", "[sort]") {
  const std::string shape = "<Frame name='T' virtual='true' mixin='M'/>";
  for (const char* element :
       {"<Frame mixin='N, M'/>", "<Frame secureMixin='M'/>", "<Frame parent='M'/>",
        "<Frame><Anchors><Anchor relativeTo='M'/></Anchors></Frame>", "<Script>M()</Script>",
        "<Frame><Scripts><OnShow function='M'/></Scripts></Frame>",
        "<Frame><Scripts><OnLoad>M()</OnLoad></Scripts></Frame>"}) {
    check({{"ba", {element, "M = {}"}}});
  }
  check({
      {"ab", {"<Frame><Scripts><OnShow>M()</OnShow></Scripts></Frame>", "M = {}"}},
      {"ab", {shape, "M = {}"}},
      {"bca", {"<Frame inherits='T'/>", shape, "M = {}"}},
      {"bca", {"CreateFrame('Frame', nil, nil, 'U, T')", shape, "M = {}"}},
      {"ba", {"<T/>", "<Frame name='T' intrinsic='true'/>"}},
      {"ba", {"print(FB)", "<Frame name='F'><Frames><Button name='$parentB'/></Frames></Frame>"}},
      {"ab", {"print(T, B)", "<Frame name='T' virtual='true'><Button name='B'/></Frame>"}},
      {"bca",
       {"<Frame mixin='M'><Scripts><OnLoad method='Go'/></Scripts></Frame>",
        "M = {} function M:Go() X() end", "X = 1"}},
      {"ab", {"<Script>(</Script>", "<Frame"}},
  });
}

TEST_CASE("a loaded file takes the place of its XML", "[sort]") {
  Package package({"print(X)", "X = Y", "<Frame mixin='X'/>", "Y = 1"});
  package['c'].loads = {1};
  CHECK(package.outcome() == "dca");
  package['b'].own_line = true;
  CHECK(package.outcome() == "dbac");

  Package inside({"<Frame/>", module("b", "c", "fc()"), module("c", "", "")});
  inside['a'].loads = {2, 1};
  CHECK(inside.outcome() == "a");
  inside['a'].loads = {1, 2};
  CHECK(inside.outcome() == "a b~c E1035:b");

  Package loop({"", "", ""});
  loop['b'].loads = {2};
  loop['c'].loads = {1, 0};
  CHECK(loop.outcome() == "b");
}

TEST_CASE("tiers and Lua libraries keep their places", "[sort]") {
  Package package({"X = 1 print(Y)", "Y = 1 print(Z, ns[k])", "Z = 1"});
  package['a'].tier = 1;
  package['b'].origin = package['c'].origin = order::SortFile::Origin::LuaLibrary;
  CHECK(package.outcome() == "bca");
  package['c'].library = 1;
  CHECK(package.outcome() == "cba");
  package['c'].origin = order::SortFile::Origin::Project;
  package['c'].tier = 1;
  CHECK(package.outcome() == "bac W1033:b");
}

TEST_CASE("a summary ignores what cannot bear on order", "[sort]") {
  const std::string plain = bytes_of("function ns.f(a) ns.g() return X end");
  for (const char* edited :
       {"\n\nfunction ns.f(b) print('done') ns.g(1, 'some text') ns.g() return X end",
        "function ns.f(a) local t = {n = 1} t.m = math.floor(2.5) ns.g() return X end",
        "local function unused() Y() end function ns.f(a) ns.g() return X end",
        "function ns.f(a) C_Timer.After(1, function() Y() end) ns.g() return X end"}) {
    INFO(edited);
    CHECK(bytes_of(edited) == plain);
  }
  CHECK(bytes_of("function ns.f(a) ns.g() return Y end") != plain);
}

TEST_CASE("long chains need no stack and little work", "[sort]") {
  for (const char* link : {".a", "()", ":m()", " + X", " and X", " or X.y", "[k]"}) {
    std::string chain = "ns.v = X";
    for (int i = 0; i < 100'000; ++i) chain += link;
    CHECK(Package({chain + " .. X", "X = {}"}).outcome().size() == 2);
  }
  constexpr uint32_t kCount = 10'000;
  for (const bool closed : {false, true}) {
    Strings sources;
    for (uint32_t i = 0; i < kCount; ++i) {
      const std::string next = std::format("{:05}", (i + 1) % kCount);
      const bool imports = closed || i + 1 < kCount;
      sources.push_back(module(std::format("{:05}", i), imports ? next : "",
                               imports ? "E.f = 1 + f" + next : ""));
    }
    const order::SortedFiles sorted = order::sort_files(Package(sources).input);
    CHECK(sorted.order.size() == kCount);
    CHECK(sorted.steps < kCount * 200);
    REQUIRE(sorted.problems.size() == (closed ? 1 : 0));
    CHECK((closed ? sorted.problems[0].diagnostic.notes.size() : sorted.order[0] + 1) == kCount);
  }
}

TEST_CASE("following calls has a limit, and says when it is reached", "[sort]") {
  Strings sources;
  for (int i = 0; i < 3000; ++i) {
    sources.push_back(std::format("function F{0}() F{1}() end F{0}()", i, i + 1));
  }
  const order::SortedFiles sorted = order::sort_files(Package(sources).input);
  CHECK(sorted.steps < 5'000'000);
  CHECK(sorted.order.front() == 2999);
  REQUIRE(sorted.problems.size() == 1);
  CHECK(sorted.problems[0].diagnostic.code == W1033);
}

TEST_CASE("any package without a cycle is sorted so that each read is met", "[sort]") {
  std::mt19937 random(7);
  for (int round = 0; round < 200; ++round) {
    std::string hidden = "abcdefgh";
    std::ranges::shuffle(hidden, random);
    Strings sources(hidden.size());
    Strings pairs;
    for (size_t i = 0; i < hidden.size(); ++i) {
      std::string& code = sources[static_cast<size_t>(hidden[i] - 'a')];
      code = std::format("function ns.{}() end ", hidden[i]);
      for (size_t j = 0; j < i; ++j) {
        if (random() % 3 != 0) continue;
        code += std::format("if {} then ns.{}() end ", random() % 2 ? "Z" : "Y", hidden[j]);
        code += random() % 2 ? "" : std::format("ns.{}() ", hidden[j]);
        pairs.push_back({hidden[j], hidden[i]});
      }
    }
    const std::string order = Package(sources).list(hidden.substr(3, random() % 4)).outcome();
    REQUIRE(order.size() == hidden.size());
    for (const std::string& pair : pairs) CHECK(order.find(pair[0]) < order.find(pair[1]));
  }
}

}  // namespace
}  // namespace wowlua
