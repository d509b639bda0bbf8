#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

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
void check_manifest(const Json& manifest, Report& report);
// Keys for what this version cannot build: an error if the addon would break, else a note.
void check_supported(const Json& manifest, const std::set<std::string>& features, Report& report);

// Sets the `##` lines of each of the project's flavors. `toc-data` files come from `snapshot`.
void add_fields(Snapshot& snapshot, const Json& manifest, bool release, Project& project,
                Report& report);

// Sets each flavor's load order and all the project's other files. `wanted` are the flavors built.
void add_files(Snapshot& snapshot, const Json& manifest, const ResolvedProfile& profile,
               FlavorSet wanted, Project& project, std::vector<std::vector<Place>>& places,
               Report& report);

// Gives each flavor that has no interface numbers those of the lock, or else of the flavor table.
// Returns the lock's new text if it has to change.
std::optional<std::string> pin_interfaces(Snapshot& snapshot, Project& project,
                                          Diagnostics& diagnostics);

}  // namespace wowlua
