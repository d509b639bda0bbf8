
#include <algorithm>
#include <format>

#include "project/manifest.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

constexpr std::pair<std::string_view, std::string_view> kSites[] = {
    {"curseforge", "X-Curse-Project-ID"}, {"wowinterface", "X-WoWI-ID"}, {"wago", "X-Wago-ID"}};

std::string_view site_key(const Json& target) {
  for (const auto& [type, key] : kSites) {
    if (target["type"].text == type) return key;
  }
  return "";
}

bool is_built(const Json& target) {
  return target["enabled"].flag_or(true) && target["type"].text != "registry";
}

}  // namespace

void inherit(Json& manifest, const Json& root) {
  const bool packager = root["compat"]["packager-keywords"].flag_or(false);
  // Addons that share a zip are built for the root's targets, but are not its project on any site.
  const Json& bundle = root["publish"]["bundle-addons"];
  const bool shares_zip = packager || bundle.flag_or(bool(bundle)) ||
                          (root["compat"]["pkgmeta"].flag_or(false) && !manifest["package"]);
  for (const char* key : {"profiles", "minify-levels", "config", "check", "publish"}) {
    Json section = root[key];
    if (!section) continue;
    if (section.key == "publish" && (root["package"] || shares_zip)) {
      if (!shares_zip) continue;
      for (Json& target : section.member("targets").items) target.erase("project-id");
    }
    if (manifest[key]) section.merge(manifest[key]);
    manifest.set(key, std::move(section));
  }
  if (root["build"]["out"]) manifest.member("build").set("out", root["build"]["out"]);
  for (const char* key : {"packager-keywords", "per-game", "nolib-package"}) {
    const Json& value = root["compat"][key];
    if (value && !manifest["compat"][key]) manifest.member("compat").set(key, value);
  }
}

std::vector<PublishTarget> read_targets(const Json& manifest, bool packager, bool nolib) {
  std::vector<PublishTarget> targets;
  const Json& per_game = manifest["compat"]["per-game"];
  const bool split = per_game.flag_or(bool(per_game));
  for (const Json& target : manifest["publish"]["targets"].items) {
    if (!is_built(target)) continue;
    const bool site = !site_key(target).empty();
    targets.push_back({.name = target.key,
                       .profile = target["profile"].text_or("release"),
                       .minify = target["minify"].text_or(site ? "none" : ""),
                       .flavors = listed_flavors(target["flavors"]),
                       .split = target["split-flavors"].flag_or(split),
                       .nolib = target["nolib"].flag_or(false),
                       .site = site});
    if (target["bundle"]) targets.back().bundle = target["bundle"].flag_or(false);
  }
  if (!packager) return targets;
  // The packager's zip goes to the addon sites, so it is as readable as their own.
  if (manifest["publish"]["targets"].items.empty()) {
    targets.push_back({.name = "default", .minify = "none", .split = split, .implied = true});
  }
  if (!targets.empty() && manifest["compat"]["nolib-package"].flag_or(nolib)) {
    PublishTarget without = targets[0];
    without.name += "-nolib";
    without.nolib = without.implied = true;
    if (!targets[0].nolib) targets.push_back(std::move(without));
  }
  return targets;
}

void add_site_ids(const Json& manifest, FlavorPlan& flavor) {
  for (const Json& target : manifest["publish"]["targets"].items) {
    const std::string_view key = site_key(target);
    const bool taken = std::ranges::any_of(
        flavor.fields, [&](const TocField& field) { return equal_ignoring_case(field.key, key); });
    if (!key.empty() && !taken && target["project-id"] && is_built(target) &&
        (listed_flavors(target["flavors"]) & flavor_bit(flavor.id))) {
      flavor.fields.push_back({std::string(key), target["project-id"].text});
    }
  }
}

std::string build_version(Snapshot& snapshot, const Json& manifest, const ProjectRequest& request,
                          bool release, Report& report) {
  const Json& given = manifest["package"]["version"];
  const std::string commit = snapshot.repository().history({History::Commit}).substr(0, 7);
  if (release && !commit.empty()) {
    if (request.membership.packager) return snapshot.repository().history({History::Description});
    const std::string tags = snapshot.repository().history({History::Tags});
    const std::vector<std::string_view> names = split(tags, "\n");
    const bool named = std::ranges::any_of(
        names, [&](std::string_view tag) { return tag == given.text || tag == 'v' + given.text; });
    // The members of a workspace are released one by one, so a tag may be another's.
    const bool matters = named || (!names.empty() && !request.membership.inherits);
    if (matters && !snapshot.repository().is_dirty()) {
      if (named) return given.text;
      report.fail(
          "E4319",
          std::format("the commit is tagged `{}`, but the version is {}", names[0], given.text),
          given.span, std::format("tag it `v{}`, or change the version", given.text));
    }
  }
  std::string version = given.text;
  const size_t metadata = version.find('+');
  version.insert(std::min(metadata, version.size()), release ? "-alpha" : "-dev");
  return commit.empty() ? version : version + (metadata == std::string::npos ? '+' : '.') + commit;
}

}  // namespace wowlua
