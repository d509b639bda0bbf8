#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "disk/disk.h"

namespace wowlua {

// The system's file events, for the folders of one project and its outputs.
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

  class Listener {
   public:
    virtual ~Listener() = default;
    // `path` is a watch's label, or an entry's name joined to it.
    virtual void on_event(const std::string& path, Event event) = 0;
  };

  Watcher();
  Watcher(const Watcher&) = delete;
  ~Watcher();

  // Null if events cannot be had or trusted there. Thread-safe.
  std::optional<int> add(const std::string& folder, Listener& listener, const std::string& label);
  // A folder's watch misses what is written through a file's other names, so this one tells when
  // the file gets another. Null if the file has to be swept instead. Thread-safe.
  std::optional<int> add_file(const std::string& file, Listener& listener,
                              const std::string& label);
  void remove(int watch, Listener& listener, const std::string& label);

  // Passes on all events so far, but for those of files named with quiet_prefix(), and for their
  // being renamed into place. That is how a project does not hear of its own outputs.
  void drain();
  const std::string& quiet_prefix() const { return quiet_prefix_; }
  // Readable when there are events; negative if there never will be.
  int descriptor() const { return descriptor_; }
  // Why some folder is not watched, if one is not.
  const std::string& shortfall() const { return shortfall_; }

 private:
  using Subscription = std::pair<Listener*, std::string>;
  using Subscriptions = std::unordered_multimap<int, Subscription>;  // two paths may be one folder

  std::optional<int> subscribe(const std::string& path, uint32_t mask, Subscription subscription);
  void tell(int watch, std::string_view name, Event event);

  int descriptor_;
  const std::string quiet_prefix_ = disk::new_temporary_prefix();
  std::mutex mutex_;
  Subscriptions subscriptions_;
  std::string shortfall_;
};

}  // namespace wowlua
