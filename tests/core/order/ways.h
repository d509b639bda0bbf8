#pragma once

#include <array>
#include <string_view>

namespace wowlua::test {

// One way in which a file comes to use a value of another while it loads. Each text goes into a
// file of its own, and the three run in this order. `#` stands for a number that keeps one use of a
// way apart from the others, and the user has to print `got #`.
struct Way {
  std::string_view name;
  std::string_view middle;
  std::string_view user;
  std::string_view provider = "ns.v# = #";
  bool needs_wowlua = false;
  bool middle_is_first = false;  // the provider uses it too
};

// What the game and the usual libraries provide, under names that the build cannot see.
constexpr std::string_view kWorld = R"lua(
local function provide(name, value) _G[name .. ""] = value end
local libraries, addons, locales = {}, {}, {}
local stub = setmetatable({}, { __call = function(self, ...) return self:GetLibrary(...) end })
function stub:NewLibrary(name) libraries[name] = {} return libraries[name] end
function stub:GetLibrary(name, silent) assert(libraries[name] or silent, name) return libraries[name] end
local function object()
  local children = {}
  return {
    NewModule = function(_, name) children[name] = {} return children[name] end,
    GetModule = function(_, name) return assert(children[name], name) end,
  }
end
libraries.Ace = {
  NewAddon = function(_, name) addons[name] = object() return addons[name] end,
  GetAddon = function(_, name) return assert(addons[name], name) end,
  NewLocale = function(_, name) locales[name] = locales[name] or {} return locales[name] end,
  GetLocale = function(_, name) return assert(locales[name], name) end,
}
provide("LibStub", stub)
provide("hooksecurefunc", function(t, key, hook)
  if not hook then t, key, hook = _G, t, key end
  local old = assert(t[key], key)
  t[key] = function(...) old(...) hook(...) end
end)
provide("Mixin", function(t, from) for k, v in pairs(from) do t[k] = v end return t end)
provide("Each", function(f) f() end)
provide("Enroll", function(t) t:OnEnrolled() end)
provide("Which", function() return "z" end)
provide("Panel", function()
  local scripts = {}
  return {
    SetScript = function(_, name, f) scripts[name] = f end,
    Show = function(self) scripts.OnShow(self) end,
    Hide = function(self) scripts.OnHide(self) end,
  }
end)
provide("Hooker", function()
  return { SecureHook = function(self, t, key, handler)
    if type(t) == "string" then t, key, handler = _G, t, key end
    hooksecurefunc(t, key, type(handler) == "function" and handler or self[handler or key])
  end }
end)
provide("got", function(value) print("got " .. tostring(value)) end)
)lua";

