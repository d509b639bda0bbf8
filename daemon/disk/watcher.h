#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

#include "disk/disk.h"

namespace wowlua::disk {

// The system's file events, for the folders of one project and its outputs. It hides how inotify
// and Windows differ, and shares out the watches, of which a user has few. It does not know what an
// event means for a build: each Monitor listens for its own folders, and decides that.
//
// Once drain() returns, every change that was complete before the call has been passed on. That is
// what lets a command trust the events.
class Watcher {
 public:
  enum class Event : uint8_t {
    Saved,    // closed after writing, or renamed into place
    Writing,  // created or changed, and still open
    Touched,  // its mode, times or number of names
    Removed,  // or renamed away
    NewFolder,
    FolderGone,  // or no longer watched
  };

  // Why changes are being asked for.
  enum class Occasion : uint8_t {
    Command,  // a command, which must see all that has happened
    Poll,     // `dev` or `--watch`, which can wait for a file to be finished
    Save,     // likewise, and it must not take time in proportion to the files
  };

  // How many watches some watchers may have between them.
  struct Allowance {
    size_t most = 0;
    std::atomic<size_t> used = 0;
  };

  class Listener {
   public:
    virtual ~Listener() = default;
    // `path` is a watch's label, or an entry's name joined to it.
    virtual void on_event(const std::string& path, Event event) = 0;
    // Adds a few of the file watches that it has put off. Says whether any are left.
    virtual bool watch_some_files() { return false; }
  };

  static const char* const kName;
  // Whether an event may spell a name in another letter case than the listener does.
  static const bool kIgnoresCase;
  // Whether a single file can be watched.
  static const bool kWatchesFiles;

  // For the whole process: a quarter of the user's limit, which editors need too.
  static Allowance& shared_allowance();
  // Whether some program has the file open for writing. False where that cannot be told.
  static bool is_being_written(const std::string& file);

  explicit Watcher(Allowance& allowance = shared_allowance());
  Watcher(const Watcher&) = delete;
  ~Watcher();

  // Null if events cannot be had or trusted there. Thread-safe.
  std::optional<int> add(const std::string& folder, Listener& listener, const std::string& label);
  // A folder's watch misses what is written through a file's other names, so this one tells when
  // the file gets another. Null if the file has to be swept instead. Thread-safe.
  std::optional<int> add_file(const std::string& file, Listener& listener,
                              const std::string& label);
  void remove(int watch, Listener& listener, const std::string& label);

  // A watch for each file would slow a first build, so listeners put those off until nobody waits.
  // put_off() says that a listener has some to add, and leave() that it is gone. Thread-safe.
  void put_off(Listener& listener);
  void leave(Listener& listener);
  bool has_waiting_files() const { return !waiting_.empty(); }
  void watch_waiting_files();  // a few of them

  void set_occasion(Occasion occasion) { occasion_ = occasion; }
  Occasion occasion() const { return occasion_; }

  // Passes on all events so far, but for those of files named with quiet_prefix(), and for their
  // being renamed into place where that can be told. That is how a project does not hear of its own
  // outputs.
  void drain();
  const std::string& quiet_prefix() const { return quiet_prefix_; }
  // Ready when there are events; -1 if there never will be.
  system::Native descriptor() const;
  // Why some folder is not watched, if one is not.
  const std::string& shortfall() const { return shortfall_; }

 private:
  using Subscription = std::pair<Listener*, std::string>;
  using Subscriptions = std::unordered_multimap<int, Subscription>;  // two paths may be one folder

  bool reserve(size_t most);
  std::optional<int> subscribe(std::optional<int> watch, Subscription subscription);
  void fall_short(std::string reason);
  void tell(int watch, std::string_view name, Event event);

  // These, descriptor(), drain() and is_being_written() are written for each system.
  struct System;
  static size_t users_limit();
  std::optional<int> watch_folder(const std::string& folder);
  std::optional<int> watch_file(const std::string& file);
  void unwatch(int watch);

  Allowance& allowance_;
  std::unique_ptr<System> system_;
  const std::string quiet_prefix_ = disk::new_temporary_prefix();
  std::mutex mutex_;
  Subscriptions subscriptions_;
  std::set<Listener*> waiting_;
  Occasion occasion_ = Occasion::Command;
  std::string shortfall_;
};

}  // namespace wowlua::disk
