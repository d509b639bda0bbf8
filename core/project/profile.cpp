#include "project/profile.h"

#include <algorithm>
#include <format>
#include <map>

#include "support/suggest.h"

namespace wowlua {
namespace {

struct Pass {
  std::string_view name;
  bool MinifyPasses::* enabled;
  size_t first_preset;
};

constexpr std::string_view kPresets[] = {"none", "strip", "compact", "rename", "max"};
constexpr std::string_view kProfiles[] = {"dev", "test", "release"};
constexpr Pass kPasses[] = {
    {"strip-comments", &MinifyPasses::strip_comments, 1},
    {"strip-whitespace", &MinifyPasses::strip_whitespace, 1},
    {"simplify", &MinifyPasses::simplify, 1},
    {"compact", &MinifyPasses::compact, 2},
    {"shorten-literals", &MinifyPasses::shorten_literals, 2},
    {"rename-locals", &MinifyPasses::rename_locals, 3},
    {"dedupe-strings", &MinifyPasses::dedupe_strings, 3},
    {"rename-private", &MinifyPasses::rename_private, 4},
};

// Profiles or minify levels: some are built in, and each may name the one that it starts from.
class Lineage {
 public:
  Lineage(const Json& defined, std::span<const std::string_view> built_in, std::string_view link,
          std::string_view noun, Report& report)
      : names_(built_in.begin(), built_in.end()), link_(link), noun_(noun), report_(report) {
    for (const std::string& name : names_) known_[name] = nullptr;
    for (const Json& item : defined.items) {
      if (!known_.contains(item.key)) names_.push_back(item.key);
      known_[item.key] = &item;
    }
    // Each is passed once: a walk stops at the first that an earlier walk has seen.
    std::map<const Json*, const Json*> reached_from;
    for (const Json& start : defined.items) {
      const Json* at = &start;
      while (at && reached_from.emplace(at, &start).second) {
        const Json& base = (*at)[link_];
        at = base && check(base) ? known_[base.text] : nullptr;
      }
      if (at && reached_from[at] == &start) {
        report_.fail("E4007", std::format("the {} `{}` {} itself", noun_, at->key, link_),
                     (*at)[link_].span);
      }
    }
  }

  bool check(const Json& name) {
    if (known_.contains(name.text)) return true;
    report_.fail("E4006", std::format("there is no {} `{}`", noun_, name.text), name.span,
                 suggest(name.text, names_));
    return false;
  }

  // The definitions behind `name`, base first. Leaves in `name` where the chain starts.
  std::vector<const Json*> chain(std::string& name) const {
    std::vector<const Json*> layers;
    for (auto at = known_.find(name); at != known_.end() && at->second; at = known_.find(name)) {
      layers.push_back(at->second);
      if (!(*at->second)[link_] || layers.size() > known_.size()) break;
      name = (*at->second)[link_].text;
    }
    std::ranges::reverse(layers);
    return layers;
  }

