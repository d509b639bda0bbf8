#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "project/dependencies.h"
#include "project/json.h"
#include "project/profile.h"
#include "project/project.h"

// The steps from a manifest that has passed its schema to a Project.
namespace wowlua {

// The member of `map` whose key names the flavor.
const Json& for_flavor(const Json& map, FlavorId flavor);
// The flavors in a list of names; all if it is absent.
FlavorSet listed_flavors(const Json& names);

// What the schema cannot say: rules that relate one key to another.
void check_manifest(const Json& manifest, Report& report, bool in_workspace = false);
// What keeps a package from being built, and notes on keys that have no effect.
void check_supported(const Json& manifest, Report& report);

// Null, or throws Failure, unless it passes its schema.
std::optional<Json> parse_manifest(std::string_view text, Report& report);
// Puts the settings of a workspace's root under a member's own.
void inherit(Json& manifest, const Json& root);
std::string addon_name(const Json& manifest, const Membership& membership);
// `flavors`, or what stands for it.
const Json& targeted_flavors(const Json& manifest);
std::map<std::string, LintLevel> read_lints(const Json& manifest);
// The message for a dependency that has no source of ours.
std::string unknown_source(const Json& entry);

// Those that are built. The packager's way implies one, and with `nolib` another.
std::vector<PublishTarget> read_targets(const Json& manifest, bool packager, bool nolib);
void add_site_ids(const Json& manifest, FlavorPlan& flavor);
// `package.version`, with what git says of this commit.
std::string build_version(Snapshot& snapshot, const Json& manifest, const ProjectRequest& request,
                          bool release, Report& report);

// Sets the `##` lines of each of the project's flavors. `toc-data` files come from `snapshot`.
void add_fields(Snapshot& snapshot, const Json& manifest, Project& project, Report& report);

// Sets each flavor's load order and all the project's other files.
void add_files(Snapshot& snapshot, const Json& manifest, const ResolvedProfile& profile,
               const ProjectRequest& request, const Dependencies& dependencies, Project& project,
               std::vector<std::vector<Place>>& places, Report& report);

}  // namespace wowlua
