#include "order/known_calls.h"

#include <unordered_map>

#include "optimize/stable_globals.h"
#include "order/summary.h"

namespace wowlua::order {

KnownCall known_global(std::string_view path) {
  using enum KnownCall;
  static const auto known = [] {
    std::unordered_map<std::string_view, KnownCall> all = {
        {"pcall", Protected},
        {"securecall", Secure},
        {"securecallfunction", Secure},
        {"xpcall", Handled},
        {"coroutine.resume", Protected},
        {"coroutine.create", Wrap},
        {"coroutine.wrap", Wrap},
        {"CopyTable", CreateFromMixins},
        {"sort", CallsBack},
        {"table.sort", CallsBack},
        {"gsub", CallsBack},
        {"string.gsub", CallsBack},
        {"table.foreach", CallsBack},
        {"table.foreachi", CallsBack},
        {"print", Prints},
        {"tostring", Prints},
        {"pairs", Iterates},
        {"ipairs", Iterates},
        {"next", Iterates},
        {"unpack", Takes},
        {"tremove", Takes},
        {"table.remove", Takes},
        {"tinsert", Inserts},
        {"table.insert", Inserts},
        {"hooksecurefunc", Hook},
        {"rawget", RawGet},
        {"rawset", RawSet},
        {"getglobal", GetGlobal},
        {"setglobal", SetGlobal},
        {"loadstring", RunText},
        {"RunScript", RunText},
        {"CreateAndInitFromMixin", CreateAndInit},
        {"C_Timer", Inert},
        {"type", Type},
        {"select", Select},
        {"assert", Assert},
        {"getfenv", GetEnvironment},
        {"setfenv", SetEnvironment},
        {"setmetatable", SetMetatable},
        {"Mixin", Mixin},
        {"CreateFromMixins", CreateFromMixins},
        {"CreateFrame", CreateFrame},
    };
    for (const std::string_view name :
         {"C_Timer.After", "C_Timer.NewTimer", "C_Timer.NewTicker", "RunNextFrame",
          "EventRegistry.RegisterFrameEventAndCallback", "Menu.ModifyMenu",
          "MenuUtil.CreateContextMenu", "MenuUtil.CreateButtonMenu",
          "Settings.RegisterProxySetting", "ScrollUtil.AddInitializedFrameCallback",
          "TooltipDataProcessor.AddTooltipPreCall", "TooltipDataProcessor.AddTooltipPostCall",
          "TooltipDataProcessor.AddLinePreCall", "TooltipDataProcessor.AddLinePostCall",
          "EventUtil.ContinueOnAddOnLoaded", "EventUtil.ContinueOnPlayerLogin",
          "EventUtil.ContinueAfterAllEvents", "EventUtil.RegisterOnceFrameEventAndCallback"}) {
      all.emplace(name, Deferred);
      all.emplace(name.substr(0, name.find('.')), Table);
    }
    for (const std::string_view name : optimize::stable_globals()) all.emplace(name, Inert);
    all.erase("mod");  // a likely name for an addon's own table
    return all;
  }();
  const auto found = known.find(path);
  return found != known.end() ? found->second : Unknown;
}

KnownCall known_runtime_member(std::string_view name, bool nested) {
  using enum KnownCall;
  if (nested) return name == "wrap" ? Wrap : name == "measure" ? Measure : Runtime;
  if (name == "trace" || name == "deprecated") return Wrap;
  if (name == "cast") return Cast;
  if (name == "module") return Module;
  if (name == "require") return Require;
  if (name == "define") return Define;
  if (name == "class" || name == "widgetClass") return Class;
  if (name == "super") return Super;
  if (name == "accessors") return Accessors;
  if (name == "createWidget") return CreateWidget;
  if (name == "decorate") return Decorate;
  return name == "register" ? Register : Runtime;
}

KnownMethod known_method(std::string_view name) {
  using enum KnownMethod::Role;
  static const auto known = [] {
    std::unordered_map<std::string_view, KnownMethod> all = {
        {"SetScript", {SetsScript, {}}},
        {"HookScript", {SetsScript, {}}},
        {"Show", {FiresScript, script_word("OnShow")}},
        {"Hide", {FiresScript, script_word("OnHide")}},
        {"CreateFont", {NamesRegion, {}}},
        {"CreateFontString", {NamesRegion, {}}},
        {"CreateTexture", {NamesRegion, {}}},
        {"LibStub", {Fetches, kLibrariesWord}},
        {"GetLibrary", {Fetches, kLibrariesWord}},
        {"NewLibrary", {Creates, kLibrariesWord}},
        {"GetAddon", {Fetches, "<addon>"}},
        {"NewAddon", {Creates, "<addon>"}},
        {"GetLocale", {Fetches, kLocalesWord}},
        {"NewLocale", {Creates, kLocalesWord}},
        {"GetDataObjectByName", {Fetches, "<data object>"}},
        {"NewDataObject", {Creates, "<data object>"}},
        {"GetModule", {FetchesChild, "<module>"}},
        {"NewModule", {CreatesChild, "<module>"}},
        {"GetNamespace", {FetchesChild, "<namespace>"}},
        {"RegisterNamespace", {CreatesChild, "<namespace>"}},
    };
    const auto add = [&](KnownMethod::Role role, std::initializer_list<std::string_view> names) {
      for (const std::string_view each : names) all.emplace(each, KnownMethod{role, {}});
    };
    add(Defers,
        {"SetOnClickHandler", "AddInitializer", "SetInitializer", "SetElementInitializer",
         "NewTimer", "NewTicker", "RegisterEvent", "RegisterUnitEvent", "RegisterBucketEvent",
         "RegisterBucketMessage", "RegisterChatCommand", "RegisterComm", "ScheduleTimer",
         "ScheduleRepeatingTimer", "SecureHookScript", "RawHookScript"});
    add(Keeps,
        {"SetCallback", "RegisterCallback", "RegisterCallbackWithHandle", "RegisterMessage"});
    add(Hooks, {"Hook", "SecureHook", "RawHook"});
    return all;
  }();
  const auto found = known.find(name);
  return found != known.end() ? found->second : KnownMethod{};
}

std::string_view script_word(std::string_view script) {
  return script == "OnShow" ? "<OnShow>" : script == "OnHide" ? "<OnHide>" : "";
}

}  // namespace wowlua::order
