#pragma once

#include <optional>

#include "json/keys.h"
#include "manifest/source_tree.h"
#include "support/remote.h"
#include "support/settings.h"

// `wowlua.json` as a struct: see Manifest, at the end. docs/manifest.md says what each key means.
namespace wowlua::manifest {

using namespace json;

enum class PackageKind : uint8_t { Addon, Library, LuaLibrary, Types };

struct PackageKeys {
  Key<"name", std::string> name;
  Key<"version", std::string> version;
  Key<"kind", PackageKind> kind{PackageKind::Addon};
  Key<"authors", Strings> authors;
  Key<"homepage", std::string> homepage;
  Key<"license", std::string> license;
  PathKey<"main"> main;
};

// A `##` line that a key of `addon` gives. These keys have no members of their own: each is a row
// of the table in `toc/directives.cpp`.
struct TocSetting {
  std::string key;                  // as in the TOC
  std::optional<std::string> text;  // null if the key says that there is to be no such line
  Json::Span span;
};

struct TocSettings {
  std::vector<TocSetting> common;
  Named<std::vector<TocSetting>> overridden;  // by flavor; each takes the place of `common`
};

// The keys of `addon`, and of a flavor's overrides, that are checked against others.
struct CheckedTocKeys {
  Key<"saved-variables", LocatedStrings> saved_variables;
  Key<"saved-variables-per-character", LocatedStrings> character_variables;
  Key<"toc-extra", Named<std::string>> extra;
};

struct TocLineGroup {
  Key<"lines", LocatedStrings> lines;
  Key<"file", std::string> file;
  Key<"flavors", FlavorSet> flavors{kEveryFlavor};
};

struct AddonKeys {
  Key<"name", std::string> name;
  Key<"load-on-demand", bool> load_on_demand;
  Key<"toc-data", Named<LocatedStrings>> toc_data;
  Key<"toc-lines", std::vector<TocLineGroup>> toc_lines;
  Key<"flavor-overrides", Named<CheckedTocKeys>> overrides;
  Key<"meta", Json> meta{Json::object()};
  Key<"expose-meta", std::string> expose_meta;
  CheckedTocKeys checked;
  TocSettings toc;
};

struct FlavorKeys {
  Key<"interface", std::vector<uint32_t>> interfaces;
  Key<"client-folders", Strings> client_folders;
};

// Where a dependency or an external addon comes from. check_manifest() allows one source.
struct SourceKeys {
  Key<"path", std::string> path;
  Key<"git", std::string> git;
  Key<"svn", std::string> svn;
  Key<"archive", std::string> archive;
  Key<"version", std::string> version;  // also given by an entry that is only a string
  Key<"tag", std::string> tag;
  Key<"branch", std::string> branch;
  Key<"rev", std::string> rev;
  PathKey<"subdir"> subdir;
  Key<"submodules", bool> submodules;
  Key<"sha256", std::string> sha256;
  Key<"strip-prefix", std::string> strip_prefix;
  Key<"registry", std::string> registry;