 private:
  std::map<std::string, const Json*> known_;
  std::vector<std::string> names_;
  std::string_view link_;
  std::string_view noun_;
  Report& report_;
};

void check_passes(const Json& levels, Report& report) {
  std::vector<std::string> names;
  for (const Pass& pass : kPasses) names.emplace_back(pass.name);
  for (const Json& level : levels.items) {
    for (const Json& pass : level["passes"].items) {
      if (std::ranges::count(names, pass.text) > 0) continue;
      report.fail("E6003", std::format("there is no minification pass `{}`", pass.text), pass.span,
                  suggest(pass.text, names));
    }
  }
}

MinifyPasses level_passes(const Json& defined, const Lineage& levels, std::string name) {
  const std::vector<const Json*> layers = levels.chain(name);
  // A level that takes a preset's name replaces the preset.
  const auto preset = static_cast<size_t>(std::ranges::find(kPresets, name) - kPresets);
  MinifyPasses passes;
  for (const Pass& pass : kPasses) {
    passes.*pass.enabled = (!defined[name] && preset >= pass.first_preset) ||
                           std::ranges::any_of(layers, [&](const Json* layer) {
                             return std::ranges::count((*layer)["passes"].texts(), pass.name) > 0;
                           });
  }
  return passes;
}

void check_uses(const Json& manifest, Lineage& profiles, Lineage& levels, Report& report) {
  for (const Json& profile : manifest["profiles"].items) {
    if (!profile["inherits"] && std::ranges::count(kProfiles, profile.key) == 0) {
      report.fail("E4315",
                  std::format("the profile `{}` does not say what it inherits", profile.key),
                  profile.key_span, R"(add "inherits": "dev" or "inherits": "release")");
    }
    if (profile["minify"]) levels.check(profile["minify"]);
    check_config(manifest["config"], profile["config"], report);
  }
  for (const Json& target : manifest["publish"]["targets"].items) {
    if (target["profile"]) profiles.check(target["profile"]);
    if (target["minify"]) levels.check(target["minify"]);
  }
}

}  // namespace

void check_config(const Json& base, const Json& changes, Report& report) {
  std::map<std::string_view, const Json*> known;
  if (changes.items.empty()) return;
  for (const Json& item : base.items) known[item.key] = &item;
  for (const Json& change : changes.items) {
    const auto found = known.find(change.key);
    if (found == known.end()) {
      report.fail("E4012", std::format("the top-level `config` has no `{}`", change.key),
                  change.key_span, known.size() < 100 ? suggest(change.key, base.keys()) : "");
    } else if (found->second->kind != change.kind) {
      report.fail("E4012",
                  std::format("`{}` has another type in the top-level `config`", change.key),
                  change.span);
    } else if (change.kind == Json::Kind::Object) {
      check_config(*found->second, change, report);
    }
  }
}

ResolvedProfile resolve_profile(const Json& manifest, const std::string& name, Report& report,
                                const Json& overrides) {
  Lineage profiles(manifest["profiles"], kProfiles, "inherits", "profile", report);
  Lineage levels(manifest["minify-levels"], kPresets, "extends", "minify level", report);
  check_passes(manifest["minify-levels"], report);
  check_uses(manifest, profiles, levels, report);
  if (!profiles.check(Json(name))) return {};

  std::string base = name;
  Json settings;
  for (const Json* layer : profiles.chain(base)) settings.merge(*layer);
  settings.merge(overrides);
  for (const char* key : {"dev-console", "monitor", "capture-errors"}) {
    if (!settings[key].flag_or(false)) continue;
    report.diagnostics.push_back(
        note(std::format("`{}` has no effect: wowlua adds no tools to the game", key),
             report.place(settings[key].key_span)));
  }
  const bool release = base == "release";
  const Json& optimize = settings["optimize"];
  Profile profile{.name = name,
                  .bundle = settings["bundle"].flag_or(release),
                  .minify_libraries = settings["minify-libraries"].flag_or(false),
                  .source_maps = settings["source-maps"].flag_or(true)};
  profile.compile.optimize = {.inline_calls = optimize["inline"].flag_or(release),
                              .cache_globals = optimize["cache-globals"].text_or("off") == "safe",
                              .dead_code = optimize["dead-code"].flag_or(release)};
  profile.compile.minify = level_passes(manifest["minify-levels"], levels,
                                        settings["minify"].text_or(release ? "strip" : "none"));
  const std::string mode = settings["line-mode"].text_or(profile.bundle ? "statement" : "preserve");
  profile.compile.line_mode = mode == "statement" ? LineMode::Statement
                              : mode == "pretty"  ? LineMode::Pretty
                                                  : LineMode::Preserve;
  return {std::move(profile), settings["exclude"].texts(), release, base, settings};
}

std::set<std::string> enabled_features(const Json& manifest, const ProjectRequest& request,
                                       Report& report) {
  std::map<std::string, const Json*> known;
  for (const Json& feature : manifest["features"].items) known[feature.key] = &feature;
  for (const Json& dependency : manifest["dependencies"].items) {
    if (dependency["optional"].flag_or(false)) known["dep:" + dependency.key] = nullptr;
  }
  const std::vector<std::string> names = manifest["features"].keys();
  const auto check = [&](const Json& name) {
    if (known.contains(name.text)) return;
    if (name.text.starts_with("dep:")) {
      report.fail("E4314", std::format("`{}` is not an optional dependency", name.text.substr(4)),
                  name.span);
    } else {
      report.fail("E4314", std::format("there is no feature `{}`", name.text), name.span,
                  suggest(name.text, names));
    }
  };
  for (const Json& feature : manifest["features"].items)
    std::ranges::for_each(feature.items, check);
  for (const std::string& name : request.features) check(Json(name));

  std::vector<std::string> pending = request.features;
  if (request.default_features) pending.emplace_back("default");
  std::set<std::string> enabled;
  for (size_t i = 0; i < pending.size(); ++i) {
    const auto feature = known.find(pending[i]);
    if (feature == known.end() || !enabled.insert(pending[i]).second || !feature->second) continue;
    for (const Json& entry : feature->second->items) pending.push_back(entry.text);
  }
  return enabled;
}

}  // namespace wowlua
