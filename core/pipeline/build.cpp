#include "pipeline/build.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "pipeline/texts.h"
#include "project/files.h"
#include "project/shipping.h"
#include "version.h"

namespace wowlua::pipeline {

Diagnostics apply_lints(Diagnostics all, const std::map<std::string, manifest::LintLevel>& lints) {
  Diagnostics shown;
  for (Diagnostic& each : all) {
    const auto lint = lints.find(std::string(code_name(each.code)));
    if (each.severity == Severity::Warning && lint != lints.end()) {
      if (lint->second == manifest::LintLevel::Allow) continue;
      if (lint->second == manifest::LintLevel::Deny) each.severity = Severity::Error;
    }
    shown.push_back(std::move(each));
  }
  return shown;
}

Build::Build(Graph& graph, Inputs& inputs, Cache& cache, ProjectRequest request)
    : passes_(cache, tool_identity()),
      finding_(graph),
      making_(graph, &finding_),
      loaded_(graph, [&inputs, request = std::move(
                                   request)] { return hashed(load_project(inputs, request)); }),
      project_(graph, [this] { return hashed(load()->project.value_or(Project{})); }),
      id_node_(graph, [this] { return hashed(id_); }),
      time_(graph,
            [this, &cache] {
              if (moment_.fixed) return hashed(moment_.seconds);
              return cache.get(digest(tool_identity(), std::string("time"), id_node_.get()),
                               [this] { return moment_.seconds; });
            }),
      early_{finding_, inputs, passes_, loaded_, project_, id_node_, time_},
      stage_{making_, inputs, passes_, loaded_, project_, id_node_, time_},
      scanner_(early_),
      sources_(early_, scanner_),
      imports_(early_, sources_),
      locales_(early_, imports_),
      meta_(stage_),
      modules_(stage_, scanner_, imports_, locales_, meta_),
      ordering_(stage_, scanner_, sources_, imports_, modules_, meta_),
      units_(stage_, scanner_, ordering_),
      planned_(making_, [this] { return hashed(make_plan(stage_, ordering_, units_)); }),
      plan_(making_, [this] { return planned_.get()->plan; }),
      findings_(graph, std::bind_front(&Build::diagnose, this)),
      outputs_(stage_, sources_, units_, plan_),
      settings_(graph, std::bind_front(&Build::digest_settings, this)),
      target_(graph, [this] { return hashed(digest_target(*load())); }),
      input_list_(graph, std::bind_front(&Build::list_inputs, this)),
      link_findings_(graph, std::bind_front(&Build::check_input_links, this)),
      input_hashes_(graph, "reading", std::bind_front(&Build::hash_input, this)),
      input_roster_(graph, input_hashes_) {}

Hashed<std::vector<std::string>> Build::list_inputs() {
  const Hashed<Project> project = project_.get();
  std::set<std::string> paths(project->assets.begin(), project->assets.end());
  for (std::string& path : imports_.files()) paths.insert(std::move(path));
  const Hashed<Locales::Listing> locales = locales_.listing();
  for (const Locales::Catalog& catalog : locales->catalogs) {
    for (const auto& [path, code] : catalog.codes) paths.insert(path);
  }
  std::erase_if(paths, is_built_in);
  if (!project->fallback_toc.empty()) paths.insert(project->fallback_toc);
  return hashed(std::vector<std::string>(paths.begin(), paths.end()));
}

Hashed<Diagnostics> Build::check_input_links() {
  const Hashed<Project> project = project_.get();
  std::vector<std::string> paths = *input_list_.get();
  paths.append_range(project->license_files);
  const auto describes = [](const DirEntry& each) {
    return each.link && is_description(each.name);
  };
  for (const DirEntry& entry : stage_.inputs.list("", describes)) paths.push_back(entry.name);
  return hashed(check_links(stage_.inputs, *project, paths));
}

// Of a source, the bytes that are compiled and not a second reading of the file.
Hashed<Hash> Build::hash_input(const std::string& path) {
  const Hashed<Project> project = project_.get();
  const bool asset = std::ranges::binary_search(project->assets, path);
  return hashed(digest(path, asset && !is_source_name(path) ? stage_.inputs.asset(path)
                                                            : source_identity(stage_, path)));
}

Hashed<Hash> Build::digest_settings() {
  Language language = load()->language;
  for (const char* name : kTargetSettings) language.settings["build"][name] = {};
  return hashed(digest(project_.get(), language));
}

// What this build's code would see of the target of `loaded`.
Hash Build::digest_target(const LoadedProject& loaded) {
  const Hashed<ImportGraph> imports = imports_.graph();
  std::vector<ValuePath> paths;
  for (const char* name : kTargetSettings) {
    if (loaded.language.full_meta || imports->target_settings.contains(name))
      paths.push_back({"build", name});
  }
  return digest(select(loaded.language.settings, paths));
}

bool Build::is_same_as(const Build& other) {
  if (!load()->project || *settings_.get() != *other.settings_.get()) return false;
  finding_.settle();
  return *target_.get() == digest_target(*other.load());
}

Hashed<Findings> Build::diagnose() {
  const Hashed<LoadedProject> loaded = load();
  Diagnostics all = loaded->diagnostics;
  if (loaded->project) {
    const Hashed<Diagnostics> links = link_findings_.get();
    all.append_range(*links);
    // Other diagnostics could quote the private file, and a log may be public.
    if (!has_errors(*links)) all.append_range(planned_.get()->diagnostics);
  }
  return hashed(with_excerpts(apply_lints(std::move(all), loaded->lints), stage_.inputs));
}

Hashed<Findings> Build::update(const Moment& moment) {
  const Moment before = std::exchange(moment_, moment);
  if (moment.fixed != before.fixed || (moment.fixed && moment.seconds != before.seconds)) {
    time_.invalidate("the build's time");
  }
  if (load()->project) {
    finding_.settle();
    update_id();
    making_.settle();
  }
  Hashed<Findings> findings = findings_.get();
  scanner_.drop_trees();
  if (has_errors(findings->diagnostics)) return findings;
  const Hashed<Plan> plan = plan_.get();
  if (std::exchange(planned_for_, plan.hash()) != plan.hash()) outputs_.set_plan(*plan);
  outputs_.update(id_);
  return findings;
}

// The inputs' hashes are added up, so that one file's change costs one subtraction and one
// addition. The id comes before any compiling, since code may read it.
void Build::update_id() {
  const Hashed<std::vector<std::string>> paths = input_list_.get();
  if (std::exchange(summed_for_, paths.hash()) != paths.hash()) {
    input_roster_.follow(*paths);
    summed_.assign(paths->size(), {});
    sum_ = {};
  }
  for (const size_t position : input_roster_.update()) {
    const Hash now = *input_roster_[position];
    const Hash before = std::exchange(summed_[position], now);
    sum_ = {sum_.high + now.high - before.high, sum_.low + now.low - before.low};
  }
  const Hash id = digest(tool_version(), settings_.get(), target_.get(), sum_);
  const std::string digits = to_hex(id).substr(0, kBuildIdBlank.size());
  if (std::exchange(id_, digits) != digits) id_node_.invalidate("the build's id");
}

std::vector<FileSize> Build::sizes() {
  const Hashed<Plan> plan = plan_.get();
  std::map<std::string, FileSize> sizes;  // a source that several bundles hold is listed once
  for (const auto& [path, placed] : plan->layout->files) {
    if (placed.kind != Placed::Kind::Lua && placed.kind != Placed::Kind::Bundle) continue;
    const std::vector<Hashed<Unit>> units = outputs_.units(placed);
    for (size_t i = 0; i < units.size(); ++i) {
      const std::string& source = placed.sources[i];
      sizes
          .try_emplace(source, FileSize{source,
                                        is_built_in(source) ? units[i]->text->size()
                                                            : stage_.inputs.source(source)->size(),
                                        units[i]->text->size()})
          .first->second.outputs.push_back(path);
    }
  }
  return std::ranges::to<std::vector>(std::views::values(sizes));
}

}  // namespace wowlua::pipeline
