#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "manifest/source_tree.h"
#include "packager/keyword_values.h"
#include "support/settings.h"
#include "support/value.h"
#include "toc/conditions.h"
#include "toc/directives.h"

// What one build is to make, resolved from `wowlua.json` or from the folder's TOC files. Paths
// start at the project's root.
namespace wowlua::project {

using namespace manifest;
using namespace toc;

// Marks a folder as an output, which is never read.
constexpr std::string_view kInstallLedger = ".wowlua-install";

// What the TOC of one flavor is to say.
struct FlavorPlan {
  FlavorId id = 0;
  std::vector<uint32_t> interfaces;
  std::vector<TocField> fields;  // in output order; without Interface and X-Wowlua-Build
  std::vector<LoadEntry> entries;

  bool operator==(const FlavorPlan&) const = default;
};

struct Profile {
  std::string name;
  bool bundle = false;
  bool minify_libraries = false;
  bool source_maps = true;
  CompileSettings compile;

  bool operator==(const Profile&) const = default;
};

// A library that a dependency or an external puts into the addon.
struct Library {
  std::string folder;
  std::string license;                     // as its manifest names it
  std::vector<std::string> license_files;  // globs, if not the usual names

  bool operator==(const Library&) const = default;
};

// The addon as the compiler sees it. A manifest and a folder of TOC files both become a Project, so
// nothing after this point knows which the author has.
//
// Its hash decides whether any later stage runs again. So it holds no line numbers and nothing that
// only some files read: those are beside it, in LoadedProject.
struct Project {
  std::string name;               // of the AddOn folder
  std::string out = kDefaultOut;  // inside the root, and apart from the sources
  std::string source_folder;      // ships as `src/`; when it is "", every file keeps its path
  std::string libs_folder;        // as spelled on disk; "" if there is none
  TocLayout toc_layout = TocLayout::Auto;
  Profile profile;
  std::vector<FlavorPlan> flavors;
  // A plain TOC that fits no flavor. It ships unchanged, and so do the files that it loads.
  std::string fallback_toc;
  std::vector<std::string> fallback_files;
  std::vector<std::string> shared_files;   // built and shipped, for another addon's TOC to load
  std::vector<std::string> plain_copies;   // sorted; Lua files that no pass may change
  std::vector<std::string> left_out;       // sorted; sources that this profile excludes
  std::vector<std::string> assets;         // sorted; copied to the same path
  std::vector<std::string> license_files;  // sorted; the libraries', for LICENSES.txt
  std::vector<std::string> bindings;       // `Bindings.xml` and its variants in the root
  std::vector<std::string> unbundled;      // sorted; folders and files that stay out of bundles
  std::vector<Library> libraries;          // by folder; they need not lie in `libs_folder`
  std::vector<std::string> siblings;       // as in Membership
  packager::KeywordRules keywords;

  bool operator==(const Project&) const = default;
};

// Where a release is to go, and how its build differs from its profile's.
struct PublishTarget {
  std::string name;  // empty for a build that is for no target
  std::string profile = "release";
  std::string minify;  // a level, or empty for the profile's
  std::optional<bool> bundle;
  FlavorSet flavors = kEveryFlavor;
  bool split = false;  // a zip for each flavor
  bool nolib = false;
  bool site = false;     // an addon site, which takes only readable code
  bool implied = false;  // no manifest declares it
};

// What the workspace has found out about one of its addons from `.pkgmeta`, dependencies and the
// other members. An addon's build sees only its own tree, and learns of all else from here. Paths
// and globs start at that tree.
struct Membership {
  std::string name;                 // the one that `.pkgmeta` gives it, if any
  std::vector<std::string> ignore;  // these two as in Pkgmeta
  std::vector<std::string> plain_copy;
  std::vector<std::string> shared;                  // files that the other addons load
  std::vector<std::string> libraries;               // the folders of externals and dependencies
  std::vector<std::string> foreign;                 // as in KeywordRules
  std::map<std::string, std::string> dependencies;  // the folder of each
  std::vector<std::string> siblings;  // the package names of the workspace's other addons
  bool inferred = false;              // read from its TOCs, even if its folder has a manifest
  bool inherits = false;              // takes settings from the workspace's manifest
  bool moved = false;                 // externals or moves have changed its tree
  bool split = false;                 // it is one of several addons that moves make
  bool packager = true;               // versioned and packaged as the packager does it
};

// Which build of an addon is wanted.
struct ProjectRequest {
  std::string folder_name;  // of the root
  std::string manifest = kManifestFile;
  std::string profile = "dev";
  std::vector<std::string> flavors;  // as typed; none is all
  std::vector<std::string> features;
  bool default_features = true;
  PublishTarget target;
  Membership membership;
  // For `init`: the TOC blocks of these switches become conditions, and values stay keywords.
  std::vector<std::string> open_switches;
};

// A wowlua library, whose modules are compiled into the addon as they are imported.
struct Package {
  std::string name;
  std::string folder;  // of its sources, which ship at that path
  std::string main;    // the file that its bare name stands for
  Value settings;      // its own `config`, `features` and `assets`, as in ModuleContext
  FlavorSet flavors = kEveryFlavor;
};

// What only `.wowlua` code reads. Kept out of Project, so that a changed `config` value reaches its
// readers and nothing else.
struct Language {
  // As in ModuleContext, less the assets, the build's id and time, and all that is a flavor's own.
  Value settings;
  std::vector<Package> packages;
  bool shared_flavors = false;  // one build for all, which finds its flavor as it loads
  bool full_meta = false;
  std::string expose_meta;
  std::vector<std::string> keep;            // module ids
  std::vector<std::string> asset_patterns;  // before any exclusion
  std::string locales_folder;
  std::string base_locale;
  bool all_locales = false;
};

// A Project, and what is kept out of it so that a change there reruns only its own readers.
struct LoadedProject {
  std::optional<Project> project;  // absent after an error
  Diagnostics diagnostics;
  std::map<std::string, LintLevel> lints;  // by warning code
  Language language;
  // For each flavor, where each of its entries is listed. Kept out of Project, so that moving a
  // line of a TOC or manifest reruns no pass.
  std::vector<std::vector<Place>> entry_places;
  std::vector<std::string> unbuilt;  // sorted; sources of other flavors or profiles
  std::vector<std::vector<std::string>> client_folders;  // for each flavor: `_retail_`, …
};

LoadedProject load_project(SourceTree& tree, const ProjectRequest& request);

FlavorSet flavors_of(const Project& project);
// The names of those of its flavors that are in `wanted`, in the project's order.
std::vector<std::string> flavor_names(const Project& project, FlavorSet wanted = kEveryFlavor);
// The name that a library's folder goes by in a manifest: `libs/LibQueue-2.1` gives `libqueue-2-1`.
std::string library_name(std::string_view folder);

}  // namespace wowlua::project

namespace wowlua {
using project::Project;
}
