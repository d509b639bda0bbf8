#pragma once

#include <string>
#include <vector>

#include "project/files.h"
#include "project/json.h"
#include "project/project.h"

// The two ways to a Project, and what they share. Both throw Failure where they cannot go on.
namespace wowlua {

// Fills `loaded` with every flavor of the addon in the root. Returns how its files were chosen.
FileRules infer_project(Snapshot& snapshot, const ProjectRequest& request, LoadedProject& loaded);

void read_manifest_project(Snapshot& snapshot, const ProjectRequest& request, std::string_view text,
                           LoadedProject& loaded);

// Turns `Interface/AddOns/Other/a.lua` into `../Other/a.lua`, and drops the detour from a path
// that leads back into the addon `name`.
void shorten_path(std::string& path, const std::string& name);

// Whether a TOC category calls the addon a library, whose files others include by path.
bool is_library(const Project& project);

// The flavors of `project` that the request asks for.
FlavorSet requested_flavors(const Project& project, const ProjectRequest& request);

std::vector<std::string> default_client_folders(FlavorId flavor);

// The help for a name that is no flavor.
std::string suggest_flavor(std::string_view name);

// Sets the project's fallback TOC, and the files that it lists. False if it does not exist.
bool add_fallback(Snapshot& snapshot, const std::string& path, Project& project);

// Gives the project its assets, plain copies and Bindings files.
void add_found_files(FoundFiles found, const FileRules& rules, Project& project);

}  // namespace wowlua
