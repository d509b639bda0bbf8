#include "workbench/archives.h"

#include <algorithm>
#include <format>

#include "packager/keyword_values.h"
#include "project/files.h"
#include "project/shipping.h"
#include "support/path.h"
#include "support/text.h"
#include "workbench/compile.h"

namespace wowlua::workbench {
namespace {

// The cells that share a zip. It is named for the first.
using Group = std::vector<const Selected*>;

std::vector<Group> group_cells(const Selection& selection) {
  const std::vector<std::string>& bundled = selection.workspace->bundled;
  const auto rank = [&](const Selected* cell) {
    return std::ranges::find(bundled, cell->member->name);
  };
  std::vector<Group> groups;
  std::map<std::string, size_t> bundles;  // by folder
  for (const Selected& cell : selection.cells) {
    const bool shared = selection.whole && rank(&cell) != bundled.end();
    const size_t index =
        shared ? bundles.try_emplace(cell.folder, groups.size()).first->second : groups.size();
    if (index == groups.size()) groups.emplace_back();
    groups[index].push_back(&cell);
  }
  for (Group& group : groups) std::ranges::stable_sort(group, {}, rank);
  std::erase_if(groups,
                [](const Group& group) { return std::ranges::all_of(group, &Selected::shares); });
  return groups;
}

std::string version_of(const Selected& cell, const Project& project) {
  std::string version =
      packager::keyword_value(cell.live->view->inputs, project.keywords, "project-version");
  for (const toc::TocField& field : project.flavors[0].fields) {
    const bool usable = equal_ignoring_case(field.key, "Version") && !field.value.contains('@');
    if (version.empty() && usable) version = field.value;
  }
  return version.empty() ? cell.build().id() : version;
}

// The packager's name for a build of one game.
std::string game_type(const Project& project) {
  if (project.flavors.size() != 1) return "";
  const std::string name(flavor_name(project.flavors[0].id));
  return name == "standard"  ? "retail"
         : name == "vanilla" ? "classic"
         : name == "tbc"     ? "bcc"
         : name == "camelot" ? "forever"
                             : name;
}

std::string template_value(const std::string& key, const Selected& cell, const Project& project) {
  pipeline::Inputs& inputs = cell.live->view->inputs;
  std::string game = game_type(project);
  if (key == "package-name") return project.name;
  if (key == "project-version") return version_of(cell, project);
  if (key.starts_with("project-")) return packager::keyword_value(inputs, project.keywords, key);
  if (key == "game-type") return game;
  if (key == "classic") return game.empty() || game == "retail" ? "" : '-' + game;
  if (key == "nolib") return cell.target->nolib ? "-nolib" : "";
  if (key == "release-type") return packager::release_type(inputs, project.keywords);
  if (key == "alpha" || key == "beta")
    return packager::release_type(inputs, project.keywords) == key ? '-' + key : "";
  throw Failure{diagnose(E4002, std::format("`compat.archive-name` has an unknown `{{{}}}`", key))};
}

// `target` is empty, or the suffix that tells this zip from another target's.
std::string stem_of(const Selected& cell, const Workspace& workspace, const std::string& target) {
  const Hashed<LoadedProject> loaded = cell.build().load();
  const Project& project = *loaded->project;
  if (workspace.archive_name.empty()) {
    std::string version = version_of(cell, project);
    const size_t plus = std::min(version.find('+'), version.size());
    if (plain_file_name(version.substr(0, plus)) != version.substr(0, plus))
      version = plain_file_name(version);
    return std::format(
        "{}-{}{}{}{}", project.name, version, plain_file_name('x' + target).substr(1),
        cell.flavor.empty() ? "" : '-' + cell.flavor, cell.target->nolib ? "-nolib" : "");
  }
  std::string stem;
  for (std::string_view rest = workspace.archive_name; !rest.empty();) {
    const size_t open = std::min(rest.find('{'), rest.size());
    const size_t close = rest.find('}', open);
    stem += rest.substr(0, close == std::string_view::npos ? close : open);
    if (close == std::string_view::npos) break;
    stem += template_value(std::string(rest.substr(open + 1, close - open - 1)), cell, project);
    rest.remove_prefix(close + 1);
  }
  return plain_file_name(stem + target);
}

void add_image(const Selected& cell, const pipeline::Image& image, const std::string& name,
               ZipFiles& files) {
  for (const auto& [path, content] : image.files) {
    pipeline::Content& added = files[join_path(name, path)] = content;
    if (!content.copy_of.empty()) added.copy_of = cell.live->view->files.absolute(content.copy_of);
  }
}

// An addon's own licence is one of its assets. A member with none gets the workspace's.
void add_root_licenses(const Selected& cell, Workbench& bench, const protocol::Request& request,
                       ZipFiles& files) {
  const Hashed<LoadedProject> loaded = cell.build().load();
  const auto is_own = [](const std::string& path) {
    return !path.contains('/') && is_license_name(path);
  };
  if (!cell.member->base.empty() || cell.member->folder.empty() ||
      std::ranges::any_of(loaded->project->assets, is_own))
    return;
  pipeline::Inputs& root = bench.builds.get({.layers = {{}}}, {}, request).view->inputs;
  for (const std::string& path : root_licenses(root, manifest_name(request)))
    files.try_emplace(join_path(loaded->project->name, path), pipeline::whole(root.source(path)));
}

}  // namespace

std::vector<Archive> plan_archives(const Selection& selection, Workbench& bench,
                                   const protocol::Request& request) {
  const Workspace& workspace = *selection.workspace;
  const std::vector<Group> groups = group_cells(selection);
  std::vector<Archive> archives;
  std::set<std::string> names;
  for (const Group& group : groups) {
    const Selected& first = *group[0];
    std::string stem = stem_of(first, workspace, "");
    // The packager's names tell most builds apart by themselves.
    const bool ambiguous = std::ranges::any_of(groups, [&](const Group& other) {
      return other[0]->member == first.member && other[0]->target != first.target &&
             (workspace.archive_name.empty() ? !other[0]->target->implied && !first.target->implied
                                             : stem_of(*other[0], workspace, "") == stem);
    });
    if (ambiguous) stem = stem_of(first, workspace, '-' + first.target->name);
    if (!names.insert(lowercase(stem)).second) {
      throw Failure{diagnose(E4308, std::format("two zips would both be named {}.zip", stem), {},
                             "put `{classic}` or `{game-type}` into `compat.archive-name`")};
    }
    Archive addons{stem + ".zip", {}, reproducible_time(first, request)};
    Archive maps{stem + "-maps.zip", {}, addons.time};
    for (const Selected* cell : group) {
      const std::string name = cell->build().load()->project->name;
      add_image(*cell, cell->build().addon(), name, addons.files);
      add_root_licenses(*cell, bench, request, addons.files);
      if (cell->member->archive_maps) add_image(*cell, cell->build().maps(), name, maps.files);
    }
    archives.push_back(std::move(addons));
    if (!maps.files.empty()) archives.push_back(std::move(maps));
  }
  return archives;
}

}  // namespace wowlua::workbench
