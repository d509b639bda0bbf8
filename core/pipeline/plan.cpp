#include "pipeline/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "link/licenses.h"
#include "link/output_path.h"
#include "support/text.h"

namespace wowlua {
namespace {

AddonLayout layout_pass(const Hashed<Project>& project, const std::vector<Hashed<Order>>& orders,
                        const std::vector<std::string>& apart) {
  std::vector<const Order*> plain;
  plain.reserve(orders.size());
  for (const Hashed<Order>& order : orders) plain.push_back(&*order);
  return make_layout(*project, plain, apart);
}

// Stored diagnostics know neither their file's name nor who loads it.
Diagnostic locate(Diagnostic diagnostic, const std::string& path, const Project& project,
                  const Loads& loads) {
  diagnostic.place.file = path;
  if (diagnostic.severity != Severity::Error) return diagnostic;
  std::vector<std::string> flavors;
  for (size_t i = 0; i < loads.orders.size(); ++i) {
    const std::vector<std::string>& files = loads.orders[i]->files;
    if (std::binary_search(files.begin(), files.end(), path)) {
      flavors.emplace_back(flavor_name(project.flavors[i].id));
    }
  }
  if (!flavors.empty()) diagnostic.notes.push_back("loaded by " + join(flavors, ", "));
  return diagnostic;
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
        fmt::format("these files stay out of the bundle, as {}: {}", reason, join(paths, ", "))));
  }
}

}  // namespace

Planned make_plan(const Stage& stage, Sources& sources, Units& units) {
  const Hashed<Project> project = stage.project.get();
  const Hashed<Loads> loads = sources.loads();
  Diagnostics diagnostics = loads->diagnostics;
  std::vector<std::string> files;
  std::merge(loads->lua.begin(), loads->lua.end(), loads->xml.begin(), loads->xml.end(),
             std::back_inserter(files));

  Plan plan;
  std::vector<std::string> apart;
  std::map<std::string, Diagnostic> reasons;
  std::vector<LibraryFile> library_files;
  const std::vector<Hashed<Verdict>> verdicts = units.verdicts(files);
  for (size_t i = 0; i < files.size(); ++i) {
    const std::string& path = files[i];
    const Verdict& verdict = *verdicts[i];
    for (const Diagnostic& each : verdict.diagnostics) {
      diagnostics.push_back(locate(each, path, *project, *loads));
    }
    if (verdict.apart) {
      apart.push_back(path);
      reasons.emplace(path, locate(*verdict.apart, path, *project, *loads));
    }
    if (verdict.has_map) plan.with_map.push_back(path);
    if (is_library(*project, path) && !is_xml(path)) {
      library_files.push_back({path, verdict.license_header});
    }
  }
  if (has_errors(diagnostics)) return {{}, std::move(diagnostics)};

  plan.layout =
      stage.passes.run(Pass::Layout, project->name, layout_pass, project, loads->orders, apart);
  append(diagnostics, plan.layout->diagnostics);
  explain_apart(*plan.layout, reasons, diagnostics);
  for (const TocPlan& toc : plan.layout->tocs) {
    plan.tocs.push_back(stage.passes.run(Pass::Toc, toc.file_name, write_toc, toc));
    append(diagnostics, plan.tocs.back()->diagnostics);
  }
  plan.licenses = hashed(write_licenses(*project, library_files, stage.inputs, diagnostics));
  if (has_errors(diagnostics)) return {{}, std::move(diagnostics)};
  return {hashed(std::move(plan)), std::move(diagnostics)};
}

}  // namespace wowlua
