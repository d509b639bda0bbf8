#include "project/loading.h"

#include <algorithm>
#include <set>

#include "packager/toc_switches.h"
#include "project/language.h"
#include "project/references.h"
#include "support/folders.h"
#include "support/glob.h"
#include "support/lists.h"
#include "support/text.h"
#include "toc/root_tocs.h"

namespace wowlua::project {
namespace {

std::vector<TocField> flavor_fields(const TocFile& toc, FlavorId flavor) {
  std::vector<TocField> fields;
  for (const TocLine& line : toc.directives) {
    std::optional<TocField> field = parse_field(line.text);
    if (!field || is_stamped_key(field->key) || is_interface_key(field->key)) continue;
    field = decide_field(std::move(*field), flavor);
    if (field) fields.push_back(std::move(*field));
  }
  join_lists(fields);
  std::ranges::stable_partition(fields, [](const TocField& field) {
    return find_directive(field.key) || is_extra_key(field.key);
  });
  sort_fields(fields);
  return fields;
}

// The file lines that a release would not have.
std::set<uint32_t> lines_for_debug(Snapshot& snapshot, packager::KeywordRules rules,
                                   const TocFile& toc, FlavorId flavor) {
  std::set<uint32_t> lines;
  if (!rules.debug || rules.released_tocs ||
      !packager::find_keywords(*toc.bytes).switches.contains("debug"))
    return lines;
  for (const TocLine& line : toc.files) lines.insert(toc.place(line).line);
  rules.released_tocs = true;
  Diagnostics unused;
  const TocFile released = packager::with_keywords(snapshot, rules, toc, flavor, unused);
  for (const TocLine& line : released.files) lines.erase(released.place(line).line);
  return lines;
}

bool orders_conflict(const Project& project) {
  std::vector<std::vector<std::string>> orders;
  for (const FlavorPlan& flavor : project.flavors) {
    std::vector<std::string>& order = orders.emplace_back();
    for (const LoadEntry& entry : flavor.entries) order.push_back(lowercase(entry_text(entry)));
  }
  return merge_lists(orders).conflict != nullptr;
}

bool loads_from(const Project& project, std::string_view folder) {
  return std::ranges::any_of(project.flavors, [&](const FlavorPlan& flavor) {
    return std::ranges::any_of(flavor.entries, [&](const LoadEntry& entry) {
      return is_within_any_case(entry.path, folder);
    });
  });
}

FileRules file_rules(const Project& project, const ProjectRequest& request) {
  const Membership& membership = request.membership;
  FileRules rules{.out = project.out,
                  .libs_folder = project.libs_folder,
                  .addon_layout = true,
                  .assets = {std::begin(kAssetPatterns), std::end(kAssetPatterns)},
                  .exclude_assets = membership.ignore,
                  .plain_copy = membership.plain_copy,
                  .libraries = membership.libraries};
  rules.assets.append_range(rules.plain_copy);
  for (const std::string& folder : membership.libraries) {
    if (request.target.nolib) rules.exclude_assets.push_back(escape_glob(folder));
  }
  add_zip_rules(request, rules);
  return rules;
}

bool says_library(const std::vector<TocField>& fields) {
  return std::ranges::any_of(fields, [](const TocField& field) {
    return is_one_of(field.key, {"Category", "X-Category", "Category-enUS"}) &&
           lowercase(field.value).contains("librar");
  });
}

// The settings of an addon that has no manifest of its own.
Manifest implied_manifest(SourceTree& tree, const RootTocs& tocs) {
  Manifest manifest;
  const bool library = std::ranges::any_of(tocs.flavors, [&](const FlavorToc& flavor) {
    return says_library(flavor_fields(tocs.files[flavor.toc], flavor.id));
  });
  if (library) {
    ProfileKeys unbundled;
    unbundled.bundle.given = manifest.profiles.given = true;
    *manifest.profiles = json::Named<ProfileKeys>::single("release", unbundled);
  }
  if (const SharedManifest root = tree.root_manifest()) {
    manifest.inherit(*root);
    manifest.compat->localization = root->compat->localization;
  }
  return manifest;
}

}  // namespace

bool is_library_addon(const Project& project) {
  return std::ranges::any_of(project.flavors, says_library, &FlavorPlan::fields);
}

FileRules infer_project(SourceTree& tree, const ProjectRequest& request, LoadedProject& loaded) {
  const RootTocs tocs =
      read_root_tocs(tree, request.folder_name, request.membership.name, loaded.diagnostics);
  Project& project = loaded.project.emplace();
  project.name = tocs.name;
  const Manifest manifest = implied_manifest(tree, tocs);
  json::Report report{"", loaded.diagnostics};
  const ResolvedProfile profile = start_project(manifest, request, loaded, project, report);
  std::set<std::string> absent;
  for (const FlavorToc& flavor : tocs.flavors) {
    const TocFile& written = tocs.files[flavor.toc];
    const bool decided = request.open_switches.empty();
    const std::set<uint32_t> debug_lines =
        decided ? lines_for_debug(tree, project.keywords, written, flavor.id)
                : std::set<uint32_t>();
    const TocFile toc =
        decided ? packager::with_keywords(tree, project.keywords, written, flavor.id,
                                          loaded.diagnostics)
                : packager::with_switch_conditions(written, flavor.id, request.open_switches);
    FlavorPlan plan{flavor.id, flavor.interfaces, flavor_fields(toc, flavor.id)};
    std::vector<Place>& places = loaded.entry_places.emplace_back();
    for (const TocLine& line : toc.files) {
      std::optional<LoadEntry> entry = read_reference(line.text, flavor.id);
      if (!entry) continue;
      entry->path = path_in_addon(project.name, "", entry->path);
      if (debug_lines.contains(toc.place(line).line) && is_absent(tree, *entry)) {
        if (absent.insert(entry->path).second)
          loaded.diagnostics.push_back(packager::absent_debug_file(entry->path, toc.place(line)));
        continue;
      }
      plan.entries.push_back(std::move(*entry));
      places.push_back(toc.place(line));
    }
    project.flavors.push_back(std::move(plan));
    loaded.client_folders.push_back(default_client_folders(flavor.id));
  }
  if (!tocs.fallback.empty()) add_fallback(tree, tocs.fallback, project);
  // The author has told these orders apart by TOC already, and needs no warning about it.
  if (tocs.files.size() > 1 && orders_conflict(project)) project.toc_layout = TocLayout::PerFlavor;
  while (loads_from(project, project.out)) project.out = "wowlua-" + project.out;
  for (const char* name : {"libs", "libraries"}) {
    if (project.libs_folder.empty()) project.libs_folder = find_folder(tree, name).value_or("");
  }

  for (const std::string& path : request.membership.shared) share_file(tree, path, project);
  loaded.language = read_language(
      manifest, profile,
      enabled_features(manifest, request.features, request.default_features, report), project);

  FileRules rules = file_rules(project, request);
  add_found_files(find_files(tree, rules, loaded.diagnostics), rules, project);
  return rules;
}

}  // namespace wowlua::project
