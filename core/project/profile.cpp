#include "project/profile.h"

#include <algorithm>
#include <format>
#include <map>
#include <span>

#include "json/decode.h"
#include "support/suggest.h"

namespace wowlua::project {
namespace {

struct MinifyPass {
  std::string_view name;
  bool MinifyPasses::* enabled;
  size_t first_preset;
};

constexpr std::string_view kPresets[] = {"none", "strip", "compact", "rename", "max"};
constexpr std::string_view kProfiles[] = {"dev", "test", "release"};
constexpr MinifyPass kPasses[] = {
    {"strip-comments", &MinifyPasses::strip_comments, 1},
    {"strip-whitespace", &MinifyPasses::strip_whitespace, 1},
    {"simplify", &MinifyPasses::simplify, 1},
    {"compact", &MinifyPasses::compact, 2},
    {"shorten-literals", &MinifyPasses::shorten_literals, 2},
    {"rename-locals", &MinifyPasses::rename_locals, 3},
    {"dedupe-strings", &MinifyPasses::dedupe_strings, 3},
    {"rename-private", &MinifyPasses::rename_private, 4},
};

// Profiles or minify levels: some are built in, and each may name a parent that it starts from.
// Making one reports every parent that is unknown or leads round in a circle.
template <class Keys>
class Lineage {
 public:
  using Defined = const json::Located<Keys>*;

  Lineage(const json::Named<Keys>& defined, std::span<const std::string_view> built_in,
          std::string_view noun, json::Report& report)
      : names_(built_in.begin(), built_in.end()), noun_(noun), report_(report) {
    for (const std::string& name : names_) known_[name] = nullptr;
    for (const auto& each : defined) {
      if (!known_.contains(each.name)) names_.push_back(each.name);
      known_[each.name] = &each;
    }
    // Each is passed once: a walk stops at the first that an earlier walk has seen.
    std::map<Defined, Defined> reached_from;
    for (const auto& start : defined) {
      Defined at = &start;
      while (at && reached_from.emplace(at, &start).second) {
        const auto& parent = at->value.parent;
        at = parent.given && check(parent) ? known_[*parent] : nullptr;
      }
      if (!at || reached_from[at] != &start) continue;
      const auto& parent = at->value.parent;
      report_.fail(E4007, std::format("the {} `{}` {} itself", noun_, at->name, parent.name),
                   parent.span);
    }
  }

  // Reports a name that is given and unknown.
  bool check(const json::Located<std::string>& name) {
    if (!name.given || known_.contains(*name)) return true;
    report_.fail(E4006, std::format("there is no {} `{}`", noun_, *name), name.span,
                 suggest(*name, names_));
    return false;
  }

  // The definitions behind `name`, the oldest ancestor first. Leaves that one's name in `name`.
  std::vector<const Keys*> chain(std::string& name) const {
    std::vector<const Keys*> keys;
    for (auto at = known_.find(name); at != known_.end() && at->second; at = known_.find(name)) {
      keys.push_back(&at->second->value);
      if (!keys.back()->parent.given || keys.size() > known_.size()) break;
      name = *keys.back()->parent;
    }
    std::ranges::reverse(keys);
    return keys;
  }