// clang-format off
inline const auto kWays = std::to_array<Way>({
    {"a function", "function ns.f#() got(ns.v#) end", "ns.f#()"},
    {"pcall", "function ns.f#(t) return t.v# end", "local _, v = pcall(ns.f#, ns) got(v)"},
    {"a result of pcall", "function ns.f#() return ns end", "local _, t = pcall(ns.f#) got(t.v#)"},
    {"a second result", "function ns.f#() return 1, ns end", "local _, t = ns.f#() got(t.v#)"},
    {"a coroutine", "", "coroutine.wrap(function() got(ns.v#) end)()"},
    {"a resumed coroutine", "", "coroutine.resume(coroutine.create(function(t) got(t.v#) end), ns)"},
    {"a branch", "", "local f if print then f = function() got(ns.v#) end else f = print end f()"},
    {"a choice", "function ns.f#() got(ns.v#) end", "local f = ns.none# or ns.f# f()"},
    {"a list", "ns.l# = { function() got(ns.v#) end }", "for _, f in ipairs(ns.l#) do f() end"},
    {"a counted list", "ns.l# = { function() got(ns.v#) end }",
     "local l = ns.l# for i = 1, 1 do l[i]() end"},
    {"an unknown callee", "", "Each(function() got(ns.v#) end)"},
    {"a parameter's method", "function ns.run#(o) o:go() end",
     "local M = {} function M:go() got(ns.v#) end ns.run#(M)"},
    {"an options table", "function ns.run#(o) o.done() end",
     "ns.run#({ done = function() got(ns.v#) end })"},
    {"varargs", "function ns.call#(f, ...) return f(...) end",
     "ns.call#(function(_, t) got(t.v#) end, 1, ns)"},
    {"a key", "function ns.get#(key) return ns[key] end", "got(ns.get#('v#'))"},
    {"a constant key", "", "local KEY = 'v#' got(rawget(ns, KEY))"},
    {"a closure", "function ns.later#(t) return function() got(t.v#) end end", "ns.later#(ns)()"},
    {"an upvalue", "local kept function ns.set#(f) kept = f end function ns.go#() kept() end",
     "ns.set#(function() got(ns.v#) end) ns.go#()"},
    {"a stored callback",
     "ns.e# = { list = {} } function ns.e#:on(f) table.insert(self.list, f) end "
     "function ns.e#:fire() for _, f in pairs(self.list) do f() end end",
     "ns.e#:on(function() got(ns.v#) end) ns.e#:fire()"},
    {"a registered callback",
     "ns.e# = {} function ns.e#:RegisterCallback(k, f) self[k] = f end "
     "function ns.e#:Fire(k) self[k]() end",
     "ns.e#:RegisterCallback('Done', function() got(ns.v#) end) ns.e#:Fire('Done')"},
    {"an override",
     "ns.B# = {} function ns.B#:run() self:step() end function ns.B#:step() end",
     "local D = setmetatable({}, { __index = ns.B# }) function D:step() got(ns.v#) end D:run()"},
    {"an instance",
     "local C = {} C.__index = C ns.C# = C function C:new() return setmetatable({}, self) end "
     "function C:m() got(ns.v#) end", "ns.C#:new():m()"},
    {"a mixin", "M# = {} function M#:m() got(ns.v#) end", "Mixin({}, M#):m()"},
    {"a copied mixin", "M# = {} function M#:m() got(ns.v#) end",
     "local t = {} for k, v in pairs(M#) do t[k] = v end t:m()"},
    {"__index", "ns.t# = setmetatable({}, { __index = function(_, k) return ns[k] end })",
     "got(ns.t#.v#)"},
    {"__newindex", "ns.t# = setmetatable({}, { __newindex = function() got(ns.v#) end })",
     "ns.t#.x = 1"},
    {"__call", "ns.t# = setmetatable({}, { __call = function() got(ns.v#) end })", "ns.t#()"},
    {"__add", "ns.t# = setmetatable({}, { __add = function() return ns.v# end })", "got(ns.t# + 1)"},
    {"a field set through self", "ns.o# = {} function ns.o#:init() self.v = # end", "got(ns.o#.v)",
     "ns.o#:init()", false, true},
    {"a hook on a global", "", "hooksecurefunc('F#', function() got(#) end) F#()",
     "function F#() end"},
    {"a hook that another file runs", "hooksecurefunc(ns, 'f#', function() got(#) end)", "ns.f#()",
     "function ns.f#() end"},
    {"a wrapper", "local old = ns.f# function ns.f#() old() got(#) end", "ns.f#()",
     "function ns.f#() end"},
    {"AceHook", "function F#() end", "Hooker():SecureHook('F#', function() got(ns.v#) end) F#()"},
    {"AceHook with a method's name",
     "local h = Hooker() function h:On() got(#) end h:SecureHook(ns, 'f#', 'On')", "ns.f#()",
     "function ns.f#() end"},
    {"AceHook with no handler", "function F#() end",
     "local h = Hooker() function h:F#() got(ns.v#) end h:SecureHook('F#') F#()"},
    {"OnShow", "ns.p# = Panel() ns.p#:SetScript('OnShow', function() got(ns.v#) end)", "ns.p#:Show()"},
    {"OnHide", "ns.p# = Panel() ns.p#:SetScript('OnHide', function() got(ns.v#) end)", "ns.p#:Hide()"},
    {"a method that unseen code calls", "ns.M# = {} function ns.M#:OnEnrolled() got(ns.v#) end",
     "Enroll(ns.M#)"},
    {"LibStub", "", "got(LibStub('Lib#-1.0').v)",
     "local MAJOR = 'Lib#-1.0' local lib = LibStub:NewLibrary(MAJOR, 1) "
     "if lib then lib.v = # end"},
    {"an optional library", "", "got(LibStub:GetLibrary('Lib#', true) and #)",
     "LibStub:NewLibrary('Lib#', 1)"},
    {"a library's function", "local lib = LibStub:NewLibrary('Lib#', 1) function lib:f() got(ns.v#) end",
     "LibStub('Lib#'):f()"},
    {"GetModule", "ns.a# = LibStub('Ace'):NewAddon('A#')",
     "got(LibStub('Ace'):GetAddon('A#'):GetModule('Action Bars').v)",
     "local m = ns.a#:NewModule('Action Bars') m.v = #", false, true},
    {"GetLocale", "LibStub('Ace'):NewLocale('A#', 'enUS').other = true",
     "got(LibStub('Ace'):GetLocale('A#').v)", "LibStub('Ace'):NewLocale('A#', 'deDE').v = #"},
    {"a registry of the addon's own",
     "local all = {} function ns.add#(name) local m = {} all[name] = m return m end "
     "function ns.find#(name) local m = all[name] if not m then error(name) end return m end",
     "got(ns.find#('Bags').v)", "ns.add#('Bags').v = #", false, true},
    {"a loop over modules", "ns.all# = {}", "for _, m in pairs(ns.all#) do m:init() end",
     "ns.all#.bags = { init = function() got(#) end }", false, true},
    {"a getter", "@global class G# get v() return ns.v# end end", "got(G#().v)", "ns.v# = #", true},
    {"a tested getter", "@global class G# get v() got(ns.v#) end end", "if G#().v then end",
     "ns.v# = #", true},
    {"a setter", "@global class G# set v(t) got(t.v#) end end", "local g = G#() g.v = ns",
     "ns.v# = #", true},
    {"a static getter", "@global class G# static get v() return ns.v# end end", "got(G#.v)",
     "ns.v# = #", true},
    {"an inherited getter", "@global class G# get v() return ns.v# end end",
     "class D# extends G# end got(D#().v)", "ns.v# = #", true},
    {"a getter through super", "@global class G# get v() return ns.v# end end",
     "class D# extends G# get v() return super.v end end got(D#().v)", "ns.v# = #", true},
    {"a setter through super", "@global class G# set v(t) got(t.v#) end end",
     "class D# extends G# function put() super.v = ns end end D#():put()", "ns.v# = #", true},
    {"a constructor that calls an override",
     "@global class G# constructor() self:step() end function step() end end",
     "class D# extends G# function step() got(ns.v#) end end D#()", "ns.v# = #", true},
    {"__tostring", "@global class G# function __tostring() return tostring(ns.v#) end end",
     "got(`{G#()}`)", "ns.v# = #", true},
    {"a decorator", "", "local function now(f) f() end @now local function g() got(ns.v#) end",
     "ns.v# = #", true},
});
// clang-format on

}  // namespace wowlua::test
