#include "pipeline/meta.h"

#include <chrono>
#include <format>

#include "project/language.h"
#include "support/glob.h"
#include "support/path.h"

namespace wowlua::pipeline {
namespace {

Instruments read_instruments(const LoadedProject& loaded, const Project& project) {
  Value profile = *loaded.language.settings.find("profile");
  const auto coverage = [&](const char* key) {
    const std::string& word = profile[key].text;
    return word == "all"       ? Coverage::All
           : word == "exports" ? Coverage::Exports
           : word == "none"    ? Coverage::None
                               : Coverage::Decorated;
  };
  return {.profile = coverage("instrument"),
          .checks = coverage("runtime-checks"),
          .reflection = coverage("reflection"),
          .profile_errors = profile["profile-errors"].number != 0,
          .profile_garbage = profile["profile-garbage"].number != 0,
          .trace = profile["log-level"].text == "trace",
          .rename_private = project.profile.compile.minify.rename_private};
}

}  // namespace

bool reads_setting(const std::vector<ValuePath>& paths, const ValuePath& wanted) {
  return std::ranges::any_of(paths, [&](const ValuePath& path) {
    const auto [a, b] = std::mismatch(path.begin(), path.end(), wanted.begin(), wanted.end());
    return a == path.end() || b == wanted.end();
  });
}

Meta::Meta(const Stage& stage)
    : stage_(stage),
      settings_(stage.graph, std::bind_front(&Meta::gather, this)),
      instruments_(stage.graph, [this] {
        return hashed(read_instruments(*stage_.loaded.get(), *stage_.project.get()));
      }) {}

Hashed<PerFlavor<Value>> Meta::gather() {
  const Hashed<LoadedProject> loaded = stage_.loaded.get();
  const Hashed<Project> project = stage_.project.get();
  PerFlavor<Value> settings;
  for (const FlavorPlan& flavor : project->flavors) {
    // One text for all flavors can only have one title, so it is the first's.
    const FlavorPlan& described = loaded->language.shared_flavors ? project->flavors[0] : flavor;
    settings.add(flavor_bit(flavor.id),
                 hashed(flavor_settings(loaded->language, *project, described)));
  }
  return hashed(std::move(settings));
}

void Meta::add_assets(const std::vector<ValuePath>& paths, Value& assets) {
  const Hashed<Project> project = stage_.project.get();
  const auto add = [&](const std::string& path) {
    assets[path] =
        Value::of(with_backslashes("Interface/AddOns/" + join_path(project->name, path)));
  };
  for (const ValuePath& path : paths) {
    if (path.empty() || path == ValuePath{"assets"}) {
      std::ranges::for_each(project->assets, add);
    } else if (path[0] != "assets") {
      continue;
    } else if (std::ranges::binary_search(project->assets, path[1])) {
      add(path[1]);
    } else if (stage_.inputs.find(normalize_path(path[1])) == path[1] &&
               GlobSet(stage_.loaded.get()->language.asset_patterns, {.ignore_case = true})
                   .covers(path[1])) {
      assets[path[1]] = Value::boolean(false);
    }
  }
}

PerFlavor<Value> Meta::select(const std::vector<ValuePath>& paths, const Package* package) {
  PerFlavor<Value> result;
  if (paths.empty()) {
    result.add(flavors_of(*stage_.project.get()), hashed(Value{Value::Type::Table}));
    return result;
  }
  // These change often, so only those who name them may depend on them.
  Value build;
  if (reads_setting(paths, {"build", "id"})) build["id"] = Value::of(*stage_.id.get());
  if (reads_setting(paths, {"build", "dirty"}))
    build["dirty"] = Value::boolean(stage_.inputs.repository().is_dirty());
  if (reads_setting(paths, {"build", "timestamp"}))
    build["timestamp"] = Value::of(static_cast<double>(*stage_.time.get()));
  if (reads_setting(paths, {"build", "time"})) {
    build["time"] = Value::of(std::format(
        "{:%FT%TZ}", std::chrono::sys_seconds(std::chrono::seconds(*stage_.time.get()))));
  }
  Value own = package != nullptr ? wowlua::select(package->settings, paths) : Value{};
  if (package == nullptr && reads_setting(paths, {"assets"}))
    add_assets(paths, own["assets"] = {Value::Type::Table});

  const Hashed<PerFlavor<Value>> all = settings_.get();
  for (const auto& [flavors, settings] : all->variants) {
    Value chosen = wowlua::select(*settings, paths);
    for (size_t i = 0; i < build.keys.size(); ++i) chosen["build"][build.keys[i]] = build.items[i];
    for (const char* key : {"config", "features"}) {
      if (package != nullptr && chosen.find(key) != nullptr) chosen[key] = {Value::Type::Table};
    }
    for (size_t i = 0; i < own.keys.size(); ++i) chosen[own.keys[i]] = own.items[i];
    result.add(flavors, hashed(std::move(chosen)));
  }
  return result;
}

}  // namespace wowlua::pipeline
