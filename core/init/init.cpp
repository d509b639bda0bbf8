#include "init/init.h"

#include <algorithm>
#include <format>
#include <functional>
#include <map>
#include <set>

#include "init/fields.h"
#include "manifest/lock.h"
#include "manifest/semver.h"
#include "manifest/validate.h"
#include "packager/toc_switches.h"
#include "project/files.h"
#include "project/loading.h"
#include "project/references.h"
#include "support/glob.h"
#include "support/lists.h"
#include "support/text.h"

namespace wowlua::init {
namespace {

std::string package_name(std::string_view addon) {
  const auto is_lower = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); };
  const std::string lower = lowercase(addon);
  std::string name;
  for (size_t i = 0; i < lower.size(); ++i) {
    if (!is_lower(lower[i])) continue;
    const bool starts_word = !name.empty() && (!is_lower(lower[i - 1]) ||
                                               (lower[i] != addon[i] && is_lower(addon[i - 1])));
    if (starts_word) name += '-';
    name += lower[i];
  }
  return name.size() < 2 ? "addon" + name : name.substr(0, 64);
}

// `v3.8` gives 3.8.0. The TOC keeps the author's own text.
std::string package_version(Snapshot& snapshot, const Project& project) {
  const std::vector<toc::TocField>& fields = project.flavors[0].fields;
  const auto field = std::ranges::find_if(fields, [](const toc::TocField& each) {
    return each.key == "Version" && !packager::is_only_for_debug(each.value);
  });
  std::string_view text = field == fields.end() ? std::string_view() : field->value;
  const std::string described = text.starts_with("@project-version@")
                                    ? snapshot.repository().history({History::Description})
                                    : "";
  // Without a dot it is a commit's hash, and after a dash comes the distance from the tag.
  if (described.contains('.'))
    text = std::string_view(described).substr(0, described.find('-', described.find('.')));
  text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
  if (manifest::is_semver(text)) return std::string(text);
  std::vector<std::string> numbers;
  for (const std::string_view part :
       split(text.substr(0, text.find_first_not_of("0123456789.")), ".")) {
    numbers.emplace_back(part.substr(std::min(part.find_first_not_of('0'), part.size() - 1)));
  }
  if (numbers.empty()) return "0.1.0";
  numbers.resize(3, "0");
  return join(numbers, ".");
}

// One list for all flavors, with `flavor-files` for what only some load. A flavor that this would
// not give its own order gets a list of its own.
void write_load_order(const Project& project, Json& build) {
  std::vector<std::vector<std::string>> orders;
  std::map<std::string, FlavorSet> loaders;  // of each path, in lowercase
  for (const project::FlavorPlan& flavor : project.flavors) {
    for (const toc::LoadEntry& entry : flavor.entries)
      loaders[lowercase(entry.path)] |= flavor_bit(flavor.id);
    std::ranges::transform(flavor.entries, std::back_inserter(orders.emplace_back()),
                           toc::entry_text);
  }
  const MergedLists merged = merge_lists(orders);
  Json order = Json::of(Json::Kind::Array);
  Json limits;
  std::set<std::string> limited;
  std::vector<std::vector<std::string>> results(orders.size());
  for (const MergedItem& item : merged.items) {
    if (merged.conflict && !(item.lists & 1U)) continue;
    const std::string& text = orders[item.list][item.index];
    const std::string& path = project.flavors[item.list].entries[item.index].path;
    const FlavorSet flavors = loaders[lowercase(path)];
    order.items.emplace_back(text);
    for (size_t i = 0; i < orders.size(); ++i) {
      if (flavors & flavor_bit(project.flavors[i].id)) results[i].push_back(text);
    }
    if (flavors != project::flavors_of(project) && limited.insert(path).second)
      limits.add(escape_glob(path), Json(project::flavor_names(project, flavors)));
  }
  build.add("load-order", std::move(order));
  if (limits) build.add("flavor-files", std::move(limits));
  for (size_t i = 0; i < orders.size(); ++i) {
    if (results[i] == orders[i]) continue;
    build.member("flavor-load-order").add(flavor_name(project.flavors[i].id), Json(orders[i]));
  }
}

