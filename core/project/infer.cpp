#include <algorithm>
#include <map>

#include "project/conditions.h"
#include "project/directives.h"
#include "project/language.h"
#include "project/model.h"
#include "project/pkgmeta.h"
#include "project/profile.h"
#include "project/root_tocs.h"
#include "support/glob.h"
#include "support/merge_lists.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

// What the client can load, and the papers that go with it.
constexpr std::string_view kAssetPatterns[] = {
    "*.{blp,tga,png,jpg,jpeg,ogg,mp3,wav,ttf,otf,m2,skin,anim,wmo,avi}",
    "**/{licen[cs]e,copying,readme,changelog,changes,ofl}{,*.txt,*.md}",
    "*licen[cs]e{,s}.txt",
};

// Repeats of an appendable key become one line, which the TOC writer splits again if it is long.
std::vector<TocField> flavor_fields(const TocFile& toc, FlavorId flavor) {
  std::vector<TocField> fields;
  std::vector<TocField> unknown;
  std::map<const Directive*, size_t> open_lists;
  for (const TocLine& line : toc.directives) {
    std::optional<TocField> field = parse_field(line.text);
    if (!field || is_stamped_key(field->key) || is_interface_key(field->key)) continue;
    field = decide_field(std::move(*field), flavor);
    if (!field) continue;
    const Directive* directive = find_directive(field->key);

    if (is_appendable(directive) && !field->overlong && find_conditions(field->value).empty()) {
      const std::string items = join(list_items(field->value), ", ");
      if (items.empty()) continue;
      const auto [open, added] = open_lists.try_emplace(directive, fields.size());
      if (added) {
        fields.push_back({std::string(directive->key), items});
      } else {
        fields[open->second].value += ", " + items;
      }
      continue;
    }
    open_lists.erase(directive);
    (directive || is_extra_key(field->key) ? fields : unknown).push_back(std::move(*field));
  }
  fields.insert(fields.end(), unknown.begin(), unknown.end());
  sort_fields(fields);
  return fields;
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
  return std::any_of(project.flavors.begin(), project.flavors.end(), [&](const FlavorPlan& flavor) {
    return std::any_of(flavor.entries.begin(), flavor.entries.end(), [&](const LoadEntry& entry) {
      return is_within_any_case(entry.path, folder);
    });
  });
}

FileRules file_rules(const Project& project, const Pkgmeta& pkgmeta) {
  FileRules rules{.out = project.out,
                  .libs_folder = project.libs_folder,
                  .addon_layout = true,
                  .assets = {std::begin(kAssetPatterns), std::end(kAssetPatterns)},
                  .exclude_assets = pkgmeta.ignore,
                  .plain_copy = pkgmeta.plain_copy};
  rules.assets.insert(rules.assets.end(), pkgmeta.plain_copy.begin(), pkgmeta.plain_copy.end());
  for (const auto& [from, to] : pkgmeta.move_folders) {
    if (starts_with_ignoring_case(from, project.name + '/') &&
        !is_within_any_case(to, project.name)) {
      rules.exclude_assets.push_back(escape_glob(from.substr(project.name.size() + 1)));
    }
  }
  return rules;
}

}  // namespace

void shorten_path(std::string& path, const std::string& name) {
  constexpr std::string_view kAddOns = "Interface/AddOns/";
  if (starts_with_ignoring_case(path, kAddOns)) path.replace(0, kAddOns.size(), "../");
  if (path.starts_with("../") && starts_with_ignoring_case(path, "../" + name + '/')) {
    path.erase(0, name.size() + 4);
  }
}

bool is_library(const Project& project) {
  for (const FlavorPlan& flavor : project.flavors) {
    for (const TocField& field : flavor.fields) {
      if (has_word("Category X-Category Category-enUS", field.key) &&
          lowercase(field.value).find("librar") != std::string::npos) {
        return true;
      }
    }
  }
  return false;
}

FileRules infer_project(Snapshot& snapshot, const ProjectRequest& request, LoadedProject& loaded) {
  const Pkgmeta pkgmeta = read_pkgmeta(snapshot);
  const RootTocs tocs =
      read_root_tocs(snapshot, request.folder_name, pkgmeta.package_as, loaded.diagnostics);
  Project& project = loaded.project.emplace();
  project.name = tocs.name;
  for (const FlavorToc& flavor : tocs.flavors) {
    const TocFile& toc = tocs.files[flavor.toc];
    FlavorPlan plan{flavor.id, flavor.interfaces, flavor_fields(toc, flavor.id)};
    std::vector<Place>& places = loaded.entry_places.emplace_back();
    for (const TocLine& line : toc.files) {
      std::optional<LoadEntry> entry = read_reference(line.text, flavor.id);
      if (!entry) continue;
      shorten_path(entry->path, project.name);
      plan.entries.push_back(std::move(*entry));
      places.push_back(toc.place(line));
    }
    project.flavors.push_back(std::move(plan));
    loaded.client_folders.push_back(default_client_folders(flavor.id));
  }
  if (!tocs.fallback.empty()) add_fallback(snapshot, tocs.fallback, project);
  // The author has told these orders apart by TOC already, and needs no warning about it.
  if (tocs.files.size() > 1 && orders_conflict(project)) project.toc_layout = TocLayout::PerFlavor;
  while (loads_from(project, project.out)) project.out = "wowlua-" + project.out;
  for (const char* name : {"libs", "libraries"}) {
    if (project.libs_folder.empty()) project.libs_folder = find_folder(snapshot, name).value_or("");
  }

  Json manifest = Json::object();
  if (is_library(project)) manifest.member("profiles").member("release").set("bundle", Json(false));
  Report report{"", loaded.diagnostics};
  const ResolvedProfile profile = resolve_profile(manifest, request.profile, report);
  project.profile = profile.profile;
  loaded.language =
      read_language(manifest, profile, enabled_features(manifest, request, report), project);

  FileRules rules = file_rules(project, pkgmeta);
  add_found_files(find_files(snapshot, rules, loaded.diagnostics), rules, project);
  return rules;
}

}  // namespace wowlua
