#pragma once

#include <map>
#include <optional>
#include <set>

#include "manifest/manifest.h"
#include "project/files.h"
#include "project/project.h"
#include "toc/conditions.h"

namespace wowlua::project {

// What a manifest's dependencies add to one build. The workspace has already fetched them and put
// them into the addon's tree; this decides which of them the build's features and flavors use, and
// which of their files load.
class Dependencies {
 public:
  Dependencies(SourceTree& tree, const Manifest& manifest, const std::set<std::string>& features,
               const ProjectRequest& request, json::Report& report);

  // Before the search for files.
  void add_rules(FileRules& rules) const;
  // After it: the libraries' entry files, packages and licences.
  void add_to(LoadedProject& loaded, Project& project) const;

 private:
  struct Embedded {
    std::string name;
    std::string folder;
    DependencyKeys entry;     // the first that names it
    SharedManifest manifest;  // only defaults, if it has none
    Place place;
    std::optional<PackageKind> kind;
    FlavorSet flavors = 0;
    std::set<std::string> features;
  };

  void visit(const Manifest& manifest, const std::string& file,
             const std::set<std::string>& features, FlavorSet flavors);
  std::optional<Embedded> read(const json::Located<DependencyKeys>& entry, const Place& place);
  std::vector<LoadEntry> entry_files(const Embedded& library, FlavorId flavor) const;
  std::vector<LoadEntry> listed_in_toc(const Embedded& library, const std::string& toc,
                                       FlavorId flavor) const;
  void add_entries(const Embedded& library, LoadedProject& loaded, Project& project,
                   std::vector<size_t>& ahead) const;
  void add_package(const Embedded& library, LoadedProject& loaded, const Project& project) const;

  SourceTree& tree_;
  const ProjectRequest& request_;
  json::Report& report_;
  std::map<std::string, Embedded> found_;
  std::vector<const Embedded*> order_;  // each after those that it needs
};

}  // namespace wowlua::project
