#include "pipeline/plan.h"

#include <format>
#include <ranges>

#include "link/licenses.h"
#include "project/output_path.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::pipeline {
namespace {

AddonLayout layout_pass(const Hashed<Project>& project,
                        const std::vector<Hashed<order::Order>>& orders, const Shapes& shapes) {
  std::vector<const order::Order*> plain;
  plain.reserve(orders.size());
  for (const Hashed<order::Order>& order : orders) plain.push_back(&*order);
  return make_layout(*project, plain, shapes);
}

// Stored diagnostics know neither their file's name nor who loads it. Those that several variants
// of a file have are given once.
void report(const std::string& path, FlavorSet loaders, const Verdict& verdict,
            const Project& project, Diagnostics& diagnostics) {
  std::unordered_map<Hash, FlavorSet> affected;
  for (const auto& [flavors, each] : verdict.diagnostics)
    affected[digest(each)] |= flavors & loaders;
  for (const auto& each : verdict.diagnostics) {
    const FlavorSet flavors = std::exchange(affected[digest(each.second)], 0);
    if (flavors == 0) continue;
    Diagnostic& diagnostic = diagnostics.emplace_back(each.second);
    if (diagnostic.place.file.empty()) diagnostic.place.file = path;
    if (diagnostic.severity != Severity::Error) continue;
    std::vector<std::string> names;
    for (const FlavorPlan& flavor : project.flavors) {
      if ((flavors & flavor_bit(flavor.id)) != 0) names.emplace_back(flavor_name(flavor.id));
    }
    diagnostic.notes.push_back("loaded by " + join(names, ", "));
  }
}

// A flavor's own files have their maps in a folder with its name, unless the addon has such a one.
void plan_maps(const Project& project, const std::set<std::string>& changed, Plan& plan) {
  const std::string own_files = join_path(kOurFolder, "flavors");
  std::set<std::string> folders;
  for (const auto& [path, placed] : plan.layout->files)
    folders.insert(lowercase(path.substr(0, path.find('/'))));
  plan.record = {project.name, project.profile.name};
  for (const auto& [path, placed] : plan.layout->files) {
    using enum Placed::Kind;
    if (placed.kind == Xml || (placed.kind == Lua && !changed.contains(placed.sources[0]))) {
      plan.record.files.push_back({path, placed.sources[0]});
    } else if (placed.kind == Lua || placed.kind == Bundle) {
      const bool shorten =
          is_within(path, own_files) &&
          !folders.contains(std::string(flavor_name(first_flavor(placed.flavors))));
      const std::string map = (shorten ? relative_path(path, own_files) : path) + ".map";
      plan.record.files.push_back({path, "", map});
      if (project.profile.source_maps) plan.maps.emplace(map, path);
    }
  }
}

// A warning stands alone; files with the same note share one.
void explain_apart(const AddonLayout& layout, const std::map<std::string, Diagnostic>& reasons,
                   Diagnostics& diagnostics) {
  std::map<std::string, std::vector<std::string>> by_note;
  for (const std::string& path : layout.kept_apart) {
    const Diagnostic& reason = reasons.at(path);
    if (reason.severity == Severity::Note) {
      by_note[reason.message].push_back(path);
    } else {
      diagnostics.push_back(reason);
    }
  }
  for (const auto& [reason, paths] : by_note) {
    diagnostics.push_back(note(
        std::format("these files stay out of the bundle, as {}: {}", reason, join(paths, ", "))));
  }
}

}  // namespace

Planned make_plan(const Stage& stage, Ordering& ordering, Units& units) {
  const Hashed<Project> project = stage.project.get();
  const Hashed<Loads> loads = ordering.loads();
  auto files = std::ranges::to<std::vector>(std::views::keys(loads->files));

  Diagnostics diagnostics = loads->diagnostics;
  Shapes shapes;
  std::set<std::string> changed;
  std::map<std::string, Diagnostic> reasons;
  std::vector<LibraryFile> library_files;
  const std::vector<Hashed<Verdict>> verdicts = units.verdicts(files);
  for (size_t i = 0; i < files.size(); ++i) {
    const std::string& path = files[i];
    const Verdict& verdict = *verdicts[i];
    report(path, loads->files.at(path), verdict, *project, diagnostics);
    if (verdict.apart) {
      shapes.apart.insert(path);
      reasons.emplace(path, *verdict.apart).first->second.place.file = path;
    }
    if (!verdict.variants.empty()) shapes.variants.emplace(path, verdict.variants);
    if (verdict.large) shapes.large.insert(path);
    if (verdict.changed) changed.insert(path);
    if (is_library(*project, path) && !order::is_xml(path) && !is_declaration(path)) {
      library_files.push_back({path, verdict.license_header});
    }
  }
  const Hashed<Registered> registered = ordering.registered();
  diagnostics.append_range(registered->diagnostics);
  shapes.has_bindings = !registered->bindings.empty();
  if (has_errors(diagnostics)) return {{}, std::move(diagnostics)};

  Plan plan{
      stage.passes.run<layout_pass>(Pass::Layout, project->name, project, loads->orders, shapes)};
  plan_maps(*project, changed, plan);
  diagnostics.append_range(plan.layout->diagnostics);
  explain_apart(*plan.layout, reasons, diagnostics);
  for (const TocPlan& toc : plan.layout->tocs) {
    plan.tocs.push_back(stage.passes.run<write_toc>(Pass::Toc, toc.file_name, toc));
    diagnostics.append_range(plan.tocs.back()->diagnostics);
  }
  plan.licenses = hashed(write_licenses(*project, library_files, files, stage.inputs, diagnostics));
  plan.bindings = hashed(registered->bindings);
  if (has_errors(diagnostics)) return {{}, std::move(diagnostics)};
  return {hashed(std::move(plan)), std::move(diagnostics)};
}

}  // namespace wowlua::pipeline
