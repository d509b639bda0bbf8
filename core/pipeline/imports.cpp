#include "pipeline/imports.h"

#include "lower/lower.h"
#include "pipeline/meta.h"
#include "project/output_path.h"
#include "support/digraph.h"

namespace wowlua::pipeline {
namespace {

ModuleScan scan_pass(const Blob& source) { return scan_module(*source); }

}  // namespace

Imports::Imports(const Stage& stage, Sources& sources)
    : stage_(stage),
      sources_(sources),
      packages_(stage.graph, [this] { return hashed(stage_.loaded.get()->language.packages); }),
      scans_(stage.graph, "scanning",
             [this](const std::string& path) {
               return stage_.passes.run<scan_pass>(Pass::Scan, path, source(path));
             }),
      targets_(stage.graph, "scanning", std::bind_front(&Imports::resolve, this)),
      edges_(stage.graph, "scanning", std::bind_front(&Imports::find_edges, this)),
      declarations_(stage.graph, "scanning", std::bind_front(&Imports::declared_in, this)),
      graph_(stage.graph, std::bind_front(&Imports::connect, this)),
      cycles_(stage.graph, [this] { return hashed(graph()->cycles); }),
      ambient_(stage.graph, std::bind_front(&Imports::gather_ambient, this)) {}

Blob Imports::source(const std::string& path) {
  return is_built_in(path) ? hashed(std::string(built_in_source(path)))
                           : stage_.inputs.source(path);
}

std::vector<std::string> Imports::files() {
  const Hashed<Reach> reach = sources_.reach();
  const Hashed<ImportGraph> all = graph();
  std::set<std::string> paths;
  for (const auto& [path, flavors] : reach->files) paths.insert(path);
  for (const std::vector<std::string>& level : all->levels) paths.insert_range(level);
  return {paths.begin(), paths.end()};
}

Hashed<std::vector<Target>> Imports::resolve(const std::string& path) {
  const Hashed<Project> project = stage_.project.get();
  const Hashed<std::vector<Package>> known = packages();
  const Hashed<ModuleScan> scanned = scan(path);
  const ModuleNames names(*project, *known);
  std::vector<Target> targets;
  for (const Import& each : scanned->imports) {
    Target& target = targets.emplace_back(names.resolve(each.specifier, path, stage_.inputs));
    if (each.kind == Import::Kind::Types && target.has_types) target.problem.reset();
  }
  return hashed(std::move(targets));
}

Hashed<Imports::Edges> Imports::find_edges(const std::string& path) {
  if (!is_wowlua(path)) return hashed(Edges{});
  const Hashed<ModuleScan> scanned = scan(path);
  Edges edges{.exports_are_final = scanned->exports_are_final};
  for (const char* name : kTargetSettings) {
    if (reads_setting(scanned->settings, {"build", name})) edges.target_settings.insert(name);
  }
  const Hashed<std::vector<Target>> found = targets(path);
  for (const Target& target : *found) {
    for (const std::string* file : {&target.file, &target.declaration}) {
      if (!file->empty()) edges.files.push_back(*file);
    }
  }
  return hashed(std::move(edges));
}

Hashed<ImportGraph> Imports::connect() {
  std::map<std::string, uint32_t> numbers;
  std::vector<std::string> files;
  const auto number = [&](const std::string& file) {
    const auto [found, is_new] = numbers.try_emplace(file, files.size());
    if (is_new) files.push_back(file);
    return found->second;
  };
  const Hashed<Reach> reach = sources_.reach();
  for (const auto& [file, flavors] : reach->files) {
    if (is_wowlua(file)) number(file);
  }
  std::vector<Hashed<Edges>> edges;
  while (edges.size() < files.size()) {
    const std::vector<std::string> next(files.begin() + std::ssize(edges), files.end());
    for (const Hashed<Edges>& each : edges_.get(next)) {
      edges.push_back(each);
      for (const std::string& file : each->files) number(file);
    }
  }

  // Only a module whose exports need lowering makes its importers wait.
  Digraph waits_for(files.size());
  for (size_t i = 0; i < files.size(); ++i) {
    for (const std::string& file : edges[i]->files) {
      if (!edges[numbers[file]]->exports_are_final) waits_for[i].push_back(numbers[file]);
    }
  }
  ImportGraph graph;
  for (size_t i = 0; i < files.size(); ++i) {
    if (std::ranges::count(edges[i]->files, "wowlua:std/locale.wowlua") > 0)
      graph.translated.push_back(files[i]);
    graph.target_settings.insert_range(edges[i]->target_settings);
  }
  std::vector<size_t> level(files.size());
  uint32_t cycles = 0;
  for (const std::vector<uint32_t>& members : components(waits_for)) {
    size_t own = 0;
    for (const uint32_t member : members) {
      for (const uint32_t other : waits_for[member]) own = std::max(own, level[other]);
    }
    const std::vector<uint32_t>& first = waits_for[members[0]];
    const bool loops = members.size() > 1 || std::ranges::count(first, members[0]) > 0;
    cycles += loops ? 1 : 0;
    graph.levels.resize(std::max(graph.levels.size(), own + 1));
    for (const uint32_t member : members) {
      level[member] = own + 1;
      graph.levels[own].push_back(files[member]);
      if (loops) graph.cycles[files[member]] = cycles;
    }
  }
  return hashed(std::move(graph));
}

Hashed<Ambient> Imports::declared_in(const std::string& path) {
  const Hashed<ModuleScan> scanned = scan(path);
  Ambient ambient{{}, scanned->deferred, scanned->declared_widgets, scanned->declared_bases};
  if (scanned->declared_modules.empty()) return hashed(std::move(ambient));
  const Hashed<Project> project = stage_.project.get();
  const Hashed<std::vector<Package>> known = packages();
  for (const auto& [specifier, exports] : scanned->declared_modules) {
    ambient.modules[ModuleNames(*project, *known).resolve(specifier, path, stage_.inputs).stem] =
        exports;
  }
  return hashed(std::move(ambient));
}

Hashed<Ambient> Imports::gather_ambient() {
  std::vector<std::string> files;
  const Hashed<ImportGraph> all = graph();
  for (const std::vector<std::string>& level : all->levels) {
    std::ranges::copy_if(level, std::back_inserter(files), is_wowlua);
  }
  std::ranges::sort(files);
  Ambient ambient;
  for (const Hashed<Ambient>& each : declarations_.get(files)) {
    ambient.deferred.append_range(each->deferred);
    ambient.widgets.insert_range(each->widgets);
    ambient.bases.insert_range(each->bases);
    for (const auto& [stem, exports] : each->modules) ambient.modules[stem].insert_range(exports);
  }
  return hashed(std::move(ambient));
}

}  // namespace wowlua::pipeline
