#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <unordered_set>
#include <vector>

#include "disk/disk.h"
#include "disk/watcher.h"
#include "support/path.h"

namespace wowlua {
namespace {

constexpr uint32_t kMask = IN_CLOSE_WRITE | IN_MODIFY | IN_ATTRIB | IN_CREATE | IN_DELETE |
                           IN_MOVED_FROM | IN_MOVED_TO | IN_DELETE_SELF | IN_MOVE_SELF |
                           IN_EXCL_UNLINK | IN_ONLYDIR;

// Drives that others can write to without this kernel knowing.
bool is_remote(const std::string& folder) {
  constexpr std::array<uint32_t, 10> kTypes = {
      0x01021997,  // 9P: a Windows drive under WSL 2
      0x53464846,  // a Windows drive under WSL 1
      0x00006969,  // NFS
      0x0000517B,  // SMB
      0xFE534D42,  // SMB 2
      0xFF534D42,  // CIFS
      0x65735546,  // FUSE: sshfs, virtiofs
      0x786F4256,  // VirtualBox shared folders
      0x00C36400,  // Ceph
      0x5346414F,  // AFS
  };
  struct statfs drive {};
  return statfs(folder.c_str(), &drive) == 0 &&
         std::count(kTypes.begin(), kTypes.end(), static_cast<uint32_t>(drive.f_type)) > 0;
}

Watcher::Event classify(uint32_t mask) {
  using enum Watcher::Event;
  if ((mask & (IN_DELETE_SELF | IN_MOVE_SELF | IN_IGNORED | IN_UNMOUNT)) != 0) return FolderGone;
  if ((mask & IN_ATTRIB) != 0) return Touched;
  if ((mask & IN_ISDIR) != 0) return (mask & IN_CREATE) != 0 ? NewFolder : FolderGone;
  if ((mask & (IN_CLOSE_WRITE | IN_MOVED_TO)) != 0) return Saved;
  return (mask & (IN_DELETE | IN_MOVED_FROM)) != 0 ? Removed : Writing;
}

}  // namespace

Watcher::Watcher() : descriptor_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {}

Watcher::~Watcher() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::optional<int> Watcher::add(const std::string& folder, Listener& listener,
                                const std::string& label) {
  if (!is_remote(folder)) return subscribe(folder, kMask, {&listener, label});
  const std::lock_guard lock(mutex_);
  if (shortfall_.empty()) shortfall_ = folder + " is on a drive that reports no changes";
  return std::nullopt;
}

std::optional<int> Watcher::add_file(const std::string& file, Listener& listener,
                                     const std::string& label) {
  // In case a folder has just taken its place, whose watch must not lose its other events.
  return subscribe(file, IN_ATTRIB | IN_MASK_ADD, {&listener, label});
}

std::optional<int> Watcher::subscribe(const std::string& path, uint32_t mask,
                                      Subscription subscription) {
  const int watch = inotify_add_watch(descriptor_, path.c_str(), mask);
  const bool used_up = descriptor_ < 0 || errno == ENOSPC;
  const std::lock_guard lock(mutex_);
  if (watch >= 0) {
    subscriptions_.emplace(watch, std::move(subscription));
    return watch;
  }
  if (shortfall_.empty() && used_up) shortfall_ = "the system has no file watches left";
  return std::nullopt;
}

void Watcher::remove(int watch, Listener& listener, const std::string& label) {
  const std::lock_guard lock(mutex_);
  const auto [first, last] = subscriptions_.equal_range(watch);
  subscriptions_.erase(std::find_if(first, last, [&](const auto& each) {
    return each.second == Subscription{&listener, label};
  }));
  if (!subscriptions_.contains(watch)) inotify_rm_watch(descriptor_, watch);
}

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
  for (ssize_t size = 0; (size = read(descriptor_, buffer.data(), buffer.size())) > 0;) {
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

void Watcher::tell(int watch, std::string_view name, Event event) {
  // A copy, as a listener removes the watches of a folder that is gone.
  std::vector<Subscription> listeners;
  for (auto [each, last] = subscriptions_.equal_range(watch); each != last; ++each) {
    listeners.push_back(each->second);
  }
  for (const auto& [listener, label] : listeners) listener->on_event(join_path(label, name), event);
}

}  // namespace wowlua
