#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "flavors.h"
#include "support/diagnostic.h"
#include "support/settings.h"
#include "support/snapshot.h"
#include "support/value.h"

// What one build is to make, resolved from `wowlua.json` or from the folder's TOC files. Paths
// start at the project's root.
namespace wowlua {

constexpr const char* kLockFile = "wowlua.lock";
// Marks a folder as an output, which is never read.
constexpr std::string_view kInstallLedger = ".wowlua-install";

// A `## Key: Value` line.
struct TocField {
  std::string key;
  std::string value;  // with any conditions that only the client can decide
  // Longer than the client reads, but so in the author's own TOC: it ships as it is.
  bool overlong = false;

  bool operator==(const TocField&) const = default;
};

// One step of a flavor's load order.
struct LoadEntry {
  // Normalized, but in the author's letter case and not yet known to exist. It may hold `[Game]`,
  // `[Family]` and `[TextLocale]`, or lead into another addon (`../Other/File.lua`).
  std::string path;
  std::string conditions;  // those that only the client can decide: `[AllowLoadTextLocale deDE]`
  // Found under `build.src` or by a glob, not named by the author: if an XML file loads it, that
  // is its only place.
  bool discovered = false;
  bool unlisted = false;    // no list gives its position, so only what it uses decides that
  bool dependency = false;  // an embedded library's, which loads ahead of the package

  bool operator==(const LoadEntry&) const = default;
};

struct FlavorPlan {
  FlavorId id = 0;
  std::vector<uint32_t> interfaces;
  std::vector<TocField> fields;  // in output order; without Interface and X-Wowlua-Build
  std::vector<LoadEntry> entries;

  bool operator==(const FlavorPlan&) const = default;
};

enum class TocLayout : uint8_t { Auto, Single, PerFlavor };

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

// What decides the packager's keywords, besides the flavor and version control.
struct KeywordRules {
  bool enabled = false;
  bool release = false;  // values are filled in
  bool debug = false;
  bool nolib = false;
  bool packager = false;       // tags alone say what kind of release it is
  bool released_tocs = false;  // TOC blocks are as in a release, whatever `debug` is
  std::string version;         // empty if it is version control's to say
  std::string localization;
  std::vector<std::string> foreign;  // folders that come from another repository

  bool operator==(const KeywordRules&) const = default;
};

struct Project {
  std::string name;           // of the AddOn folder
  std::string out = "dist";   // inside the root, and apart from the sources
  std::string source_folder;  // ships as `src/`; when it is "", every file keeps its path
  std::string libs_folder;    // as spelled on disk; "" if there is none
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
  KeywordRules keywords;

  bool operator==(const Project&) const = default;
};

// Where a release is to go, and how its build differs from its profile's.
struct PublishTarget {
  std::string name;  // empty for a build that is for no target
  std::string profile = "release";
  std::string minify;  // a level, or empty for the profile's
  std::optional<bool> bundle;
  FlavorSet flavors = ~FlavorSet{0};
  bool split = false;  // a zip for each flavor
  bool nolib = false;
  bool site = false;     // an addon site, which takes only readable code
  bool implied = false;  // no manifest declares it
};

// What its repository says of an addon. Paths and globs start at the addon's own tree.
struct Membership {
  std::string name;                 // that `.pkgmeta` gives it
  std::vector<std::string> ignore;  // these two as in Pkgmeta
  std::vector<std::string> plain_copy;
  std::vector<std::string> shared;                  // files that the other addons load
  std::vector<std::string> libraries;               // the folders of externals and dependencies
  std::vector<std::string> foreign;                 // as in KeywordRules
  std::map<std::string, std::string> dependencies;  // the folder of each
  std::vector<std::string> siblings;  // the package names of the workspace's other addons
  bool inferred = false;              // a manifest in its folder is not its own
  bool inherits = false;              // from the manifest of the workspace's root
  bool moved = false;                 // externals or moves have changed its tree
  bool split = false;                 // it is one of several addons that moves make
  bool packager = true;               // versioned and packaged as the packager does it
};

struct ProjectRequest {
  std::string folder_name;  // of the root
  std::string manifest = "wowlua.json";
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
  FlavorSet flavors = ~FlavorSet{0};
};

// What only `.wowlua` code reads. Kept out of Project, so that a changed `config` value reaches its
// readers and nothing else.
struct Language {
  Value
      settings;  // as in ModuleContext, less the assets, the build's id and time, and the flavor's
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

enum class LintLevel : uint8_t { Allow, Warn, Deny };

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

LoadedProject load_project(Snapshot& snapshot, const ProjectRequest& request);

// The files that a TOC line or XML reference with variables stands for.
struct Expansion {
  std::string path;
  bool required = true;  // false for a language that no condition promises
};

// A TOC file line, or the text of an XML `file` attribute, as one flavor reads it. Null if a
// game-type condition rules it out. The path is normalized and relative to wherever the line
// stands.
std::optional<LoadEntry> read_reference(std::string_view line, FlavorId flavor);
std::vector<Expansion> expand_variables(const LoadEntry& entry, FlavorId flavor);

}  // namespace wowlua