Json build_section(const Project& project, const project::FileRules& rules) {
  Json build;
  build.add("src", Json("."));
  if (project.out != manifest::kDefaultOut) build.add("out", Json(project.out));
  if (!project.libs_folder.empty()) build.add("libs-dir", Json(project.libs_folder));
  if (project.toc_layout == manifest::TocLayout::PerFlavor)
    build.add("toc-layout", Json("per-flavor"));
  if (!project.fallback_toc.empty()) build.add("fallback-toc", Json(project.fallback_toc));
  build.add("discover", Json(false));
  build.add("assets", Json(rules.assets));
  if (!rules.exclude_assets.empty()) build.add("exclude-assets", Json(rules.exclude_assets));
  write_load_order(project, build);
  return build;
}

bool all_text_fits(const Json& value) {
  return json::is_json_text(value.key) && json::is_json_text(value.text) &&
         std::ranges::all_of(value.items, all_text_fits);
}

// The files that any flavor loads, through XML too.
std::set<std::string> reached_files(Snapshot& snapshot, const Project& project) {
  const project::ReferenceSource source{
      std::bind_front(&Snapshot::find, &snapshot),
      std::bind_front(project::possible_references, std::ref(snapshot))};
  project::ReachedFiles reached;
  for (const project::FlavorPlan& flavor : project.flavors) {
    std::vector<toc::LoadEntry> entries = flavor.entries;
    for (const auto* files : {&project.fallback_files, &project.shared_files}) {
      for (const std::string& path : *files) entries.push_back({path});
    }
    project::walk_references(project, source, entries, flavor.id, reached);
  }
  return std::move(reached.own);
}

// What was inferred, and what is left out. `shipped` has the sources that are loaded.
std::string summarize(Snapshot& snapshot, const Project& project, std::set<std::string> shipped) {
  std::string text = std::format("addon      {}\n", project.name);
  shipped.insert_range(project.assets);
  for (const project::FlavorPlan& flavor : project.flavors) {
    std::string numbers;
    for (const uint32_t number : flavor.interfaces) numbers += std::format("{}, ", number);
    text += std::format("flavor     {}: interface {}{} files listed\n", flavor_name(flavor.id),
                        numbers, flavor.entries.size());
  }
  if (!project.fallback_toc.empty()) text += "fallback   " + project.fallback_toc + '\n';
  if (!project.libs_folder.empty()) text += "libraries  " + project.libs_folder + '\n';
  if (!project.bindings.empty()) text += "bindings   " + join(project.bindings, ", ") + '\n';
  text += std::format("assets     {} files\n", project.assets.size());
  const project::FileRules everything{.out = project.out, .addon_layout = true, .assets = {"*"}};
  Diagnostics already_given;
  for (const std::string& path : project::find_files(snapshot, everything, already_given).assets) {
    if (!shipped.contains(path)) text += "left out   " + path + '\n';
  }
  return text;
}

// An absent file does not stop init: it may be a library that has not been fetched yet.
void check_entries(Snapshot& snapshot, const project::LoadedProject& loaded, const Project& project,
                   Diagnostics& diagnostics) {
  std::set<std::string> seen;
  for (size_t flavor = 0; flavor < project.flavors.size(); ++flavor) {
    const std::vector<toc::LoadEntry>& entries = project.flavors[flavor].entries;
    for (size_t i = 0; i < entries.size(); ++i) {
      const std::string& path = entries[i].path;
      if (packager::is_only_for_debug(entries[i].conditions) || !seen.insert(path).second ||
          !project::is_absent(snapshot, entries[i]))
        continue;
      diagnostics.push_back(diagnose(W4337, std::format("cannot find {}", path),
                                     loaded.entry_places[flavor][i],
                                     "the addon will not build without it"));
    }
  }
}

