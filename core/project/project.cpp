#include "project/project.h"

#include <algorithm>
#include <format>

#include "project/conditions.h"
#include "project/model.h"
#include "project/toc_file.h"
#include "support/glob.h"
#include "support/path.h"
#include "support/suggest.h"
#include "support/text.h"

namespace wowlua {
namespace {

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

}  // namespace

void sort_unique(std::vector<std::string>& paths) {
  std::ranges::sort(paths);
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
}

bool is_absent(Snapshot& snapshot, const LoadEntry& entry) {
  return !has_variables(entry.path) && !leaves_root(entry.path) && !snapshot.find(entry.path);
}

std::string library_name(std::string_view folder) {
  std::string name = lowercase(file_name(folder));
  std::ranges::replace_if(
      name, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, '-');
  return name;
}

std::string suggest_flavor(std::string_view name) {
  if (equal_ignoring_case(name, "classic")) {
    return "`classic` is a family: name its flavors, such as `vanilla`, `tbc` or `mists`";
  }
  std::vector<std::string> names;
  for (const Flavor& flavor : flavor_table()) {
    names.emplace_back(flavor.name);
    for (const std::string_view alias : flavor.aliases) names.emplace_back(alias);
  }
  return suggest(name, names);
}

FlavorSet requested_flavors(const Project& project, const ProjectRequest& request) {
  FlavorSet targeted = 0;
  std::vector<std::string> names;
  for (const FlavorPlan& flavor : project.flavors) {
    targeted |= flavor_bit(flavor.id);
    names.emplace_back(flavor_name(flavor.id));
  }
  FlavorSet wanted = 0;
  for (const std::string& name : request.flavors) {
    const std::optional<FlavorId> id = find_flavor(name);
    if (!id) {
      throw Failure{
          error("E4004", std::format("there is no flavor `{}`", name), {}, suggest_flavor(name))};
    }
    if (!(targeted & flavor_bit(*id))) {
      throw Failure{error("E4004", std::format("{} does not target `{}`", project.name, name), {},
                          "its flavors are " + join(names, ", "))};
    }
    wanted |= flavor_bit(*id);
  }
  return wanted == 0 ? targeted : wanted;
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
    for (size_t row = 0; row < flavor_table().size(); ++row) {
      const auto id = static_cast<FlavorId>(row);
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

LoadedProject load_project(Snapshot& snapshot, const ProjectRequest& request) {
  LoadedProject loaded;
  try {
    const bool inferred = request.membership.inferred;
    if (const auto manifest = inferred ? nullptr : read_text(snapshot, request.manifest, "E4001")) {
      read_manifest_project(snapshot, request, *manifest, loaded);
    } else if (inferred || request.manifest == ProjectRequest().manifest) {
      infer_project(snapshot, request, loaded);
    } else {
      throw Failure{error("E4001", "the manifest does not exist", {request.manifest})};
    }
    if (loaded.project && !has_errors(loaded.diagnostics)) {
      loaded.project->siblings = request.membership.siblings;
      finish_project(snapshot, request, loaded, *loaded.project);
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

}  // namespace wowlua
