#pragma once

#include <map>
#include <optional>

#include "manifest/lock.h"
#include "manifest/manifest.h"
#include "packager/pkgmeta.h"
#include "support/remote.h"
#include "workspace/workspace.h"

// The steps of read_workspace().
namespace wowlua::workspace {

// A folder of some tree.
struct Location {
  std::string base;
  std::string folder;
  bool fetched = false;
  bool from_server = false;  // so it may name nothing on this computer
};

// Finds the libraries that manifests and `.pkgmeta` files name, and keeps account of them for the
// lock. It fetches nothing itself: one that has no checkout yet is added to Workspace::missing. A
// `user` is the package that names the library.
class Libraries {
 public:
  Libraries(Origins& origins, Workspace& workspace) : origins_(origins), workspace_(workspace) {}

  // Null if it has yet to be fetched, or after an error.
  std::optional<Location> fetch(const std::string& name, const Remote& remote, const Place& place,
                                const std::string& user);
  // Of a manifest's entry, which stands in `home`. Null also for a source that we do not take.
  std::optional<Location> find(const std::string& name, const SourceKeys& source,
                               const Location& home, const Place& place, const std::string& user);
  // For a library whose folder is in the checkout already: its pin stays.
  void keep(const Remote& remote, const std::string& user);
  // Puts all that a member's manifest depends on, however indirectly, into its tree.
  void mount_dependencies(Member& member, const Manifest& manifest,
                          const std::map<std::string, Location>& member_libraries);

  // Read when first wanted: most projects with no manifest have none.
  const Lock& lock();
  std::vector<LockedPackage> packages() const;

 private:
  struct Mounting;

  LockedPackage& record(const std::string& name, const std::string& source,
                        const std::string& user);
  bool is_consistent(const json::Located<DependencyKeys>& entry, const std::string& source,
                     const Place& place, Mounting& mounting);
  void mount(const json::Located<DependencyKeys>& entry, const Location& home,
             const std::string& user, bool embedded, Mounting& mounting);

  Origins& origins_;
  Workspace& workspace_;
  std::shared_ptr<const Lock> lock_;
  std::map<std::pair<std::string, std::string>, LockedPackage> packages_;  // by name and source
  std::map<std::string, std::string> identities_;                          // by name
};

// The addons that the packager would make of `folder`, each with its layers and its share of the
// ignores. `has_manifest` makes the folder itself one.
std::vector<Member> lay_out(Origins& origins, Libraries& libraries, const std::string& folder,
                            const std::string& folder_name, const packager::Pkgmeta& pkgmeta,
                            bool has_manifest, Diagnostics& diagnostics);

// Tells each member which of its files the others' TOCs, manifests and XML files load.
void share_files(Origins& origins, std::vector<Member>& members,
                 const std::vector<SharedManifest>& manifests);
// What members may not have in common, or need of each other.
void check_members(const std::vector<Member>& members, const std::vector<SharedManifest>& manifests,
                   Diagnostics& diagnostics);

}  // namespace wowlua::workspace
