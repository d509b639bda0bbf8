#pragma once

#include <set>
#include <string>
#include <vector>

#include "project/json.h"
#include "project/project.h"

// The manifest must have passed its schema. Each function checks all that the manifest defines,
// not only what this build uses.
namespace wowlua {

struct ResolvedProfile {
  Profile profile;
  std::vector<std::string> exclude;
  bool release = false;  // derives from `release`
  std::string base;      // the built-in profile that it derives from
  Json settings;         // all that its layers give
};

ResolvedProfile resolve_profile(const Json& manifest, const std::string& name, Report& report,
                                const Json& overrides = Json::object());
// `changes` may give the keys of `base` other values of the same types.
void check_config(const Json& base, const Json& changes, Report& report);

// The features that are on, and `dep:<name>` for each dependency that they bring in.
std::set<std::string> enabled_features(const Json& manifest, const ProjectRequest& request,
                                       Report& report);

}  // namespace wowlua