void adopt(manifest::SourceTree& tree, const project::ProjectRequest& request, InitResult& result) {
  if (tree.read(request.manifest)) {
    throw Failure{diagnose(E4002, std::format("{} already exists", request.manifest),
                           {request.manifest}, "edit it, or delete it to start again")};
  }
  project::LoadedProject loaded;
  const project::Membership& membership = request.membership;
  const bool nolib = request.target.nolib;
  project::ProjectRequest as_written{
      .folder_name = request.folder_name, .membership = membership, .open_switches = {"alpha"}};
  if (!membership.split) as_written.open_switches.emplace_back("debug");
  if (nolib) as_written.open_switches.emplace_back("no-lib-strip");
  project::FileRules rules = project::infer_project(tree, as_written, loaded);
  Project project = std::move(loaded.project).value_or(Project());
  const std::set<std::string> reached = reached_files(tree, project);
  // No manifest key can say that folders move, or that a file which loads is ignored. Such an addon
  // goes on being read with its `.pkgmeta`, so the manifest repeats nothing that is in there.
  const bool reads_pkgmeta =
      membership.moved ||
      std::ranges::any_of(reached, std::bind_front(&GlobSet::covers, GlobSet(membership.ignore)));
  if (reads_pkgmeta) {
    rules.assets.resize(rules.assets.size() - rules.plain_copy.size());
    rules.exclude_assets = rules.plain_copy = {};
  }
  result.diagnostics = loaded.diagnostics;
  check_entries(tree, loaded, project, result.diagnostics);

  Json manifest;
  manifest.member("package").add("name", Json(package_name(project.name)));
  manifest.member("package").add("version", Json(package_version(tree, project)));
  manifest.member("addon");
  if (!reads_pkgmeta || membership.name != project.name)
    manifest.member("addon").add("name", Json(project.name));

  manifest::Interfaces pins;
  for (const project::FlavorPlan& flavor : project.flavors) {
    manifest.member("flavors")
        .member(flavor_name(flavor.id))
        .add("interface", Json(flavor.interfaces));
    pins.emplace_back(flavor.id, flavor.interfaces);
  }
  const Json build = build_section(project, rules);
  if (!all_text_fits(manifest) || !all_text_fits(build)) {
    throw Failure{diagnose(E4002, "a file name in a TOC or in .pkgmeta is not UTF-8", {},
                           "rename the file; the addon builds without a manifest as it is")};
  }
  result.files = write_fields(tree, project, manifest);
  manifest.add("build", build);
  if (!rules.plain_copy.empty())
    manifest.member("compat").add("plain-copy", Json(rules.plain_copy));
  if (reads_pkgmeta) manifest.member("compat").add("pkgmeta", Json(true));
  if (nolib && !reads_pkgmeta) manifest.member("compat").add("nolib-package", Json(true));
  // This also has the addon versioned by its tags and zipped, so it is set even with no keywords.
  manifest.member("compat").add("packager-keywords", Json(true));
  if (project::is_library_addon(project))
    manifest.member("profiles").member("release").add("bundle", Json(false));
  json::Report report{request.manifest, result.diagnostics};
  if (!manifest::validate_manifest(manifest, report)) return;

  // A lock that is already there is not ours to replace. The manifest overrules its pins.
  if (!tree.read(manifest::kLockFile) && !reads_pkgmeta) {
    result.files.emplace_back(manifest::kLockFile, manifest::Lock().update(pins, {}).value_or(""));
  }
  result.files.emplace_back(request.manifest, json::write_json(manifest));
  result.summary = summarize(tree, project, reached);
}

}  // namespace

InitResult init_project(manifest::SourceTree& tree, const project::ProjectRequest& request) {
  InitResult result;
  try {
    adopt(tree, request, result);
  } catch (const Failure& failure) {
    result.diagnostics.push_back(failure.diagnostic);
  }
  if (has_errors(result.diagnostics)) result.files.clear();
  return result;
}

}  // namespace wowlua::init
