#include "project/language.h"

#include <algorithm>

#include "support/text.h"
#include "version.h"

namespace wowlua::project {
namespace {

Value profile_settings(const Manifest& manifest, const ResolvedProfile& profile) {
  const ProfileKeys& keys = profile.keys;
  Value settings;
  settings["debug"] = Value::boolean(*keys.debug);
  settings["assertions"] = Value::boolean(*keys.assertions);
  settings["log-level"] = Value::of(*keys.log_level);
  settings["log-history"] = Value::of(*manifest.log_history);
  settings["instrument"] = Value::of(*keys.instrument);
  settings["runtime-checks"] = Value::of(*keys.runtime_checks);
  settings["reflection"] = Value::of(*keys.reflection);
  settings["profile-errors"] = Value::boolean(*keys.profile_errors);
  settings["profile-garbage"] = Value::boolean(*keys.profile_garbage);
  settings["minified"] = Value::boolean(profile.profile.compile.minify != MinifyPasses{});
  settings["release"] = Value::boolean(profile.release);
  return settings;
}

Value text_or_nil(const json::Located<std::string>& key) {
  return key.given ? Value::of(*key) : Value();
}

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

}  // namespace

Value package_settings(const Manifest& manifest, const Json& config_changes,
                       const std::set<std::string>& features) {
  Value settings;
  Json config = *manifest.config;
  config.merge(config_changes);
  settings["config"] = to_value(config);
  Value& flags = settings["features"] = Value::list({});
  for (const std::string& name : manifest.features->names()) {
    if (name != "default") flags[camel_case(name, false)] = Value::boolean(features.contains(name));
  }
  return settings;
}

Language read_language(const Manifest& manifest, const ResolvedProfile& profile,
                       const std::set<std::string>& features, const Project& project) {
  Value settings = package_settings(manifest, *profile.keys.config, features);
  settings["profile"] = profile_settings(manifest, profile);
  const PackageKeys& package = *manifest.package;
  Value& addon = settings["addon"];
  addon["name"] = Value::of(project.name);
  addon["package"] = Value::of(package.name.value_or(lowercase(project.name)));
  addon["version"] = text_or_nil(package.version);
  addon["license"] = text_or_nil(package.license);
  addon["homepage"] = text_or_nil(package.homepage);
  addon["authors"] = to_value(Json(*package.authors));
  addon["meta"] = to_value(*manifest.addon->meta);
  Value& about = settings["build"];
  about["profile"] = Value::of(profile.profile.name);
  about["debug"] = Value::boolean(*profile.keys.debug);
  about["bundled"] = Value::boolean(profile.profile.bundle);
  about["minify"] = Value::of(*profile.keys.minify);
  about["compiler"] = Value::of(std::string(tool_version()));
  about["dirty"] = Value::boolean(false);
  for (const char* key : {"commit", "target"}) about[key] = {};

  const BuildKeys& build = *manifest.build;
  return {.settings = std::move(settings),
          .shared_flavors = *build.flavor_mode == "shared",
          .full_meta = *manifest.meta_runtime == "full",
          .expose_meta = *manifest.addon->expose_meta,
          .keep = *build.keep,
          .asset_patterns = *build.assets,
          .locales_folder = *build.locales_dir,
          .base_locale = *build.locale_base,
          .all_locales = *build.locales == "all"};
}

Value flavor_settings(const Language& language, const Project& project, const FlavorPlan& flavor) {
  Value settings = language.settings;
  Value addon = settings["addon"];
  const Value none = Value::list({});
  addon["title"] = Value::of(project.name);
  addon["notes"] = {};
  addon["flavors"] = to_value(Json(flavor_names(project)));
  for (const char* key : {"savedVariables", "savedVariablesPerCharacter"}) addon[key] = none;
  addon["dependencies"]["required"] = none;
  addon["dependencies"]["optional"] = none;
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
    addon["interface"] = to_value(Json(flavor.interfaces));
  }
  settings["addon"] = std::move(addon);
  return settings;
}

}  // namespace wowlua::project
