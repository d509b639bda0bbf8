#pragma once

#include "workbench/fetching.h"

// The step that decides which builds a command is about. It compiles nothing.
namespace wowlua::workbench {

enum class Purpose : uint8_t {
  Profiles,  // the profiles that the request names; with `--matrix`, the publish targets too
  Release,   // the publish targets, as players are to get them
};

// One cell of the matrix: an addon, in one profile or for one target, in one output folder.
struct Selected {
  const Member* member = nullptr;
  LiveBuild* live = nullptr;  // targets that are alike share the first one's
  std::string folder;         // in the output folder, and holding the AddOn folder
  std::string profile;
  const PublishTarget* target = nullptr;
  std::string flavor;        // of a target that is split
  bool shares = false;       // an earlier cell has the same build
  Diagnostics own_findings;  // of such a cell: what reading its own target found

  pipeline::Build& build() const { return live->build; }
  std::string label() const;
};

struct Selection {
  Hashed<Workspace> workspace;  // null after an error, which has been reported
  std::vector<Selected> cells;
  Purpose purpose = Purpose::Profiles;
  bool whole = false;  // no one member was asked for

  std::vector<LiveBuild*> builds() const;
};

// The member that `-p` names, or the one that the command was typed in, or else the default ones.
std::vector<const Member*> select_members(const Workspace& workspace, const std::string& root,
                                          const protocol::Request& request,
                                          Purpose purpose = Purpose::Profiles);
// Throws Failure.
Selection select_builds(Workbench& bench, Session& session, Purpose purpose = Purpose::Profiles);

// The cell's own AddOn folder: in the output folder, or where `--out` says.
Destination& own_destination(const Selected& cell, Workbench& bench,
                             const protocol::Request& request);
// The output folders of all members, found without fetching anything.
std::set<std::string> output_folders(const Workspace& workspace, Workbench& bench,
                                     const protocol::Request& request);

// Reports an addon's findings, with each file named by its path from the project's root.
void report_from(const LiveBuild& live, Findings findings, Session& session);
// Null if it cannot be read, which is then reported.
Hashed<LoadedProject> load_or_report(LiveBuild& live, Session& session);

// With `_` for all that some system or site would not take in a file's name.
std::string plain_file_name(std::string name);

}  // namespace wowlua::workbench
