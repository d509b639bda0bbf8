
#include <algorithm>
#include <format>
#include <utility>

#include "project/conditions.h"
#include "project/keyword_values.h"
#include "project/model.h"
#include "support/glob.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

bool has_modules(const Project& project, const Language& language) {
  return !language.packages.empty() ||
         std::ranges::any_of(project.flavors, [](const FlavorPlan& flavor) {
           return std::ranges::any_of(flavor.entries, [](const LoadEntry& entry) {
             return has_extension(entry.path, ".wowlua");
           });
         });
}

// What the package would lack, so that nothing in it may load them.
std::vector<std::string> unpackaged_sources(Snapshot& snapshot, const ProjectRequest& request,
                                            const Project& project, const Language& language) {
  const Membership& membership = request.membership;
  std::vector<std::string> patterns;
  if (!project.keywords.debug) patterns = membership.ignore;
  for (const std::string& folder : membership.libraries) {
    const bool compiled = std::ranges::count(language.packages, folder, &Package::folder) > 0;
    if (request.target.nolib && !compiled) patterns.push_back(escape_glob(folder));
  }
  if (patterns.empty()) return {};
  FileRules rules{.out = project.out, .addon_layout = true, .shipping_rule = false};
  for (const std::string& pattern : patterns) {
    rules.assets.insert(rules.assets.end(), {pattern, pattern + "/*.{lua,xml}"});
  }
  Diagnostics unused;
  std::vector<std::string> files = find_files(snapshot, rules, unused).assets;
  const GlobSet dropped(patterns);
  const GlobSet kept(membership.plain_copy);
  std::erase_if(files, [&](const std::string& path) {
    return !is_source_name(path) || !dropped.covers(path) || kept.covers(path);
  });
  return files;
}

void leave_out(const std::vector<std::string>& files, bool quietly, LoadedProject& loaded,
               Project& project) {
  if (files.empty()) return;
  std::set<std::string> lower;
  for (const std::string& path : files) lower.insert(lowercase(path));
  std::set<std::string> said;
  for (size_t i = 0; i < project.flavors.size(); ++i) {
    std::vector<LoadEntry> entries = std::exchange(project.flavors[i].entries, {});
    std::vector<Place> places = std::exchange(loaded.entry_places[i], {});
    for (size_t at = 0; at < entries.size(); ++at) {
      if (!lower.contains(lowercase(entries[at].path))) {
        project.flavors[i].entries.push_back(std::move(entries[at]));
        loaded.entry_places[i].push_back(std::move(places[at]));
      } else if (!quietly && !entries[at].discovered && said.insert(entries[at].path).second) {
        loaded.diagnostics.push_back(warning(
            "W5004", std::format(".pkgmeta ignores `{}`, so it is not loaded", entries[at].path),
            places[at]));
      }
    }
  }
  std::erase_if(project.shared_files,
                [&](const auto& path) { return lower.contains(lowercase(path)); });
  project.left_out.insert(project.left_out.end(), files.begin(), files.end());
  sort_unique(project.left_out);
}

}  // namespace

void share_file(Snapshot& snapshot, const std::string& path, Project& project) {
  for (size_t id = 0; id < flavor_table().size(); ++id) {
    for (const Expansion& each : expand_variables({path}, static_cast<FlavorId>(id))) {
      const std::optional<std::string> found = snapshot.find(each.path);
      if (found && is_source_name(*found) &&
          std::ranges::count(project.shared_files, *found) == 0) {
        project.shared_files.push_back(*found);
      }
    }
    if (!has_variables(path)) break;
  }
}

ResolvedProfile start_project(const Json& manifest, const ProjectRequest& request, Project& project,
                              Report& report) {
  const PublishTarget& target = request.target;
  Json overrides = Json::object();
  if (!target.minify.empty()) overrides.add("minify", Json(target.minify));
  if (target.bundle) overrides.add("bundle", Json(*target.bundle));
  ResolvedProfile profile = resolve_profile(manifest, request.profile, report, overrides);
  if (target.site && profile.profile.compile.minify != MinifyPasses{}) {
    report.diagnostics.push_back(warning(
        "W6010",
        std::format("the target `{}` is minified, but addon sites take only readable code, as "
                    "Blizzard's UI Add-On Development Policy asks",
                    target.name),
        report.place(manifest["publish"]["targets"][target.name]["minify"].span),
        "remove its `minify`"));
  }
  project.profile = profile.profile;

  const Membership& membership = request.membership;
  const Json& compat = manifest["compat"];
  project.keywords = {.enabled = compat["packager-keywords"].flag_or(true),
                      .release = profile.release,
                      .debug = profile.settings["debug"].flag_or(!profile.release),
                      .nolib = target.nolib,
                      .packager = membership.packager,
                      .released_tocs = membership.split,
                      .localization = compat["localization"].text,
                      .foreign = membership.foreign};
  std::vector<std::string> folders = membership.libraries;
  sort_unique(folders);
  for (std::string& folder : folders) project.libraries.push_back({std::move(folder)});
  return profile;
}

void finish_project(Snapshot& snapshot, const ProjectRequest& request, LoadedProject& loaded,
                    Project& project) {
  leave_out(unpackaged_sources(snapshot, request, project, loaded.language), request.target.nolib,
            loaded, project);
  Value& about = loaded.language.settings["build"];
  if (!request.target.name.empty()) about["target"] = Value::of(request.target.name);
  // No other code can read them, and no other addon's id is to change with a commit.
  if (!has_modules(project, loaded.language)) return;
  const std::string commit = keyword_value(snapshot, project.keywords, "project-abbreviated-hash");
  if (!commit.empty()) about["commit"] = Value::of(commit);
}

}  // namespace wowlua
