#include "project/language.h"

#include <algorithm>

#include "project/directives.h"
#include "support/path.h"
#include "support/text.h"
#include "version.h"

namespace wowlua {
namespace {

struct ProfileKey {
  const char* name;
  Value dev;
  Value test;
  Value release;
};

Value profile_keys(const ResolvedProfile& profile) {
  const auto text = [](const char* value) { return Value::of(std::string(value)); };
  const Value yes = Value::boolean(true);
  const Value no = Value::boolean(false);
  Value keys;
  for (const ProfileKey& key : std::initializer_list<ProfileKey>{
           {"debug", yes, yes, no},
           {"assertions", yes, yes, no},
           {"log-level", text("debug"), text("trace"), text("warn")},
           {"instrument", text("decorated"), text("none"), text("none")},
           {"runtime-checks", text("exports"), text("all"), text("none")},
           {"reflection", text("decorated"), text("all"), text("decorated")},
           {"profile-errors", no, no, no},
           {"profile-garbage", no, no, no},
       }) {
    const Json& given = profile.settings[key.name];
    keys[key.name] = given                    ? to_value(given)
                     : profile.release        ? key.release
                     : profile.base == "test" ? key.test
                                              : key.dev;
  }
  keys["minified"] = Value::boolean(profile.profile.compile.minify != MinifyPasses{});
  keys["release"] = Value::boolean(profile.release);
  return keys;
}

std::string camel_case(std::string_view name) {
  std::string result;
  for (const std::string_view word : split(name, "-_")) {
    const bool raise = !result.empty() && word[0] >= 'a' && word[0] <= 'z';
    result.append(1, raise ? static_cast<char>(word[0] - 'a' + 'A') : word[0])
        .append(word.substr(1));
  }
  return result;
}

}  // namespace

Value to_value(const Json& json) {
  switch (json.kind) {
    case Json::Kind::Absent:
    case Json::Kind::Null: return {};
    case Json::Kind::Boolean: return Value::boolean(json.flag_or(false));
    case Json::Kind::Number: return Value::of(json.number);
    case Json::Kind::String: return Value::of(json.text);
    case Json::Kind::Array:
    case Json::Kind::Object: break;
  }
  std::vector<const Json*> items;
  items.reserve(json.items.size());
  for (const Json& item : json.items) items.push_back(&item);
  std::ranges::stable_sort(items, [](auto a, auto b) { return a->key < b->key; });
  Value table{Value::Type::Table};
  for (const Json* item : items) {
    if (json.kind == Json::Kind::Object) table.keys.push_back(item->key);
    table.items.push_back(to_value(*item));
  }
  return table;
}

Value feature_flags(const Json& manifest, const std::set<std::string>& enabled) {
  Value flags{Value::Type::Table};
  for (const Json& feature : manifest["features"].items) {
    if (feature.key == "default") continue;
    flags[camel_case(feature.key)] = Value::boolean(enabled.contains(feature.key));
  }
  return flags;
}

Language read_language(const Json& manifest, const ResolvedProfile& profile,
                       const std::set<std::string>& features, const Project& project) {
  const Json& package = manifest["package"];
  const Json& build = manifest["build"];
  Value addon;
  addon["name"] = Value::of(project.name);
  addon["package"] = Value::of(package["name"].text_or(lowercase(project.name)));
  for (const char* key : {"version", "license", "homepage"}) addon[key] = to_value(package[key]);
  addon["authors"] = package["authors"] ? to_value(package["authors"]) : Value::list({});
  addon["meta"] = manifest["addon"]["meta"] ? to_value(manifest["addon"]["meta"]) : Value::list({});

  Language language;
  Value& settings = language.settings;
  settings["addon"] = std::move(addon);
  settings["profile"] = profile_keys(profile);
  const Json& history = manifest["stdlib"]["log"]["history-size"];
  settings["profile"]["log-history"] = Value::of(history ? history.number : 500);
  Value about;
  about["profile"] = Value::of(profile.profile.name);
  about["debug"] = settings["profile"]["debug"];
  about["bundled"] = Value::boolean(profile.profile.bundle);
  about["minify"] =
      Value::of(profile.settings["minify"].text_or(profile.release ? "strip" : "none"));
  about["compiler"] = Value::of(std::string(tool_version()));
  about["dirty"] = Value::boolean(false);
  for (const char* key : {"commit", "target"}) about[key] = {};
  settings["build"] = std::move(about);
  Json config = manifest["config"] ? manifest["config"] : Json::object();
  if (profile.settings["config"]) config.merge(profile.settings["config"]);
  settings["config"] = to_value(config);
  settings["features"] = feature_flags(manifest, features);

  language.shared_flavors = build["flavor-mode"].text == "shared";
  language.full_meta = manifest["meta"]["runtime"].text == "full";
  language.expose_meta = manifest["addon"]["expose-meta"].text;
  language.keep = build["keep"].texts();
  language.asset_patterns = build["assets"].texts();
  language.locales_folder = normalize_path(build["locales-dir"].text_or("locales"));
  language.base_locale = build["locale-base"].text_or("enUS");
  language.all_locales = build["locales"].text == "all";
  return language;
}

Value flavor_settings(const Language& language, const Project& project, const FlavorPlan& flavor) {
  Value settings = language.settings;
  Value addon = settings["addon"];
  const Value none = Value::list({});
  addon["title"] = Value::of(project.name);
  addon["notes"] = {};
  for (const char* key : {"flavors", "savedVariables", "savedVariablesPerCharacter"})
    addon[key] = none;
  addon["dependencies"]["required"] = none;
  addon["dependencies"]["optional"] = none;
  for (const FlavorPlan& each : project.flavors) {
    addon["flavors"].items.push_back(Value::of(std::string(flavor_name(each.id))));
  }
  settings["build"]["version"] = addon["version"];
  settings["profile"]["saved-variables-first"] = Value::boolean(false);
  settings["profile"]["load-on-demand"] = Value::boolean(false);
  for (const TocField& field : flavor.fields) {
    const Directive* directive = find_directive(field.key);
    const std::string_view key = directive == nullptr ? "" : directive->key;
    const auto extend = [&](Value& list) {
      for (std::string& name : list_items(field.value))
        list.items.push_back(Value::of(std::move(name)));
    };
    const Value flag = Value::boolean(field.value == "1" || field.value == "true");
    if (key == "Title") addon["title"] = Value::of(field.value);
    if (key == "Notes") addon["notes"] = Value::of(field.value);
    if (key == "Version") settings["build"]["version"] = Value::of(field.value);
    if (key == "SavedVariables") extend(addon["savedVariables"]);
    if (key == "SavedVariablesPerCharacter") extend(addon["savedVariablesPerCharacter"]);
    if (key == "Dependencies") extend(addon["dependencies"]["required"]);
    if (key == "OptionalDeps") extend(addon["dependencies"]["optional"]);
    if (key == "LoadSavedVariablesFirst") settings["profile"]["saved-variables-first"] = flag;
    if (key == "LoadOnDemand") settings["profile"]["load-on-demand"] = flag;
  }
  if (addon["version"].type == Value::Type::Nil) addon["version"] = settings["build"]["version"];
  if (!language.shared_flavors) {
    settings["flavor"] = Value::of(std::string(flavor_name(flavor.id)));
    addon["interface"] = none;
    for (const uint32_t number : flavor.interfaces)
      addon["interface"].items.push_back(Value::of(number));
  }
  settings["addon"] = std::move(addon);
  return settings;
}

}  // namespace wowlua