 private:
  std::map<std::string, Defined> known_;
  json::Strings names_;
  std::string_view noun_;
  json::Report& report_;
};

void check_passes(const json::Named<MinifyLevelKeys>& levels, json::Report& report) {
  json::Strings names;
  for (const MinifyPass& pass : kPasses) names.emplace_back(pass.name);
  for (const auto& level : levels) {
    for (const auto& pass : *level->passes) {
      if (std::ranges::contains(names, *pass)) continue;
      report.fail(E6003, std::format("there is no minification pass `{}`", *pass), pass.span,
                  suggest(*pass, names));
    }
  }
}

MinifyPasses level_passes(const Manifest& manifest, const Lineage<MinifyLevelKeys>& levels,
                          std::string name) {
  std::set<std::string_view> listed;
  for (const MinifyLevelKeys* level : levels.chain(name)) {
    for (const auto& pass : *level->passes) listed.insert(*pass);
  }
  // A level that takes a preset's name replaces the preset.
  const auto preset = manifest.minify_levels->find(name)
                          ? 0
                          : static_cast<size_t>(std::ranges::find(kPresets, name) - kPresets);
  MinifyPasses passes;
  for (const MinifyPass& pass : kPasses)
    passes.*pass.enabled = preset >= pass.first_preset || listed.contains(pass.name);
  return passes;
}

}  // namespace

void check_config(const Json& base, const Json& changes, json::Report& report) {
  std::map<std::string_view, const Json*> known;
  if (changes.items.empty()) return;
  for (const Json& item : base.items) known[item.key] = &item;
  for (const Json& change : changes.items) {
    const auto found = known.find(change.key);
    if (found == known.end()) {
      report.fail(E4012, std::format("the top-level `config` has no `{}`", change.key),
                  change.key_span, known.size() < 100 ? suggest(change.key, base.keys()) : "");
    } else if (found->second->kind != change.kind) {
      report.fail(E4012, std::format("`{}` has another type in the top-level `config`", change.key),
                  change.span);
    } else if (change.kind == Json::Kind::Object) {
      check_config(*found->second, change, report);
    }
  }
}

ResolvedProfile resolve_profile(const Manifest& manifest, const std::string& name,
                                json::Report& report, const PublishTarget& target) {
  Lineage<ProfileKeys> profiles(*manifest.profiles, kProfiles, "profile", report);
  Lineage<MinifyLevelKeys> levels(*manifest.minify_levels, kPresets, "minify level", report);
  check_passes(*manifest.minify_levels, report);
  for (const auto& profile : *manifest.profiles) {
    if (!profile->parent.given && !std::ranges::contains(kProfiles, profile.name)) {
      report.fail(E4315,
                  std::format("the profile `{}` does not say what it inherits", profile.name),
                  profile.key_span, R"(add "inherits": "dev" or "inherits": "release")");
    }
    levels.check(profile->minify);
    check_config(*manifest.config, *profile->config, report);
  }
  for (const auto& each : *manifest.publish->targets) {
    profiles.check(each->profile);
    levels.check(each->minify);
  }
  if (!profiles.check({name, true})) return {};

  std::string base = name;
  const std::vector<const ProfileKeys*> chain = profiles.chain(base);
  ProfileKeys keys = built_in_profile(base);
  for (const ProfileKeys* each : chain) json::overlay(keys, *each);
  if (!target.minify.empty()) *keys.minify = target.minify;
  for (const json::Located<bool>& tool :
       std::vector<json::Located<bool>>{keys.dev_console, keys.monitor, keys.capture_errors}) {
    if (!*tool) continue;
    report.diagnostics.push_back(
        note(std::format("`{}` has no effect: wowlua adds no tools to the game", tool.name),
             report.place(tool.key_span)));
  }
  const bool bundle = target.bundle.value_or(*keys.bundle);
  const CompileSettings compile{
      .optimize = {.inline_calls = *keys.inline_calls,
                   .cache_globals = *keys.cache_globals == "safe",
                   .dead_code = *keys.dead_code},
      .minify = level_passes(manifest, levels, *keys.minify),
      .line_mode = keys.line_mode.value_or(bundle ? LineMode::Statement : LineMode::Preserve)};
  return {
      {name, bundle, *keys.minify_libraries, *keys.source_maps, compile}, keys, base == "release"};
}

std::set<std::string> enabled_features(const Manifest& manifest, json::Strings wanted,
                                       bool with_default, json::Report& report) {
  std::map<std::string, json::LocatedStrings> known;  // each with those that it turns on
  for (const auto& feature : *manifest.features) known[feature.name] = *feature;
  for (const auto& dependency : *manifest.dependencies) {
    if (*dependency->optional) known["dep:" + dependency.name].clear();
  }
  const json::Strings names = manifest.features->names();
  const auto check = [&](const json::Located<std::string>& name) {
    if (known.contains(*name)) return;
    if (name->starts_with("dep:")) {
      report.fail(E4314, std::format("`{}` is not an optional dependency", name->substr(4)),
                  name.span);
    } else {
      report.fail(E4314, std::format("there is no feature `{}`", *name), name.span,
                  suggest(*name, names));
    }
  };
  for (const auto& feature : *manifest.features) std::ranges::for_each(*feature, check);
  for (const std::string& name : wanted) check({name});

  if (with_default) wanted.emplace_back("default");
  std::set<std::string> enabled;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const auto feature = known.find(wanted[i]);
    if (feature == known.end() || !enabled.insert(wanted[i]).second) continue;
    for (const auto& each : feature->second) wanted.push_back(*each);
  }
  return enabled;
}

}  // namespace wowlua::project
