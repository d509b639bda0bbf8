#include "project/manifest.h"

#include <fmt/core.h>

#include "project/language.h"
#include "project/model.h"
#include "project/pkgmeta.h"
#include "project/semver.h"
#include "project/validate.h"
#include "support/text.h"

namespace wowlua {
namespace {

// Comes first, as a manifest for a later level may hold keys that we do not know.
bool check_language_level(const Json& requirement, Report& report) {
  if (requirement.kind != Json::Kind::String) return true;
  const std::optional<bool> suffices = language_level_suffices(requirement.text);
  if (!suffices) {
    report.fail("E4002", "`package.wowlua` is not a version requirement", requirement.span,
                "write it like `^0.13` or `>=0.12, <0.14`");
  } else if (!*suffices) {
    report.fail("E4300",
                fmt::format("the package needs language level {}, and this wowlua reads {}",
                            requirement.text, kLanguageLevel),
                requirement.span);
  }
  return suffices.value_or(false);
}

std::string pascal_case(std::string_view name) {
  std::string result;
  for (const std::string_view word : split(name, "-")) {
    result += word[0] >= 'a' ? static_cast<char>(word[0] - 'a' + 'A') : word[0];
    result += word.substr(1);
  }
  return result.empty() ? std::string(name) : result;
}

// Folds `.pkgmeta` into the manifest. Each setting may come from only one of the two.
void apply_pkgmeta(Snapshot& snapshot, Json& manifest, Report& report) {
  const Pkgmeta pkgmeta = read_pkgmeta(snapshot);
  const auto set = [&](const char* section, const char* key, Json value) {
    if (const Json& own = manifest[section][key]) {
      report.fail("E4005", fmt::format("`{}.{}` is also set by .pkgmeta", section, key),
                  own.key_span);
    }
    manifest.member(section).set(key, std::move(value));
  };
  if (!pkgmeta.package_as.empty()) set("addon", "name", Json(pkgmeta.package_as));
  if (!pkgmeta.ignore.empty()) set("build", "exclude", Json(pkgmeta.ignore));
  for (const std::string& pattern : pkgmeta.plain_copy) {
    for (const auto& [section, key] : {std::pair("build", "assets"), {"compat", "plain-copy"}}) {
      Json& list = manifest.member(section).member(key);
      list.kind = Json::Kind::Array;
      list.items.emplace_back(pattern);
    }
  }
}

void add_flavors(const Json& manifest, Project& project, LoadedProject& loaded, Report& report) {
  Json standard;
  standard.add("standard", Json::object());
  for (const Json& flavor : (manifest["flavors"] ? manifest["flavors"] : standard).items) {
    const FlavorId id = find_flavor(flavor.key).value_or(0);
    project.flavors.push_back({id, flavor["interface"].integers()});
    if (flavor["interface"] && flavor["interface"].items.empty()) {
      report.fail("E4318", fmt::format("the flavor `{}` has no interface number", flavor.key),
                  flavor["interface"].span, "list one, or remove the key to get the current one");
    }
    loaded.client_folders.push_back(flavor["client-folders"] ? flavor["client-folders"].texts()
                                                             : default_client_folders(id));
  }
}

}  // namespace

const Json& for_flavor(const Json& map, FlavorId flavor) {
  for (const Json& member : map.items) {
    if (find_flavor(member.key) == flavor) return member;
  }
  return map[""];
}

FlavorSet listed_flavors(const Json& names) {
  FlavorSet flavors = names ? 0 : ~FlavorSet{0};
  for (const Json& name : names.items) flavors |= flavor_bit(find_flavor(name.text).value_or(0));
  return flavors;
}

void read_manifest_project(Snapshot& snapshot, const ProjectRequest& request, std::string_view text,
                           LoadedProject& loaded) {
  Report report{request.manifest, loaded.diagnostics};
  Json manifest = parse_json(text, request.manifest);
  if (!check_language_level(manifest["package"]["wowlua"], report)) return;
  if (manifest["compat"]["pkgmeta"].flag_or(false)) {
    if (!validate_manifest(manifest, report)) return;
    apply_pkgmeta(snapshot, manifest, report);
  }
  if (!validate_manifest(manifest, report)) return;
  for (const Json& lint : manifest["check"]["lints"].items) {
    loaded.lints[lint.key] = lint.text == "allow"  ? LintLevel::Allow
                             : lint.text == "deny" ? LintLevel::Deny
                                                   : LintLevel::Warn;
  }
  check_manifest(manifest, report);
  const ResolvedProfile profile = resolve_profile(manifest, request.profile, report);
  const std::set<std::string> features = enabled_features(manifest, request, report);
  if (!has_errors(loaded.diagnostics)) check_supported(manifest, features, report);
  if (has_errors(loaded.diagnostics)) return;

  Project& project = loaded.project.emplace();
  project.name = manifest["addon"]["name"].text_or(pascal_case(manifest["package"]["name"].text));
  project.profile = profile.profile;
  const std::string layout = manifest["build"]["toc-layout"].text;
  if (layout == "single") project.toc_layout = TocLayout::Single;
  if (layout == "per-flavor") project.toc_layout = TocLayout::PerFlavor;
  add_flavors(manifest, project, loaded, report);
  loaded.new_lock = pin_interfaces(snapshot, project, loaded.diagnostics);
  add_fields(snapshot, manifest, profile.release, project, report);
  loaded.language = read_language(manifest, profile, features, project);
  add_files(snapshot, manifest, profile, requested_flavors(project, request), project,
            loaded.entry_places, report);
}

}  // namespace wowlua
