#include "project/init_survey.h"

#include <algorithm>
#include <format>

#include "project/conditions.h"
#include "project/model.h"
#include "project/references.h"
#include "project/toc_switches.h"
#include "support/glob.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

// Adds the files that a flavor's order reaches, through XML too.
void add_reached(Snapshot& snapshot, const Project& project, const FlavorPlan& flavor,
                 std::set<std::string>& reached) {
  const ReferenceSource source{[&](const std::string& path) { return snapshot.find(path); },
                               [&](const std::string& path) {
                                 const auto bytes = snapshot.read(path);
                                 return possible_references(bytes ? std::string_view(*bytes) : "");
                               }};
  std::vector<LoadEntry> entries = flavor.entries;
  for (const auto* files : {&project.fallback_files, &project.shared_files}) {
    for (const std::string& path : *files) entries.push_back({path});
  }
  ReachedFiles files;
  walk_references(project, source, entries, flavor.id, files);
  reached.merge(files.own);
}

}  // namespace

bool reaches_any(Snapshot& snapshot, const Project& project,
                 const std::vector<std::string>& globs) {
  std::set<std::string> files;
  for (const FlavorPlan& flavor : project.flavors) add_reached(snapshot, project, flavor, files);
  return std::ranges::any_of(
      files, [set = GlobSet(globs)](const std::string& path) { return set.covers(path); });
}

std::string summarize(Snapshot& snapshot, const Project& project) {
  std::string text = std::format("addon      {}\n", project.name);
  std::set<std::string> shipped(project.assets.begin(), project.assets.end());
  for (const FlavorPlan& flavor : project.flavors) {
    add_reached(snapshot, project, flavor, shipped);
    std::string numbers;
    for (const uint32_t number : flavor.interfaces) numbers += std::format("{}, ", number);
    text += std::format("flavor     {}: interface {}{} files listed\n", flavor_name(flavor.id),
                        numbers, flavor.entries.size());
  }
  if (!project.fallback_toc.empty()) text += "fallback   " + project.fallback_toc + '\n';
  if (!project.libs_folder.empty()) text += "libraries  " + project.libs_folder + '\n';
  if (!project.bindings.empty()) text += "bindings   " + join(project.bindings, ", ") + '\n';
  text += std::format("assets     {} files\n", project.assets.size());
  const FileRules everything{.out = project.out, .addon_layout = true, .assets = {"*"}};
  Diagnostics already_given;
  for (const std::string& path : find_files(snapshot, everything, already_given).assets) {
    if (!shipped.contains(path)) text += "left out   " + path + '\n';
  }
  return text;
}

void check_entries(Snapshot& snapshot, const LoadedProject& loaded, const Project& project,
                   Diagnostics& diagnostics) {
  std::set<std::string> seen;
  for (size_t flavor = 0; flavor < project.flavors.size(); ++flavor) {
    const std::vector<LoadEntry>& entries = project.flavors[flavor].entries;
    for (size_t i = 0; i < entries.size(); ++i) {
      const std::string& path = entries[i].path;
      if (is_only_for_debug(entries[i].conditions) || !seen.insert(path).second ||
          !is_absent(snapshot, entries[i]))
        continue;
      diagnostics.push_back(warning("W4337", std::format("cannot find {}", path),
                                    loaded.entry_places[flavor][i],
                                    "the addon will not build without it"));
    }
  }
}

}  // namespace wowlua
