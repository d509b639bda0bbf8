#pragma once

#include <set>
#include <string>

#include "project/json.h"
#include "project/profile.h"
#include "project/project.h"

namespace wowlua {

// `manifest` may be empty, for a project that has none. `project` still has all its flavors.
Language read_language(const Json& manifest, const ResolvedProfile& profile,
                       const std::set<std::string>& features, const Project& project);

// As a package's code reads them from `wowlua:meta`.
Value to_value(const Json& json);
Value feature_flags(const Json& manifest, const std::set<std::string>& enabled);

// Language::settings with what the flavor's TOC says: title, version, saved variables and so on.
// Where one build serves all flavors it has no `flavor` and no `addon.interface`.
Value flavor_settings(const Language& language, const Project& project, const FlavorPlan& flavor);

}  // namespace wowlua
