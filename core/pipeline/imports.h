#pragma once

#include <map>
#include <set>

#include "link/specifier.h"
#include "lower/module.h"
#include "pipeline/sources.h"

namespace wowlua::pipeline {

using namespace link;

// The files that imports connect, whether or not an import survives on some flavor.
struct ImportGraph {
  // Each can be lowered once the levels before it have been.
  std::vector<std::vector<std::string>> levels;
  // A module's constants may be computed from those that it imports. Where that goes round in a
  // circle, the modules of the circle have the same number here.
  std::map<std::string, uint32_t> cycles;
  std::vector<std::string> translated;    // those that import `wowlua:locale`
  std::set<std::string> target_settings;  // those of kTargetSettings that any of them names
};

// What `declare` statements say, which holds for all files without an import.
struct Ambient {
  std::map<std::string, Exports> modules;  // by Target::stem
  std::vector<std::pair<std::string, uint32_t>> deferred;
  std::map<std::string, std::string>
      widgets;                               // the native type of each declared class that has one
  std::map<std::string, std::string> bases;  // of the other declared classes
};

// Scans `.wowlua` files and resolves their imports. Nothing here depends on a setting.
class Imports {
 public:
  Imports(const Stage& stage, Sources& sources);

  Blob source(const std::string& path);
  Hashed<ModuleScan> scan(const std::string& path) { return scans_.get(path); }
  // One for each of its imports.
  Hashed<std::vector<Target>> targets(const std::string& path) { return targets_.get(path); }
  // Every source that a list, an XML file or an import names; sorted.
  std::vector<std::string> files();
  Hashed<ImportGraph> graph() const { return graph_.get(); }
  Hashed<std::map<std::string, uint32_t>> cycles() const { return cycles_.get(); }
  Hashed<Ambient> ambient() const { return ambient_.get(); }
  Hashed<std::vector<Package>> packages() const { return packages_.get(); }

 private:
  // What the graph needs of one file.
  struct Edges {
    std::vector<std::string> files;
    bool exports_are_final = true;
    std::set<std::string> target_settings;
  };

  Hashed<std::vector<Target>> resolve(const std::string& path);
  Hashed<Edges> find_edges(const std::string& path);
  Hashed<Ambient> declared_in(const std::string& path);
  Hashed<ImportGraph> connect();
  Hashed<Ambient> gather_ambient();

  const Stage& stage_;
  Sources& sources_;
  Single<std::vector<Package>> packages_;
  Table<ModuleScan> scans_;
  Table<std::vector<Target>> targets_;
  Table<Edges> edges_;
  Table<Ambient> declarations_;
  Single<ImportGraph> graph_;
  Single<std::map<std::string, uint32_t>> cycles_;
  Single<Ambient> ambient_;
};

}  // namespace wowlua::pipeline
