#include "project/manifest.h"

#include <format>

#include "project/language.h"
#include "project/lock.h"
#include "project/model.h"
#include "project/semver.h"
#include "project/toc_switches.h"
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
                std::format("the package needs language level {}, and this wowlua reads {}",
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
void apply_pkgmeta(const Membership& pkgmeta, Json& manifest, Report& report) {
  const auto check = [&](const char* section, const char* key, bool set) {
    const Json& own = manifest[section][key];
    if (!own || !set || !manifest["compat"]["pkgmeta"].flag_or(false)) return;
    report.fail("E4005", std::format("`{}.{}` is also set by .pkgmeta", section, key),
                own.key_span);
  };
  check("addon", "name", !pkgmeta.name.empty());
  check("build", "exclude", !pkgmeta.ignore.empty());
  for (const std::string& pattern : pkgmeta.plain_copy) {
    for (const auto& [section, key] : {std::pair("build", "assets"), {"compat", "plain-copy"}}) {
      Json& list = manifest.member(section).member(key);
      list.kind = Json::Kind::Array;
      list.items.emplace_back(pattern);
    }
  }
}

void add_flavors(const Json& manifest, Project& project, LoadedProject& loaded, Report& report) {
  for (const Json& flavor : targeted_flavors(manifest).items) {
    const FlavorId id = find_flavor(flavor.key).value_or(0);
    project.flavors.push_back({id, flavor["interface"].integers()});
    if (flavor["interface"] && flavor["interface"].items.empty()) {
      report.fail("E4318", std::format("the flavor `{}` has no interface number", flavor.key),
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

const Json& targeted_flavors(const Json& manifest) {
  static const Json kStandard = parse_json(R"({"standard": {}})", "");
  return manifest["flavors"] ? manifest["flavors"] : kStandard;
}

std::optional<Json> parse_manifest(std::string_view text, Report& report) {
  Json manifest = parse_json(text, report.file);
  if (!check_language_level(manifest["package"]["wowlua"], report)) return std::nullopt;
  if (!validate_manifest(manifest, report)) return std::nullopt;
  return manifest;
}

std::string addon_name(const Json& manifest, const Membership& membership) {
  return manifest["addon"]["name"].text_or(
      membership.name.empty() ? pascal_case(manifest["package"]["name"].text) : membership.name);
}

std::map<std::string, LintLevel> read_lints(const Json& manifest) {
  std::map<std::string, LintLevel> lints;
  for (const Json& lint : manifest["check"]["lints"].items) {
    lints[lint.key] = lint.text == "allow"  ? LintLevel::Allow
                      : lint.text == "deny" ? LintLevel::Deny
                                            : LintLevel::Warn;
  }
  return lints;
}

void read_manifest_project(Snapshot& snapshot, const ProjectRequest& request, std::string_view text,
                           LoadedProject& loaded) {
  const Membership& membership = request.membership;
  Report report{request.manifest, loaded.diagnostics};
  Json manifest = parse_manifest(text, report).value_or(Json());
  if (!manifest) return;
  if (!manifest["package"] && manifest["workspace"]) {
    throw Failure{error("E4002", "the workspace has no members", {request.manifest})};
  }
  check_manifest(manifest, report, membership.inherits);
  apply_pkgmeta(membership, manifest, report);
  if (membership.inherits) {
    inherit(manifest, parse_json(snapshot.repository().root_manifest(), request.manifest));
  }
  loaded.lints = read_lints(manifest);
  Project project{addon_name(manifest, membership)};
  const ResolvedProfile profile = start_project(manifest, request, project, report);
  const std::set<std::string> features = enabled_features(manifest, request, report);
  if (!has_errors(loaded.diagnostics)) check_supported(manifest, report);
  if (has_errors(loaded.diagnostics)) return;

  const std::string layout = manifest["build"]["toc-layout"].text;
  if (layout == "single") project.toc_layout = TocLayout::Single;
  if (layout == "per-flavor") project.toc_layout = TocLayout::PerFlavor;
  add_flavors(manifest, project, loaded, report);
  const Lock lock(snapshot, kLockFile, loaded.diagnostics);
  for (FlavorPlan& flavor : project.flavors) {
    if (flavor.interfaces.empty()) flavor.interfaces = lock.interfaces(flavor.id);
  }
  project.keywords.version = build_version(snapshot, manifest, request, profile.release, report);
  add_fields(snapshot, manifest, project, report);
  for (FlavorPlan& flavor : project.flavors)
    decide_switches(snapshot, project.keywords, flavor.fields, {report.file});
  loaded.language = read_language(manifest, profile, features, project);
  const Dependencies dependencies(snapshot, manifest, features, request, report);
  add_files(snapshot, manifest, profile, request, dependencies, project, loaded.entry_places,
            report);
  if (!has_errors(loaded.diagnostics)) dependencies.add_to(loaded, project);
  loaded.project = std::move(project);
}

}  // namespace wowlua
