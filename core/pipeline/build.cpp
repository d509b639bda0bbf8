#include "pipeline/build.h"

#include <algorithm>
#include <set>

#include "version.h"

namespace wowlua {

Build::Build(Graph& graph, Inputs& inputs, Cache& cache, ProjectRequest request)
    : passes_(cache),
      loaded_(graph, [&inputs, request = std::move(
                                   request)] { return hashed(load_project(inputs, request)); }),
      project_(graph, [this] { return hashed(load()->project.value_or(Project{})); }),
      stage_{graph, inputs, passes_, loaded_, project_},
      sources_(stage_),
      units_(stage_, sources_),
      planned_(graph, [this] { return hashed(make_plan(stage_, sources_, units_)); }),
      plan_(graph, [this] { return planned_.get()->plan; }),
      findings_(graph, std::bind_front(&Build::diagnose, this)),
      outputs_(stage_, sources_, units_, plan_),
      input_hashes_(
          graph, "reading",
          [this](const std::string& path) {
            // The bytes that were compiled, not a second reading of the file.
            const Hashed<Loads> loads = sources_.loads();
            const auto& sources = is_xml(path) ? loads->xml : loads->lua;
            return hashed(digest(path, std::binary_search(sources.begin(), sources.end(), path)
                                           ? stage_.inputs.source(path).hash()
                                           : stage_.inputs.asset(path)));
          }),
      input_roster_(graph, input_hashes_) {}

Hashed<Findings> Build::diagnose() {
  const Hashed<LoadedProject> loaded = load();
  Diagnostics all = loaded->diagnostics;
  if (loaded->project) append(all, planned_.get()->diagnostics);
  Diagnostics shown;
  for (Diagnostic& each : all) {
    const auto lint = loaded->lints.find(each.code);
    if (each.severity == Severity::Warning && lint != loaded->lints.end()) {
      if (lint->second == LintLevel::Allow) continue;
      if (lint->second == LintLevel::Deny) each.severity = Severity::Error;
    }
    shown.push_back(std::move(each));
  }
  return hashed(with_excerpts(std::move(shown), stage_.inputs));
}

Hashed<Findings> Build::update() {
  Hashed<Findings> findings = findings_.get();
  units_.drop_trees();
  if (has_errors(findings->diagnostics)) return findings;
  adopt(plan_.get());
  update_id();
  outputs_.update(id_);
  return findings;
}

// Tells the rosters which files there now are.
void Build::adopt(const Hashed<Plan>& plan) {
  const Hashed<Project> project = project_.get();
  const Hashed<Loads> loads = sources_.loads();
  const Hash state = digest(plan, project, loads);
  if (std::exchange(adopted_, state) == state) return;
  outputs_.set_plan(*project, *plan);
  std::set<std::string> paths(loads->lua.begin(), loads->lua.end());
  paths.insert(loads->xml.begin(), loads->xml.end());
  for (const auto& [path, placed] : plan->layout->files) {
    paths.insert(placed.sources.begin(), placed.sources.end());
  }
  input_roster_.follow({paths.begin(), paths.end()});
  summed_.assign(paths.size(), {});
  sum_ = {};
}

// The inputs' hashes are added up, so that one file's change costs one subtraction and one
// addition.
void Build::update_id() {
  for (const size_t position : input_roster_.update()) {
    const Hash now = *input_roster_[position];
    const Hash before = std::exchange(summed_[position], now);
    sum_ = {sum_.high + now.high - before.high, sum_.low + now.low - before.low};
  }
  const Hash id = digest(tool_version(), project_.get(), plan_.get()->licenses, sum_);
  id_ = to_hex(id).substr(0, kBuildIdBlank.size());
}

std::vector<FileSize> Build::sizes() {
  const Hashed<Plan> plan = plan_.get();
  std::map<std::string, FileSize> sizes;  // a source that several bundles hold is listed once
  for (const auto& [path, placed] : plan->layout->files) {
    if (placed.kind != Placed::Kind::Lua && placed.kind != Placed::Kind::Bundle) continue;
    const std::vector<Hashed<Unit>> units = units_.units(placed.sources);
    for (size_t i = 0; i < units.size(); ++i) {
      const std::string& source = placed.sources[i];
      sizes
          .try_emplace(source, FileSize{source, stage_.inputs.source(source)->size(),
                                        units[i]->text->size()})
          .first->second.outputs.push_back(path);
    }
  }
  std::vector<FileSize> result;
  result.reserve(sizes.size());
  for (auto& [source, size] : sizes) result.push_back(std::move(size));
  return result;
}

}  // namespace wowlua
