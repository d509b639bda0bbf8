#pragma once

#include "manifest/manifest.h"
#include "project/files.h"
#include "project/profile.h"
#include "project/project.h"
#include "toc/conditions.h"

// The steps of load_project(). A Project is read from a manifest or inferred from TOC files, and
// the two ways share how it starts and ends. A step that cannot go on throws Failure.
namespace wowlua::project {

class Dependencies;

// Fills `loaded` with every flavor of the addon in the root. Returns how its files were chosen.
FileRules infer_project(SourceTree& tree, const ProjectRequest& request, LoadedProject& loaded);

// Sets the `##` lines of each of the project's flavors from a manifest.
void add_fields(Snapshot& snapshot, const Manifest& manifest, Project& project,
                json::Report& report);
// Sets each flavor's load order, and all the project's other files, from a manifest.
void add_files(Snapshot& snapshot, const Manifest& manifest, const ResolvedProfile& profile,
               const ProjectRequest& request, const Dependencies& dependencies, Project& project,
               std::vector<std::vector<Place>>& places, json::Report& report);

// Gives the project its profile, with the target's changes, its keyword rules and its libraries.
ResolvedProfile start_project(const Manifest& manifest, const ProjectRequest& request,
                              LoadedProject& loaded, Project& project, json::Report& report);
// The flavors of `project` that the request asks for.
FlavorSet requested_flavors(const Project& project, const ProjectRequest& request);
std::vector<std::string> default_client_folders(FlavorId flavor);
// Whether a TOC category calls the addon a library, whose files others include by path.
bool is_library_addon(const Project& project);

// A build for a target becomes a zip, which has the addon's licence, and of what git does not track
// only what the author has asked for.
void add_zip_rules(const ProjectRequest& request, FileRules& rules);
// Gives the project its assets, plain copies and Bindings files.
void add_found_files(FoundFiles found, const FileRules& rules, Project& project);
// Sets the project's fallback TOC, and the files that it lists. False if it does not exist.
bool add_fallback(Snapshot& snapshot, const std::string& path, Project& project);
// Ships the sources that `path` stands for, for another addon to load.
void share_file(Snapshot& snapshot, const std::string& path, Project& project);
// Whether an entry's file is known to be missing. That cannot be told of a path with variables, or
// of one in another addon.
bool is_absent(Snapshot& snapshot, const LoadEntry& entry);

}  // namespace wowlua::project
