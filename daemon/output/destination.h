#pragma once

#include <set>
#include <unordered_map>

#include "disk/monitor.h"
#include "output/backups.h"
#include "output/content.h"
#include "output/guard.h"
#include "output/ledger.h"
#include "pipeline/image.h"

namespace wowlua {

struct WriteOptions {
  Guard guard;
  SourceOf source_of;
  std::string backups;
  uint32_t umask = 0;
  ForEach for_each;
};

struct Written {
  size_t written = 0;
  size_t removed = 0;
  Diagnostics notes;
};

// The one writer: keeps a folder equal to an Image. It writes only what differs, deletes only what
// its ledger lists, and backs up whatever someone else has written before replacing it.
class Destination {
 public:
  Destination(const std::string& folder, const std::string& ledger, Watcher* watcher)
      : folder_(folder),
        temporary_prefix_(watcher != nullptr ? watcher->quiet_prefix()
                                             : disk::new_temporary_prefix()),
        ledger_(ledger),
        monitor_(folder, watcher) {}

  // Finds the work, and throws Failure if it may not be done. Changes nothing.
  void check(const Image& image, const WriteOptions& options);
  // After check().
  void write(const Image& image, const WriteOptions& options, Written& result);
  // Deletes all that is ours. False if the folder was not ours to begin with.
  bool remove(const WriteOptions& options, Written& result);
  // After check(): frees the folder's name for a link, unless that would take others' files from a
  // folder of ours.
  bool make_way(const WriteOptions& options, Written& result);

  const std::string& folder() const { return folder_; }

 private:
  struct OnDisk {
    disk::Kind kind = disk::Kind::Missing;
    Hash hash;
    bool saved = false;  // in the backups, by a write that then failed
  };
  struct Work {
    std::vector<std::string> writes;  // TOCs last
    std::vector<std::string> removals;
    std::vector<std::string> early_removals;  // these are in the way of a write
    std::set<std::string> obstacles;          // in the way, and not ours
    Ledger::Entries unrecorded;               // already right, but not in the ledger
  };

  static bool is_toc(const std::string& path);
  void collect(const Image& image);
  bool is_ours_or_free() const;
  std::optional<std::string> blocked_at(const std::string& path);
  bool holds_only_ours(const std::string& folder) const;
  void survey(const WriteOptions& options);
  Work plan(const Image& image, const WriteOptions& options);
  void put(const Image& image, const std::vector<std::string>& paths, const WriteOptions& options,
           Backups& backups, Written& result);
  void take_away(const std::vector<std::string>& paths, Backups& backups, Written& result);
  void save_if_edited(const std::string& path, Backups& backups, Written& result);
  void move_aside(const std::string& path, const WriteOptions& options, Backups& backups,
                  Written& result);
  std::vector<std::string> all_files() const;

  const std::string folder_;
  const std::string temporary_prefix_;
  Ledger ledger_;
  Monitor monitor_;
  uint64_t version_ = 0;       // of the image that `due_` is measured against
  std::set<std::string> due_;  // paths that may be wrong
  std::unordered_map<std::string, OnDisk> on_disk_;
  bool swept_ = false;  // of the temporary files that a killed process left
};

}  // namespace wowlua
