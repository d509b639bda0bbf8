#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "disk/disk.h"
#include "disk/watcher.h"

namespace wowlua::disk {

// Knows which paths below one root may have changed since they were looked at.
//
// Asking the disk about every file would make each build take time in proportion to the addon, so
// the Monitor relies on the Watcher's events. But events miss much: links, files with several
// names, network drives, and folders for which no watch was left. Those paths are swept instead:
// their `stat` result, or stamp, is compared with the one before.
//
// What must stay true:
// - A path is told to the Monitor before it is read, so no change can fall between the two.
// - Every known path is either in a watched folder or swept.
// - It may report a change where there was none, which costs a read. It must never miss one.
class Monitor final : private Watcher::Listener {
 public:
  enum class Urgency : uint8_t {
    None,
    Saved,      // a file that we use is complete: build now
    Unsettled,  // something came or went, and more may follow
    Writing,    // a file that we use is still open
  };

  // For sources, a swept folder is also compared by its listing, and a change to a file is held
  // back while a program is still writing it.
  enum class Role : uint8_t { Outputs, Sources };
  using Probe = disk::Status (*)(const std::string&);

  // With no watcher, everything is swept. Through `probe`, a test can play a drive with poor times.
  Monitor(std::string root, Watcher* watcher, Role role = Role::Outputs, Probe probe = disk::status)
      : root_(std::move(root)), watcher_(watcher), role_(role), probe_(probe) {}
  ~Monitor() override;

  // To be called before a folder is listed, or a path's kind is asked. Thread-safe.
  void look(const std::string& path);
  // To be called before a file is read. It also notices if the file gets a hard link, through which
  // it could be written with no event in its own folder.
  void look_closely(const std::string& path);
  // Before and after we put a new file in the place of whatever is there. Thread-safe.
  void replacing(const std::string& path);
  void replaced(const std::string& path);
  // For a folder that we have just made, and so know to be empty.
  void made(const std::string& folder);
  // For a file that was found empty. Says whether it is still open for writing, in which case it
  // counts as changed again once it is finished. Thread-safe.
  bool await_writer(const std::string& path);

  // Of the events that the watcher has passed on since the last take_changes().
  Urgency urgency() const;
  // Sweeps, and gives all that may have changed. The watcher must have been drained.
  std::set<std::string> take_changes();

 private:
  struct Stamp {
    disk::Status status;
    // A file written twice within one tick of the clock keeps its times, so a young stamp proves
    // nothing.
    bool young = false;
    bool identity_only = false;  // a folder whose content is watched
    // A hash of the names in a folder that is not watched. On FAT, its times never change.
    size_t listing = 0;
  };

  struct Known {
    std::optional<int> watch;
    bool watched_folder = false;
    bool close = false;  // it needs nothing more for look_closely()
  };

  void on_event(const std::string& path, Watcher::Event event) override;
  bool watch_some_files() override;
  void take_in(const std::string& path, Watcher::Event event);
  void look(const std::string& path, bool closely);
  Known& enter(const std::string& path, const std::optional<disk::Status>& seen = {});
  Stamp stamp(const std::string& path, bool identity_only) const;
  void forget(const std::string& folder);
  bool is_unfinished(const std::string& path) const;

  const std::string root_;
  Watcher* watcher_;
  const Role role_;
  const Probe probe_;
  std::mutex mutex_;
  std::map<std::string, Known> known_;
  std::map<std::string, std::set<std::string>> spellings_;  // of known paths, by their lower case
  std::map<std::string, Stamp> swept_;
  // Files in watched folders that have no watch of their own: not yet, or as none was to be had.
  // Their status tells if they get another name.
  std::map<std::string, disk::Status> waiting_;
  std::map<std::string, disk::Status> unwatched_;
  std::set<std::string> changed_;     // since the last take_changes(), like those below
  std::set<std::string> replaced_;    // changed, and perhaps no longer the same kind of thing
  std::set<std::string> open_;        // being written
  std::set<std::string> unfinished_;  // their change is held back
  std::set<std::string> removed_;
  bool saved_ = false;
};

}  // namespace wowlua::disk
