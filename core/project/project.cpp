#include "project/project.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>
#include <utility>

#include "manifest/lock.h"
#include "manifest/manifest.h"
#include "manifest/validate.h"
#include "packager/toc_switches.h"
#include "project/dependencies.h"
#include "project/files.h"
#include "project/language.h"
#include "project/loading.h"
#include "project/profile.h"
#include "support/glob.h"
#include "support/lists.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::project {
namespace {

// Drops the flavors that the request does not ask for.
void keep_flavors(LoadedProject& loaded, Project& project, FlavorSet wanted) {
  loaded.unbuilt = project.left_out;
  for (auto i = static_cast<ptrdiff_t>(project.flavors.size()); i-- > 0;) {
    if (wanted & flavor_bit(project.flavors.begin()[i].id)) continue;
    for (const LoadEntry& entry : project.flavors.begin()[i].entries)
      loaded.unbuilt.push_back(entry.path);
    project.flavors.erase(project.flavors.begin() + i);
    loaded.entry_places.erase(loaded.entry_places.begin() + i);
    loaded.client_folders.erase(loaded.client_folders.begin() + i);
  }
  sort_unique(loaded.unbuilt);
}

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
        loaded.diagnostics.push_back(diagnose(
            W5004, std::format(".pkgmeta ignores `{}`, so it is not loaded", entries[at].path),
            places[at]));
      }
    }
  }
  std::erase_if(project.shared_files,
                [&](const auto& path) { return lower.contains(lowercase(path)); });
  project.left_out.append_range(files);
  sort_unique(project.left_out);
}

// Takes out what the package would lack, and tells `.wowlua` code of the commit and the target.
void finish_project(Snapshot& snapshot, const ProjectRequest& request, LoadedProject& loaded,
                    Project& project) {
  leave_out(unpackaged_sources(snapshot, request, project, loaded.language), request.target.nolib,
            loaded, project);
  Value& about = loaded.language.settings["build"];
  if (!request.target.name.empty()) about["target"] = Value::of(request.target.name);
  // No other code can read them, and no other addon's id is to change with a commit.
  if (!has_modules(project, loaded.language)) return;
  const std::string commit =
      packager::keyword_value(snapshot, project.keywords, "project-abbreviated-hash");
  if (!commit.empty()) about["commit"] = Value::of(commit);
}

// `package.version`, with what git says of this commit.
std::string build_version(Snapshot& snapshot, const Manifest& manifest,
                          const ProjectRequest& request, bool release, json::Report& report) {
  const auto& given = manifest.package->version;
  const std::string commit = snapshot.repository().history({History::Commit}).substr(0, 7);
  if (release && !commit.empty()) {
    if (request.membership.packager) return snapshot.repository().history({History::Description});
    const std::string tags = snapshot.repository().history({History::Tags});
    const std::vector<std::string_view> names = split(tags, "\n");
    const bool named = std::ranges::any_of(
        names, [&](std::string_view tag) { return tag == *given || tag == 'v' + *given; });
    // The members of a workspace are released one by one, so a tag may be another's.
    const bool matters = named || (!names.empty() && !request.membership.inherits);
    if (matters && !snapshot.repository().is_dirty()) {
      if (named) return *given;
      report.fail(E4319,
                  std::format("the commit is tagged `{}`, but the version is {}", names[0], *given),
                  given.span, std::format("tag it `v{}`, or change the version", *given));
    }
  }
  std::string version = *given;
  const size_t metadata = version.find('+');
  version.insert(std::min(metadata, version.size()), release ? "-alpha" : "-dev");
  return commit.empty() ? version : version + (metadata == std::string::npos ? '+' : '.') + commit;
}

// Each setting may come from only one of the manifest and `.pkgmeta`.
void add_pkgmeta(const Membership& pkgmeta, Manifest& manifest, json::Report& report) {
  const auto check = [&](const char* section, const auto& own, bool is_set) {
    if (!own.given || !is_set || !*manifest.compat->pkgmeta) return;
    report.fail(E4005, std::format("`{}.{}` is also set by .pkgmeta", section, own.name),
                own.key_span);
  };
  check("addon", manifest.addon->name, !pkgmeta.name.empty());
  check("build", manifest.build->exclude, !pkgmeta.ignore.empty());
  manifest.build->assets->append_range(pkgmeta.plain_copy);
  manifest.compat->plain_copy->append_range(pkgmeta.plain_copy);
}

// What keeps a package from being built, and notes on keys that have no effect.
void check_supported(const Manifest& manifest, json::Report& report) {
  if (const auto& kind = manifest.package->kind; !manifest.is_addon()) {
    report.fail(E4002, std::format("a package of kind `{}` does not build by itself", kind.written),
                kind.span, "build the addon that uses it");
  }
  if (const auto& endings = manifest.compat->line_endings; *endings == "crlf") {
    report.diagnostics.push_back(
        note("`compat.line-endings` has no effect: every file keeps its own",
             report.place(endings.key_span)));
  }
}