  // Null unless it is `git` or `svn`.
  std::optional<Remote> remote() const;
};

struct DependencyKeys {
  SourceKeys source;
  Key<"kind", PackageKind> kind;
  Key<"optional", bool> optional;
  Key<"bundle", bool> bundle{true};
  Key<"load", bool> load{true};
  Key<"default-features", bool> default_features{true};
  Key<"features", Strings> features;
  Key<"flavors", FlavorSet> flavors{kEveryFlavor};
  PathKey<"install-path"> install_path;
  Key<"files", Strings> files;
  Key<"addon-name", std::string> addon_name;
  Key<"config", Json> config;
};

// Another addon that this one names in its TOC. It may be written as its name alone.
struct OtherAddon {
  Key<"name", std::string> name;
  Key<"flavors", FlavorSet> flavors{kEveryFlavor};
};
using OtherAddons = std::vector<Located<OtherAddon>>;

struct DeclaredFile {
  Key<"path", std::string> path;
  Key<"locales", Strings> locales;
  Key<"flavors", FlavorSet> flavors{kEveryFlavor};
};

struct BuildKeys {
  PathKey<"src"> src{"src"};
  PathKey<"out"> out{kDefaultOut};
  PathKey<"libs-dir"> libs_dir{"libs"};
  PathKey<"locales-dir"> locales_dir{"locales"};
  Key<"fallback-toc", std::string> fallback_toc;
  Key<"assets", Strings> assets;
  Key<"exclude-assets", Strings> exclude_assets;
  Key<"exclude", Strings> exclude;
  Key<"discover", bool> discover{true};
  Key<"load-order", LocatedStrings> load_order;
  Key<"flavor-load-order", Named<LocatedStrings>> flavor_load_order;
  Key<"flavor-files", Named<FlavorSet>> flavor_files;
  Key<"variable-files", std::vector<DeclaredFile>> variable_files;
  Key<"external-files", std::vector<DeclaredFile>> external_files;
  Key<"shared-files", LocatedStrings> shared_files;
  Key<"keep", Strings> keep;
  Key<"flavor-mode", std::string> flavor_mode{"split"};
  Key<"toc-layout", TocLayout> toc_layout{TocLayout::Auto};
  Key<"locales", std::string> locales{"client"};
  Key<"locale-base", std::string> locale_base{"enUS"};

  // The lines of `load-order` and of every flavor's own order.
  Strings all_load_lines() const;
};

// The defaults are those of `dev`; built_in_profile() has what `test` and `release` change.
struct ProfileKeys {
  Key<"inherits", std::string> parent;
  Key<"minify", std::string> minify{"none"};
  Key<"bundle", bool> bundle;
  Key<"minify-libraries", bool> minify_libraries;
  Key<"source-maps", bool> source_maps{true};
  Key<"debug", bool> debug{true};
  Key<"assertions", bool> assertions{true};
  Key<"dev-console", bool> dev_console;
  Key<"monitor", bool> monitor;
  Key<"capture-errors", bool> capture_errors;
  Key<"profile-errors", bool> profile_errors;
  Key<"profile-garbage", bool> profile_garbage;
  Key<"optimize.inline", bool> inline_calls;
  Key<"optimize.cache-globals", std::string> cache_globals{"off"};
  Key<"optimize.dead-code", bool> dead_code;
  Key<"line-mode", LineMode> line_mode;
  Key<"exclude", Strings> exclude;
  Key<"config", Json> config;
  Key<"log-level", std::string> log_level{"debug"};
  Key<"instrument", std::string> instrument{"decorated"};
  Key<"runtime-checks", std::string> runtime_checks{"exports"};
  Key<"reflection", std::string> reflection{"decorated"};
};

ProfileKeys built_in_profile(std::string_view name);

struct MinifyLevelKeys {
  Key<"extends", std::string> parent;
  Key<"passes", LocatedStrings> passes;
};

struct TargetKeys {
  Key<"type", std::string> type;
  Key<"enabled", bool> enabled{true};
  Key<"profile", std::string> profile{"release"};
  Key<"minify", std::string> minify;
  Key<"bundle", std::optional<bool>> bundle;
  Key<"flavors", FlavorSet> flavors{kEveryFlavor};
  Key<"split-flavors", bool> split_flavors;
  Key<"nolib", bool> nolib;
  Key<"project-id", Json> project_id;  // a number or a string, as its site has them
  Key<"repository", std::string> repository;

