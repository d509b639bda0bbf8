#pragma once

#include <optional>
#include <string>
#include <vector>

#include "project/project.h"
#include "support/remote.h"
#include "workspace/layers.h"

// The addons of one repository, and where the files of each come from. A lone addon is a workspace
// of one.
namespace wowlua::workspace {

using namespace manifest;

// One addon of the repository, or one library package.
struct Member {
  std::string name;     // of its AddOn folder
  std::string package;  // its manifest's name for it
  std::string base;     // with `folder`, where its TOCs or its manifest are
  std::string folder;
  std::string manifest;  // the name of that file
  Layers layers;
  project::Membership membership;
  FlavorSet flavors = 0;              // none if it cannot be read, and then its build says why
  std::vector<std::string> profiles;  // its custom ones
  std::vector<std::string> features;
  std::vector<project::PublishTarget> targets;
  bool archive_maps = true;
  bool is_addon = true;
  bool is_default = true;  // built at the root when none is named

  bool is_unreadable() const { return flavors == 0; }
};

// A library that has to be fetched, or that has been.
struct Fetch {
  std::string name;
  Remote remote;
  std::string pin;  // empty if the lock has none
  Place place;
};

Diagnostic fetch_error(Code code, const Fetch& library, const std::string& reason);
Diagnostic lock_error();

// All that has to be known before any one addon can be built: which addons there are, and which
// folders make up the tree of each. Reading it changes nothing. The daemon fetches what is
// `missing`, reads the workspace again, and writes `new_lock` once nothing is missing.
struct Workspace {
  std::vector<Member> members;  // the main addon first; never empty without an error
  Diagnostics diagnostics;
  std::string out = kDefaultOut;
  std::vector<Fetch> remotes;
  std::vector<Fetch> missing;  // until there are none, all else is provisional
  bool has_manifest = false;   // if not, the lock is kept in wowlua's home
  std::optional<std::string> new_lock;
  std::vector<std::string> bundled;  // the addons that share a zip, which is named for the first
  std::string archive_name;          // not empty if that zip is named as the packager does it
};

// What a workspace is read from. Libraries lie outside the project, so there are several trees.
// Each is known by its base: its absolute folder, or "" for the project's own.
class Origins {
 public:
  virtual ~Origins() = default;

  // The project's absolute folder.
  virtual std::string root() = 0;

  virtual SourceTree& tree(const std::string& base) = 0;
  // The base and the folder of a path that leaves its tree.
  virtual std::pair<std::string, std::string> follow(const std::string& base,
                                                     const std::string& path) = 0;
  // The base of a library's checkout; empty if it has not been fetched.
  virtual std::string checkout(const Remote& remote, const std::string& pin) = 0;
  // A pin that is newer than the lock's; empty if there is none.
  virtual std::string new_pin(const std::string& source) = 0;
  // The base that holds the lock of a project with no manifest.
  virtual std::string home() = 0;
  // The `file` attributes of one of the project's XML files.
  virtual std::vector<std::string> xml_references(const std::string& path) = 0;
};

Workspace read_workspace(Origins& origins, const std::string& folder_name,
                         const std::string& manifest);

// Whether the manifest or `.pkgmeta` of a folder makes `path`, which is below it, one of its
// addons.
bool is_member_folder(SourceTree& tree, const std::string& path);

}  // namespace wowlua::workspace

namespace wowlua {
using workspace::Workspace;
}
