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
  std::vector<std::string> shared_files;  // built and shipped, for another addon's TOC to load
  std::vector<std::string> plain_copies;  // sorted; Lua files that no pass may change
  std::vector<std::string> left_out;      // sorted; sources that this profile excludes
  std::vector<std::string> assets;        // sorted; copied to the same path
  std::vector<std::string> bindings;      // `Bindings.xml` and its variants in the root
  std::vector<std::string> unbundled;     // sorted; folders and files that stay out of bundles

  bool operator==(const Project&) const = default;
};

struct ProjectRequest {
  std::string folder_name;  // of the root
  std::string manifest = "wowlua.json";
  std::string profile = "dev";
  std::vector<std::string> flavors;  // as typed; none is all
  std::vector<std::string> features;
  bool default_features = true;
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
  std::vector<std::vector<std::string>> client_folders;  // for each flavor: `_retail_`, …
  std::optional<std::string> new_lock;                   // when `wowlua.lock` has to be written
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