void add_flavors(const Manifest& manifest, const Lock& lock, Project& project,
                 LoadedProject& loaded, json::Report& report) {
  for (const auto& flavor : *manifest.flavors) {
    const FlavorId id = flavor_id(flavor.name);
    project.flavors.push_back({id, flavor->interfaces.value_or(lock.interfaces(id))});
    loaded.client_folders.push_back(flavor->client_folders.value_or(default_client_folders(id)));
    if (!project.flavors.back().interfaces.empty()) continue;
    report.fail(E4318, std::format("the flavor `{}` has no interface number", flavor.name),
                flavor->interfaces.span, "list one, or remove the key to get the current one");
  }
  loaded.diagnostics.append_range(lock.problems_at(kLockFile));
}

// Takes a copy of the manifest, to which it adds what `.pkgmeta` and the workspace say.
void read_manifest_project(SourceTree& tree, const ProjectRequest& request, Manifest manifest,
                           LoadedProject& loaded) {
  if (!manifest.problems.empty())
    return loaded.diagnostics.append_range(manifest.problems_at(request.manifest));
  if (!manifest.package.given && manifest.workspace.given) {
    throw Failure{diagnose(E4002, "the workspace has no members", {request.manifest})};
  }
  const Membership& membership = request.membership;
  json::Report report{request.manifest, loaded.diagnostics};
  check_manifest(manifest, report, membership.inherits);
  add_pkgmeta(membership, manifest, report);
  if (const SharedManifest root = tree.root_manifest()) manifest.inherit(*root);
  Project project{.name = manifest.addon_name(membership.name),
                  .toc_layout = *manifest.build->toc_layout};
  const ResolvedProfile profile = start_project(manifest, request, loaded, project, report);
  const std::set<std::string> features =
      enabled_features(manifest, request.features, request.default_features, report);
  if (!has_errors(loaded.diagnostics)) check_supported(manifest, report);
  if (has_errors(loaded.diagnostics)) return;

  add_flavors(manifest, *tree.lock(kLockFile), project, loaded, report);
  project.keywords.version = build_version(tree, manifest, request, profile.release, report);
  add_fields(tree, manifest, project, report);
  for (FlavorPlan& flavor : project.flavors)
    packager::decide_switches(tree, project.keywords, flavor.fields, {report.file});
  loaded.language = read_language(manifest, profile, features, project);
  const Dependencies dependencies(tree, manifest, features, request, report);
  add_files(tree, manifest, profile, request, dependencies, project, loaded.entry_places, report);
  if (!has_errors(loaded.diagnostics)) dependencies.add_to(loaded, project);
  loaded.project = std::move(project);
}

}  // namespace

bool is_absent(Snapshot& snapshot, const LoadEntry& entry) {
  return !has_variables(entry.path) && !leaves_root(entry.path) && !snapshot.find(entry.path);
}

std::string library_name(std::string_view folder) {
  std::string name = lowercase(file_name(folder));
  std::ranges::replace_if(
      name, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, '-');
  return name;
}

FlavorSet requested_flavors(const Project& project, const ProjectRequest& request) {
  for (const std::string& name : request.flavors) {
    const std::optional<FlavorId> id = find_flavor(name);
    if (!id) {
      throw Failure{
          diagnose(E4004, std::format("there is no flavor `{}`", name), {}, suggest_flavor(name))};
    }
    if (!(flavors_of(project) & flavor_bit(*id))) {
      throw Failure{diagnose(E4004, std::format("{} does not target `{}`", project.name, name), {},
                             "its flavors are " + join(flavor_names(project), ", "))};
    }
  }
  return request.flavors.empty() ? flavors_of(project) : named_flavors(request.flavors);
}

std::vector<std::string> default_client_folders(FlavorId flavor) {
  std::vector<std::string> folders;
  for (const GameClient& client : client_table()) {
    if (client.flavor != flavor_name(flavor)) continue;
    for (const std::string_view folder : client.folders) folders.emplace_back(folder);
  }
  return folders;
}

bool add_fallback(Snapshot& snapshot, const std::string& path, Project& project) {
  const TocFile toc = read_toc(snapshot, path);
  project.fallback_toc = path;
  // Any client may end up here, and none minds a line whose file is absent.
  for (const TocLine& line : toc.files) {
    for (FlavorId id = 0; id < flavor_table().size(); ++id) {
      const std::optional<LoadEntry> entry = read_reference(line.text, id);
      if (!entry || leaves_root(entry->path)) continue;
      for (const Expansion& each : expand_variables(*entry, id)) {
        if (auto found = snapshot.find(each.path)) project.fallback_files.push_back(*found);
      }
    }
  }
  sort_unique(project.fallback_files);
  return toc.bytes != nullptr;
}

