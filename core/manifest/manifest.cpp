#include "manifest/manifest.h"

#include <format>
#include <tuple>

#include "json/decode.h"
#include "manifest/semver.h"
#include "manifest/validate.h"
#include "support/text.h"
#include "toc/directives.h"

namespace wowlua {

// The templates of json/decode.h look for this in the namespace of LineMode.
static void decode_into(const Json& json, LineMode& mode) {
  decode_word(json, mode, {"preserve", "statement", "pretty"});
}

}  // namespace wowlua

namespace wowlua::manifest {
namespace {

// Comes before the schema, as a manifest for a later level may hold keys that we do not know.
bool check_language_level(const Json& requirement, Report& report) {
  if (requirement.kind != Json::Kind::String) return true;
  const std::optional<bool> suffices = language_level_suffices(requirement.text);
  if (!suffices) {
    report.fail(E4002, "`package.wowlua` is not a version requirement", requirement.span,
                "write it like `^0.13` or `>=0.12, <0.14`");
  } else if (!*suffices) {
    report.fail(E4300,
                std::format("the package needs language level {}, and this wowlua reads {}",
                            requirement.text, kLanguageLevel),
                requirement.span);
  }
  return suffices.value_or(false);
}

// In `overrides`, null removes a value.
std::vector<TocSetting> toc_settings(Json addon, const Json& overrides) {
  addon.merge(overrides);
  std::vector<TocSetting> settings;
  const auto add_each = [&](const std::string& prefix, const Json& object) {
    for (const Json& each : object.items)
      settings.push_back({prefix + each.key, each.text, each.span});
  };
  for (const toc::Directive& directive : toc::directives()) {
    const Json& value = addon[directive.manifest_key];
    std::string text =
        directive.kind == toc::DirectiveKind::Variables ? join(value.texts(), ", ") : value.text;
    if (directive.kind == toc::DirectiveKind::Flag) text = value.flag_or(false) ? "1" : "";
    if (directive.kind == toc::DirectiveKind::State && text != "disabled") text.clear();
    if (directive.kind == toc::DirectiveKind::Localized) {
      add_each(std::string(directive.key), value);
    } else if (value || overrides[directive.manifest_key]) {
      settings.push_back({std::string(directive.key),
                          text.empty() ? std::nullopt : std::optional(text), value.span});
    }
  }
  add_each("", addon["toc-extra"]);
  return settings;
}

}  // namespace

// These are static rather than in the unnamed namespace, where the templates would not find them.
static void decode_into(const Json& json, PackageKind& kind) {
  decode_word(json, kind, {"addon", "library", "lua-library", "types"});
}

static void decode_into(const Json& json, TocLayout& layout) {
  decode_word(json, layout, {"auto", "single", "per-flavor"});
}

static void decode_into(const Json& json, LintLevel& level) {
  decode_word(json, level, {"allow", "warn", "deny"});
}

static void decode_into(const Json& json, SourceKeys& source) {
  decode_into<SourceKeys>(json, source);
  if (json.kind == Json::Kind::String) source.version.given = true;
}

static void decode_into(const Json& json, OtherAddon& addon) {
  *addon.name = json.text;
  decode_into<OtherAddon>(json, addon);
}

static void decode_into(const Json& addon, TocSettings& toc) {
  toc.common = toc_settings(addon, {});
  for (const Json& overrides : addon["flavor-overrides"].items) {
    toc.overridden.push_back({toc_settings(addon, overrides), true, overrides.key});
  }
}

Manifest decode_manifest(const Json& json, const std::string& path) {
  Manifest manifest{{.exists = true}, {}, json.span};
  Report report{path, manifest.problems};
  if (check_language_level(json["package"]["wowlua"], report) && validate_manifest(json, report)) {
    decode_into<ManifestKeys>(json, manifest);
  }
  return manifest;
}

SharedManifest SourceTree::manifest(const std::string& path) {
  return std::make_shared<const Manifest>(parse_file(*this, path, decode_manifest));
}

ProfileKeys built_in_profile(std::string_view name) {
  ProfileKeys keys;
  if (name == "test") {
    *keys.log_level = "trace";
    *keys.instrument = "none";
    *keys.runtime_checks = *keys.reflection = "all";
  } else if (name == "release") {
    *keys.minify = "strip";
    *keys.bundle = *keys.inline_calls = *keys.dead_code = true;
    *keys.debug = *keys.assertions = false;
    *keys.log_level = "warn";
    *keys.instrument = *keys.runtime_checks = "none";
  }
  return keys;
}

std::optional<Remote> SourceKeys::remote() const {
  if (!git.given && !svn.given) return std::nullopt;
  Remote remote{
      .svn = svn.given, .url = git.value_or(*svn), .subdir = *subdir, .submodules = *submodules};
  for (const Located<std::string>& selector : LocatedStrings{tag, branch, rev}) {
    if (selector.given) std::tie(remote.selector, remote.ref) = std::tie(selector.name, *selector);
  }
  return remote;
}

Strings BuildKeys::all_load_lines() const {
  Strings lines;
  for (const auto& line : *load_order) lines.push_back(*line);
  for (const auto& order : *flavor_load_order) {
    for (const auto& line : *order) lines.push_back(*line);
  }
  return lines;
}

std::string_view TargetKeys::site_key() const {
  return *type == "curseforge"     ? "X-Curse-Project-ID"
         : *type == "wowinterface" ? "X-WoWI-ID"
         : *type == "wago"         ? "X-Wago-ID"
                                   : "";
}

std::string Manifest::addon_name(const std::string& pkgmeta_name) const {
  const std::string derived = camel_case(*package->name, true);
  return addon->name.value_or(!pkgmeta_name.empty() ? pkgmeta_name
                              : derived.empty()     ? *package->name
                                                    : derived);
}

void Manifest::inherit(const Manifest& root) {
  const auto put_under = [](auto& own, auto base) {
    if (!base.given) return;
    overlay(base, own);
    own = std::move(base);
  };
  put_under(profiles, root.profiles);
  put_under(minify_levels, root.minify_levels);
  put_under(config, root.config);
  put_under(lints, root.lints);
  put_under(compat->packager_keywords, root.compat->packager_keywords);
  put_under(compat->per_game, root.compat->per_game);
  put_under(compat->nolib_package, root.compat->nolib_package);
  overlay(build->out, root.build->out);

  // Addons that share a zip are built for the root's targets, but are not its project on any site.
  auto shared = root.publish;
  const bool shares_zip = root.follows_packager() ||
                          shared->bundle_all->value_or(shared->bundle_all.given) ||
                          (*root.compat->pkgmeta && !package.given);
  for (auto& target : *shared->targets) {
    if (shares_zip) target->project_id = {};
  }
  if (shares_zip || !root.package.given) put_under(publish, shared);
}

std::string camel_case(std::string_view name, bool raise_first) {
  std::string result;
  for (const std::string_view word : split(name, "-_")) {
    const bool raise = (raise_first || !result.empty()) && word[0] >= 'a' && word[0] <= 'z';
    result += raise ? static_cast<char>(word[0] - 'a' + 'A') : word[0];
    result += word.substr(1);
  }
  return result;
}

}  // namespace wowlua::manifest