  bool is_built() const { return *enabled && *type != "registry"; }
  // The TOC key that holds the project's id; empty unless the target is an addon site.
  std::string_view site_key() const;
};

struct PublishKeys {
  Key<"targets", Named<TargetKeys>> targets;
  Key<"archive-maps", bool> archive_maps{true};
  Key<"bundle-addons", std::optional<bool>> bundle_all;
  Key<"bundle-addons", LocatedStrings> bundled;
};

struct CompatKeys {
  // Keywords are applied unless this is false. Only a `true` that is written also has the addon
  // versioned and zipped as the packager does it: see Manifest::follows_packager().
  Key<"packager-keywords", bool> packager_keywords{true};
  Key<"pkgmeta", bool> pkgmeta;
  Key<"nolib-package", bool> nolib_package;
  Key<"per-game", std::optional<bool>> per_game;
  Key<"plain-copy", Strings> plain_copy;
  Key<"line-endings", std::string> line_endings;
  Key<"toc-version", std::optional<std::string>> toc_version;
  Key<"toc-version", Named<std::string>> flavor_toc_versions;
  Key<"localization", std::string> localization;
  Key<"archive-name", std::string> archive_name;
};

struct WorkspaceKeys {
  Key<"members", Strings> members;
  Key<"exclude", Strings> exclude;
  Key<"default-members", LocatedStrings> default_members;
  Key<"external-addons", Named<SourceKeys>> external_addons;
};

struct ManifestKeys {
  Key<"package", PackageKeys> package;
  Key<"lua-library.files", Strings> library_files;
  Key<"lua-library.license-files", Strings> license_files;
  Key<"addon", AddonKeys> addon;
  Key<"flavors", Named<FlavorKeys>> flavors{Named<FlavorKeys>::single("standard")};
  Key<"dependencies", Named<DependencyKeys>> dependencies;
  Key<"dev-dependencies", Named<DependencyKeys>> dev_dependencies;
  Key<"addon-dependencies.required", OtherAddons> required_addons;
  Key<"addon-dependencies.optional", OtherAddons> optional_addons;
  Key<"addon-dependencies.load-with", OtherAddons> load_with;
  Key<"addon-dependencies.load-managers", OtherAddons> load_managers;
  Key<"features", Named<LocatedStrings>> features;
  Key<"config", Json> config{Json::object()};
  Key<"meta.runtime", std::string> meta_runtime{"used"};
  Key<"build", BuildKeys> build;
  Key<"profiles", Named<ProfileKeys>> profiles;
  Key<"minify-levels", Named<MinifyLevelKeys>> minify_levels;
  Key<"publish", PublishKeys> publish;
  Key<"compat", CompatKeys> compat;
  Key<"workspace", WorkspaceKeys> workspace;
  Key<"check.lints", Named<LintLevel>> lints;
  Key<"stdlib.log.history-size", double> log_history{500};
};

// A manifest that has been checked against its schema and decoded. No other code looks at its JSON,
// so a misspelt key does not compile, and a default is written once, where its key is declared. A
// key that the schema takes and wowlua does not act on has no member.
//
// A Manifest depends on its file's bytes alone, which is why all builds can share one. It holds the
// position of every value, so it must never be part of a pass's input: moving a line would rerun
// that pass. load_project() takes from it what the passes need.
struct Manifest : JsonFile, ManifestKeys {
  Json::Span span;

  bool is_addon() const { return *package->kind == PackageKind::Addon; }
  bool follows_packager() const { return compat->packager_keywords.value_or(false); }
  // `pkgmeta_name` is the name that `.pkgmeta` gives the addon, or is empty.
  std::string addon_name(const std::string& pkgmeta_name) const;
  // Puts the settings of a workspace's root under this member's own.
  void inherit(const Manifest& root);
};

// `path` is for the places of its problems.
Manifest decode_manifest(const Json& json, const std::string& path);

// A package's or a feature's name as code spells it: `my-addon` gives `myAddon` or `MyAddon`.
std::string camel_case(std::string_view name, bool raise_first);

// What the schema cannot say: the rules that relate one key to another.
void check_manifest(const Manifest& manifest, Report& report, bool in_workspace = false);
// The error for a dependency whose source we cannot fetch from.
Diagnostic unknown_source(const std::string& name, const Place& place);

}  // namespace wowlua::manifest
