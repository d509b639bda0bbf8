#pragma once

#include <set>
#include <string>

#include "manifest/manifest.h"
#include "project/profile.h"
#include "project/project.h"

namespace wowlua::project {

// For a project with no manifest, `manifest` has only defaults. `project` still has all its
// flavors.
Language read_language(const Manifest& manifest, const ResolvedProfile& profile,
                       const std::set<std::string>& features, const Project& project);

// A package's `config` and `features`, as its code reads them from `wowlua:meta`.
Value package_settings(const Manifest& manifest, const Json& config_changes,
                       const std::set<std::string>& features);

// Language::settings with what the flavor's TOC says: title, version, saved variables and so on.
// Where one build serves all flavors it has no `flavor` and no `addon.interface`.
Value flavor_settings(const Language& language, const Project& project, const FlavorPlan& flavor);

}  // namespace wowlua::project
