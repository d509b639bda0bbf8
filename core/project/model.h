#pragma once

#include <string>
#include <vector>

#include "project/files.h"
#include "project/json.h"
#include "project/profile.h"
#include "project/project.h"

// The two ways to a Project, and what they share. Both throw Failure where they cannot go on.
namespace wowlua {

// Fills `loaded` with every flavor of the addon in the root. Returns how its files were chosen.
FileRules infer_project(Snapshot& snapshot, const ProjectRequest& request, LoadedProject& loaded);

void read_manifest_project(Snapshot& snapshot, const ProjectRequest& request, std::string_view text,
                           LoadedProject& loaded);

// What the client can load besides code.
constexpr std::string_view kMediaFiles =
    "*.{blp,tga,png,jpg,jpeg,ogg,mp3,wav,ttf,otf,m2,skin,anim,wmo,avi}";

// What an addon with no manifest ships: that, and the papers that go with it.
constexpr std::string_view kAssetPatterns[] = {
    kMediaFiles,
    "**/{licen[cs]e,copying,readme,changelog,changes,ofl}{,*.txt,*.md}",
    "*licen[cs]e{,s}.txt",
};

// A build for a target becomes a zip, which has the addon's licence, and of what git does not track
// only what the author has asked for.
void add_zip_rules(const ProjectRequest& request, FileRules& rules);

// Gives the project its profile, with the target's changes, its keyword rules and its libraries.
ResolvedProfile start_project(const Json& manifest, const ProjectRequest& request, Project& project,
                              Report& report);
// Takes out what the package would lack, and tells `.wowlua` code of the commit and the target.
void finish_project(Snapshot& snapshot, const ProjectRequest& request, LoadedProject& loaded,
                    Project& project);
// Ships the sources that `path` stands for, for another addon to load.
void share_file(Snapshot& snapshot, const std::string& path, Project& project);

// False where that cannot be told.
bool is_absent(Snapshot& snapshot, const LoadEntry& entry);

// `libs/LibQueue-2.1` gives `libqueue-2-1`.
std::string library_name(std::string_view folder);
void sort_unique(std::vector<std::string>& paths);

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
