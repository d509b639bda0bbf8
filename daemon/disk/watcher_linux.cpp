#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <unordered_set>
#include <vector>

#include "disk/disk.h"
#include "disk/watcher.h"

namespace wowlua {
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

Watcher::Watcher() : system_(std::make_unique<System>()) {}

Watcher::~Watcher() {
  if (system_->descriptor >= 0) close(system_->descriptor);
}

Native Watcher::descriptor() const { return system_->descriptor; }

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

}  // namespace wowlua
