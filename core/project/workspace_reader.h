#pragma once

#include <map>
#include <set>

#include "project/lock.h"
#include "project/pkgmeta.h"
#include "project/workspace.h"
#include "support/glob.h"

// The steps of read_workspace().
namespace wowlua {

// One folder of a tree, as a tree.
class Subfolder final : public Snapshot {
 public:
  Subfolder(Snapshot& tree, std::string folder) : tree_(tree), folder_(std::move(folder)) {}

  std::shared_ptr<const std::string> read(const std::string& path) override;
  std::vector<DirEntry> list(const std::string& folder, Filter keep) override;
  std::optional<std::string> find(const std::string& path) override;

 private:
  Snapshot& tree_;
  std::string folder_;
};

// A manifest that has passed its schema; absent if there is none, and null if it has not.
Json read_manifest(Snapshot& tree, const std::string& path, Diagnostics& diagnostics);

// A folder of some tree.
struct Location {
  std::string base;
  std::string folder;
  bool fetched = false;
  bool from_server = false;  // so it may name nothing on this computer
};

// Finds libraries, and keeps account of them for the lock.
class Libraries {
 public:
  Libraries(Origins& origins, Workspace& workspace) : origins_(origins), workspace_(workspace) {}

  // Null if it has yet to be fetched, or after an error.
  std::optional<Location> fetch(const std::string& name, const Remote& remote, const Place& place,
                                const std::string& user);
  // Of a manifest's entry, which stands in `home`. Null also for a source that we do not take.
  std::optional<Location> find(const Json& entry, const Location& home, const Place& place,
                               const std::string& user);
  // For a library whose folder is in the checkout already: its pin stays.
  void keep(const Remote& remote, const std::string& user);
  // Puts all that a member's manifest depends on, however indirectly, into its tree.
  void mount_dependencies(Member& member, const Json& manifest,
                          const std::map<std::string, Location>& member_libraries);

  // Read when first wanted: most projects with no manifest have none.
  const Lock& lock();
  std::vector<LockedPackage> packages() const;

 private:
  struct Mounting;

  LockedPackage& record(const std::string& name, const std::string& source,
                        const std::string& user);
  bool is_consistent(const Json& entry, const std::string& source, const Place& place,
                     Mounting& mounting);
  void mount(const Json& entry, const Location& home, const std::string& user, bool embedded,
             Mounting& mounting);

  Origins& origins_;
  Workspace& workspace_;
  std::optional<Lock> lock_;
  std::map<std::pair<std::string, std::string>, LockedPackage> packages_;  // by name and source
  std::map<std::string, std::string> identities_;                          // by name
};

// The addons that the packager would make of `folder`, each with its layers and its share of the
// ignores. `has_manifest` makes the folder itself one.
std::vector<Member> lay_out(Origins& origins, Libraries& libraries, const std::string& folder,
                            const std::string& folder_name, const Pkgmeta& pkgmeta,
                            bool has_manifest, Diagnostics& diagnostics);

// Tells each member which of its files the others' TOCs, manifests and XML files load.
void share_files(Origins& origins, std::vector<Member>& members,
                 const std::vector<Json>& manifests);
// What members may not have in common, or need of each other.
void check_members(const std::vector<Member>& members, const std::vector<Json>& manifests,
                   Diagnostics& diagnostics);

GlobSet folder_globs(const Json& list);
// Whether `members` of a manifest's `workspace` takes in the folder.
bool is_listed(const Json& workspace, const std::string& folder);
// `path` with its folders that exist spelled as they are on disk.
std::string spell_as_on_disk(Snapshot& tree, const std::string& path);
bool has_files(Snapshot& tree, const std::string& folder);

}  // namespace wowlua
