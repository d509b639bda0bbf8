#pragma once

#include <set>

#include "manifest/manifest.h"
#include "project/project.h"

// Chooses among what a manifest offers: a profile, and features. Each function checks all that the
// manifest defines, so that a mistake shows whichever profile is built.
namespace wowlua::project {

struct ResolvedProfile {
  Profile profile;
  ProfileKeys keys;      // with all that it inherits
  bool release = false;  // it is `release`, or inherits from that
};

ResolvedProfile resolve_profile(const Manifest& manifest, const std::string& name,
                                json::Report& report, const PublishTarget& target = {});
// `changes` may give the keys of `base` other values of the same types.
void check_config(const Json& base, const Json& changes, json::Report& report);

// The features that are on, and `dep:<name>` for each dependency that they bring in.
std::set<std::string> enabled_features(const Manifest& manifest, json::Strings wanted,
                                       bool with_default, json::Report& report);

}  // namespace wowlua::project
