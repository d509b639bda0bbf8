#include "order/known_calls.h"

#include <unordered_map>
#include <unordered_set>

#include "optimize/stable_globals.h"

namespace wowlua {

KnownCall known_global(std::string_view path) {
  using enum KnownCall;
  static const auto known = [] {
    std::unordered_map<std::string_view, KnownCall> all = {
        {"pcall", Protected},
        {"securecall", Protected},
        {"securecallfunction", Protected},
        {"xpcall", Protected},
        {"sort", CallsBack},
        {"table.sort", CallsBack},
        {"gsub", CallsBack},
        {"string.gsub", CallsBack},
        {"table.foreach", CallsBack},
        {"table.foreachi", CallsBack},
        {"print", Inert},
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
         {"C_Timer.After", "hooksecurefunc", "RunNextFrame",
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
    for (const std::string_view name : stable_globals()) all.emplace(name, Inert);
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
  return name == "decorate" || name == "register" ? Decorate : Runtime;
}

bool is_deferred_method(std::string_view name) {
  // clang-format off
  static const std::unordered_set<std::string_view> methods = {
      "SetScript", "HookScript", "SetOnClickHandler", "SetCallback", "AddInitializer",
      "SetInitializer", "SetElementInitializer", "NewTimer", "NewTicker", "RegisterCallback",
      "RegisterCallbackWithHandle", "RegisterEvent", "RegisterUnitEvent", "RegisterMessage",
      "RegisterBucketEvent", "RegisterBucketMessage", "RegisterChatCommand", "RegisterComm",
      "ScheduleTimer", "ScheduleRepeatingTimer", "Hook", "SecureHook", "RawHook",
      "SecureHookScript", "RawHookScript"};
  // clang-format on
  return methods.contains(name);
}

}  // namespace wowlua
