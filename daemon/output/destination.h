#pragma once

#include <optional>
#include <set>
#include <unordered_map>

#include "disk/monitor.h"
#include "flavors.h"
#include "output/guard.h"
#include "output/ledger.h"
#include "output/replacer.h"
#include "pipeline/image.h"

namespace wowlua::output {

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

// The one writer: keeps a folder equal to an Image.
//
// Emptying the folder and filling it again would be simpler, but a save would then cost as much as
// a first build, a failure would leave the game with half an addon, and whatever the author had put
// there would be gone. So this remembers what each path holds, hears from a Monitor which paths
// others have touched, and writes only what differs.
//
// What must stay true:
// - check() changes nothing, and refuses all that write() would, unless the disk changes between.
// - What is remembered decides what to write, but never what may be lost: it can be out of date by
//   the time it is acted on. Only Replacer deletes or replaces a file, and it looks again.
// - The ledger exists before the first file does, and lists a file before it is in place. So
//   another process, or the next one after a crash, can tell our files from anyone else's.
// - All new files are written before the first is put in place, and TOCs are put in place last.
// - Nothing is written or deleted through a link.
// - After a failure at any step, the next write() finishes the work.
class Destination {
 public:
  Destination(const std::string& folder, const std::string& ledger, disk::Watcher* watcher,
              WriterDisk& disk = WriterDisk::system())
      : folder_(folder),
        temporary_prefix_(watcher != nullptr ? watcher->quiet_prefix()
                                             : disk::new_temporary_prefix()),
        disk_(disk),
        ledger_(ledger, disk),
        monitor_(folder, watcher) {}

  // Finds the work, and throws Failure if it may not be done. Changes nothing. `readers` are the
  // flavors whose clients will look for a TOC here.
  void check(const pipeline::Image& image, const WriteOptions& options, FlavorSet readers = 0);
  // After check().
  void write(const pipeline::Image& image, const WriteOptions& options, Written& result);
  // Deletes all that is ours. False if the folder was not ours to begin with.
  bool remove(const WriteOptions& options, Written& result);
  // After check(): frees the folder's name for a link, unless that would take others' files from a
  // folder of ours.
  bool make_way(const WriteOptions& options, Written& result);
  // As Guard::is_protected(), but quick enough for every save.
  bool is_protected(const Guard& guard);

  const std::string& folder() const { return folder_; }

 private:
  struct Work {
    std::vector<std::string> writes;  // TOCs last
    std::vector<std::string> removals;
    bool removals_first = false;      // some are in the way of a write
    std::set<std::string> obstacles;  // in the way, and not ours
    Ledger::Entries unrecorded;       // already right, but not in the ledger
  };

  // These find the work.
  static bool is_toc(const std::string& path);
  void collect(const pipeline::Image& image);
  bool is_ours_or_free(disk::Kind kind) const;
  std::optional<std::string> blocked_at(const std::string& path);
  bool holds_only_ours(const std::string& folder) const;
  void survey(const WriteOptions& options);
  bool has_changed_folder(const Work& work) const;
  Work plan(const pipeline::Image& image, const WriteOptions& options);
  std::set<std::string> find_rivals(const pipeline::Image& image, FlavorSet readers);
  std::vector<std::string> all_files() const;

  // These do it.
  void update(const pipeline::Image& image, const WriteOptions& options, Replacer& replacer,
              Written& result);
  void sweep(Replacer& replacer);
  void put(const pipeline::Image& image, const std::vector<std::string>& paths,
           const WriteOptions& options, Replacer& replacer);
  void take_away(const pipeline::Image& image, const std::vector<std::string>& paths,
                 Replacer& replacer, Written& result);
  void move_aside(const std::string& path, const WriteOptions& options, Replacer& replacer);
  void remove_bare(const std::string& folder);

  const std::string folder_;
  const std::string temporary_prefix_;
  WriterDisk& disk_;
  Ledger ledger_;
  disk::Monitor monitor_;
  uint64_t version_ = 0;       // of the image that `due_` is measured against
  std::set<std::string> due_;  // paths that may be wrong
  std::unordered_map<std::string, OnDisk> on_disk_;
  std::optional<std::vector<std::string>> other_tocs_;  // in the folder itself, and not ours
  std::set<std::string> rivals_;  // those of them that a client would read instead of ours
  disk::Status vetted_;           // a folder that is not one of the sources' under another name
  std::string real_folder_;       // its real path
  bool swept_ = false;            // of the temporary files that a crash or a failure left
};

}  // namespace wowlua::output
