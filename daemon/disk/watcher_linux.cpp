#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <unordered_set>
#include <vector>

#include "disk/disk.h"
#include "disk/watcher.h"

namespace wowlua::disk {
namespace {

constexpr uint32_t kMask = IN_CLOSE_WRITE | IN_MODIFY | IN_ATTRIB | IN_CREATE | IN_DELETE |
                           IN_MOVED_FROM | IN_MOVED_TO | IN_DELETE_SELF | IN_MOVE_SELF |
                           IN_EXCL_UNLINK | IN_ONLYDIR;

Watcher::Event classify(uint32_t mask) {
  using enum Watcher::Event;
  if ((mask & (IN_DELETE_SELF | IN_MOVE_SELF | IN_IGNORED | IN_UNMOUNT)) != 0) return FolderGone;
  if ((mask & IN_ATTRIB) != 0) return Touched;
  if ((mask & IN_ISDIR) != 0) return (mask & IN_CREATE) != 0 ? NewFolder : FolderGone;
  if ((mask & (IN_CLOSE_WRITE | IN_MOVED_TO)) != 0) return Saved;
  return (mask & (IN_DELETE | IN_MOVED_FROM)) != 0 ? Removed : Writing;
}

}  // namespace

const char* const Watcher::kName = "inotify";
const bool Watcher::kIgnoresCase = false;
const bool Watcher::kWatchesFiles = true;

size_t Watcher::users_limit() {
  size_t limit = SIZE_MAX;
  // A container may have a lower one than its host.
  for (const char* path :
       {"/proc/sys/fs/inotify/max_user_watches", "/proc/sys/user/max_inotify_watches"}) {
    if (size_t value = 0; std::ifstream(path) >> value) limit = std::min(limit, value);
  }
  return limit;
}

// The system refuses a lease for reading while there is a writer. A network drive refuses it for
// other reasons too.
bool Watcher::is_being_written(const std::string& file) {
  if (disk::drive_of(file) != disk::Drive::Local) return false;
  const int descriptor = open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return false;
  // A writer who comes while we hold the lease raises a signal, and the usual one would end us.
  fcntl(descriptor, F_SETSIG, SIGURG);
  const bool refused = fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
  if (!refused) fcntl(descriptor, F_SETLEASE, F_UNLCK);
  close(descriptor);
  return refused;
}

struct Watcher::System {
  int descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);

  std::optional<int> watch(const std::string& path, uint32_t mask, Watcher& watcher) const {
    const int watch = inotify_add_watch(descriptor, path.c_str(), mask);
    if (watch >= 0) return watch;
    if (descriptor < 0 || errno == ENOSPC)
      watcher.fall_short("the system has no file watches left");
    return std::nullopt;
  }
};

Watcher::Watcher(Allowance& allowance)
    : allowance_(allowance), system_(std::make_unique<System>()) {}

Watcher::~Watcher() {
  if (system_->descriptor >= 0) close(system_->descriptor);
}

system::Native Watcher::descriptor() const { return system_->descriptor; }

std::optional<int> Watcher::watch_folder(const std::string& folder) {
  return system_->watch(folder, kMask, *this);
}

std::optional<int> Watcher::watch_file(const std::string& file) {
  // In case a folder has just taken its place, whose watch must not lose its other events.
  return system_->watch(file, IN_ATTRIB | IN_MASK_ADD, *this);
}

void Watcher::unwatch(int watch) { inotify_rm_watch(system_->descriptor, watch); }

void Watcher::drain() {
  struct Pending {
    int watch;
    uint32_t mask;
    uint32_t cookie;
    std::string name;
  };
  std::vector<Pending> events;
  // The two halves of a rename share a cookie, which is how our own are told from an editor's.
  std::unordered_set<uint32_t> own_renames;
  alignas(inotify_event) std::array<char, size_t{32} << 10> buffer;
  for (ssize_t size = 0; (size = read(system_->descriptor, buffer.data(), buffer.size())) > 0;) {
    for (const char* at = buffer.data(); at < buffer.data() + size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(at);
      at += sizeof(inotify_event) + event->len;
      const std::string_view name = event->len > 0 ? event->name : "";
      if (!name.starts_with(quiet_prefix_)) {
        events.push_back({event->wd, event->mask, event->cookie, std::string(name)});
      } else if (event->cookie != 0) {
        own_renames.insert(event->cookie);
      }
    }
  }
  for (const Pending& event : events) {
    if ((event.mask & IN_Q_OVERFLOW) != 0) {
      for (const auto& each : Subscriptions(subscriptions_))
        tell(each.first, "", Event::FolderGone);
    } else if (!own_renames.contains(event.cookie)) {
      tell(event.watch, event.name, classify(event.mask));
    }
  }
}

}  // namespace wowlua::disk