void add_zip_rules(const ProjectRequest& request, FileRules& rules) {
  if (request.target.name.empty()) return;
  rules.license_folders.emplace_back();
  std::vector<std::string>& wanted = rules.untracked.emplace(rules.plain_copy);
  // `init` writes the inferred patterns down, which does not make them the author's choice.
  std::ranges::copy_if(rules.assets, std::back_inserter(wanted), [&](const std::string& pattern) {
    return !request.membership.packager || !std::ranges::contains(kAssetPatterns, pattern);
  });
}

void add_found_files(FoundFiles found, const FileRules& rules, Project& project) {
  project.assets = std::move(found.assets);
  project.license_files = std::move(found.licenses);
  project.bindings = std::move(found.bindings);
  project.plain_copies = std::move(found.plain_copies);
  // A listed file is built even in a folder that the search passed over.
  const GlobSet plain(rules.plain_copy);
  if (plain.empty()) return;
  for (const FlavorPlan& flavor : project.flavors) {
    for (const LoadEntry& entry : flavor.entries) {
      if (!has_extension(entry.path, ".wowlua") && !has_variables(entry.path) &&
          plain.covers(entry.path)) {
        project.plain_copies.push_back(entry.path);
      }
    }
  }
  sort_unique(project.plain_copies);
}

FlavorSet flavors_of(const Project& project) {
  FlavorSet flavors = 0;
  for (const FlavorPlan& flavor : project.flavors) flavors |= flavor_bit(flavor.id);
  return flavors;
}

std::vector<std::string> flavor_names(const Project& project, FlavorSet wanted) {
  json::Strings names;
  for (const FlavorPlan& flavor : project.flavors) {
    if (wanted & flavor_bit(flavor.id)) names.emplace_back(flavor_name(flavor.id));
  }
  return names;
}

void share_file(Snapshot& snapshot, const std::string& path, Project& project) {
  for (const std::string& each : expand_for_all_flavors(path)) {
    const std::optional<std::string> found = snapshot.find(each);
    if (found && is_source_name(*found) && !std::ranges::contains(project.shared_files, *found))
      project.shared_files.push_back(*found);
  }
}

ResolvedProfile start_project(const Manifest& manifest, const ProjectRequest& request,
                              LoadedProject& loaded, Project& project, json::Report& report) {
  for (const auto& lint : *manifest.lints) loaded.lints[lint.name] = *lint;
  const PublishTarget& target = request.target;
  ResolvedProfile profile = resolve_profile(manifest, request.profile, report, target);
  if (target.site && profile.profile.compile.minify != MinifyPasses{}) {
    const auto* declared = manifest.publish->targets->find(target.name);
    report.diagnostics.push_back(diagnose(
        W6010,
        std::format("the target `{}` is minified, but addon sites take only readable code, as "
                    "Blizzard's UI Add-On Development Policy asks",
                    target.name),
        declared ? report.place(declared->value.minify.span) : Place(), "remove its `minify`"));
  }
  project.profile = profile.profile;
  project.out = *manifest.build->out;

  const Membership& membership = request.membership;
  project.keywords = {.enabled = *manifest.compat->packager_keywords,
                      .release = profile.release,
                      .debug = *profile.keys.debug,
                      .nolib = target.nolib,
                      .packager = membership.packager,
                      .released_tocs = membership.split,
                      .localization = *manifest.compat->localization,
                      .foreign = membership.foreign};
  for (const std::string& folder : std::set(std::from_range, membership.libraries))
    project.libraries.push_back({folder});
  return profile;
}

LoadedProject load_project(SourceTree& tree, const ProjectRequest& request) {
  LoadedProject loaded;
  try {
    const SharedManifest manifest =
        request.membership.inferred ? nullptr : tree.manifest(request.manifest);
    if (manifest && manifest->exists) {
      read_manifest_project(tree, request, *manifest, loaded);
    } else if (!manifest || request.manifest == kManifestFile) {
      infer_project(tree, request, loaded);
    } else {
      throw Failure{diagnose(E4001, "the manifest does not exist", {request.manifest})};
    }
    if (loaded.project && !has_errors(loaded.diagnostics)) {
      loaded.project->siblings = request.membership.siblings;
      finish_project(tree, request, loaded, *loaded.project);
      keep_flavors(loaded, *loaded.project, requested_flavors(*loaded.project, request));
    }
  } catch (const Failure& failure) {
    loaded.diagnostics.push_back(failure.diagnostic);
  }
  if (has_errors(loaded.diagnostics)) {
    return {.diagnostics = std::move(loaded.diagnostics), .lints = std::move(loaded.lints)};
  }
  return loaded;
}

}  // namespace wowlua::project
