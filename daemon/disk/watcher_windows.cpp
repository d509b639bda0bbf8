#include <cctype>
#include <cstdlib>
#include <map>

#include "disk/changes_windows.h"
#include "disk/watcher.h"
#include "support/path.h"

// An open folder keeps all folders above it from being renamed. So only the topmost is opened, and
// a watch on a folder inside it is just that folder's path.
namespace wowlua::disk {
namespace {

std::string folded(std::string_view path) {
  std::wstring text = system::windows::wide(path);
  CharLowerBuffW(text.data(), static_cast<DWORD>(text.size()));
  return system::windows::narrow(text);
}

// Wine misses changes in the folders that were already there. The tests can do without those.
bool events_are_reliable() {
  static const bool kReliable =
      GetProcAddress(GetModuleHandleW(L"ntdll"), "wine_get_version") == nullptr ||
      std::getenv("WOWLUA_TEST_EVENTS") != nullptr;
  return kReliable;
}

// An event may use a short name such as `LOCALE~1`, which does not say what it stands for.
size_t find_short_name(std::string_view path) {
  for (size_t at = 0; (at = path.find('~', at)) < path.size() - 1; ++at) {
    if (std::isdigit(static_cast<unsigned char>(path[at + 1])) != 0) return at;
  }
  return std::string_view::npos;
}

// Windows does not report that a file is closed, but an empty one has probably just been opened.
std::optional<Watcher::Event> classify(DWORD action, const std::string& path) {
  using enum Watcher::Event;
  if (action == FILE_ACTION_REMOVED || action == FILE_ACTION_RENAMED_OLD_NAME) return Removed;
  const disk::Status now = disk::link_status(path);
  if (now.kind != Kind::Folder)
    return now.size > 0 || action == FILE_ACTION_RENAMED_NEW_NAME ? Saved : Writing;
  if (action == FILE_ACTION_MODIFIED)
    return std::nullopt;  // as it is with every entry that changes
  return action == FILE_ACTION_ADDED ? NewFolder : FolderGone;
}

struct Tree {
  Tree(const std::string& folder, HANDLE signal)
      : reader(folder, signal), identity(disk::status(folder)) {}

  // The watches on `folder` and below it.
  std::vector<int> within(const std::string& folder) const {
    std::vector<int> found;
    for (auto each = watches.lower_bound(folder);
         each != watches.end() && each->first.starts_with(folder); ++each) {
      if (is_within(each->first, folder)) found.push_back(each->second);
    }
    return found;
  }

  ChangeReader reader;
  disk::Status identity;
  std::map<std::string, int> watches;  // by folded path
};

}  // namespace

const char* const Watcher::kName = "ReadDirectoryChangesW";
const bool Watcher::kIgnoresCase = true;
// Sweeping all files would cost more than the build. So a name that a file gets later, in a folder
// that is not watched, goes unnoticed.
const bool Watcher::kWatchesFiles = false;

size_t Watcher::users_limit() { return SIZE_MAX; }

// Windows refuses a reader that will not share the file with a writer who is already there.
bool Watcher::is_being_written(const std::string& file) {
  const std::wstring path = system::windows::long_path(file);
  HANDLE handle = CreateFileW(path.c_str(), FILE_READ_DATA, FILE_SHARE_READ | FILE_SHARE_DELETE,
                              nullptr, OPEN_EXISTING, 0, nullptr);
  const bool refused = handle == INVALID_HANDLE_VALUE && GetLastError() == ERROR_SHARING_VIOLATION;
  if (handle != INVALID_HANDLE_VALUE) CloseHandle(handle);
  return refused;
}

struct Watcher::System {
  struct Watch {
    std::shared_ptr<Tree> tree;
    std::string path;
  };

  std::vector<std::shared_ptr<Tree>> live_trees() {
    std::erase_if(trees, [](const auto& tree) { return tree.expired(); });
    return {trees.begin(), trees.end()};
  }

  int watch(const std::shared_ptr<Tree>& tree, const std::string& path) {
    const auto [entry, is_new] = tree->watches.try_emplace(path, last_id + 1);
    if (is_new) watches[++last_id] = {tree, path};
    return entry->second;
  }

  system::windows::Owned signal{CreateEventW(nullptr, FALSE, FALSE, nullptr)};
  std::mutex mutex;
  std::vector<std::weak_ptr<Tree>> trees;
  std::map<int, Watch> watches;
  int last_id = 0;
};

Watcher::Watcher(Allowance& allowance)
    : allowance_(allowance), system_(std::make_unique<System>()) {}

Watcher::~Watcher() = default;

system::Native Watcher::descriptor() const {
  return reinterpret_cast<system::Native>(system_->signal.get());
}

std::optional<int> Watcher::watch_folder(const std::string& folder) {
  if (!events_are_reliable()) {
    fall_short("Wine does not report all changes");
    return std::nullopt;
  }
  const std::string real = folded(disk::real_path(folder));
  const uint64_t device = disk::status(folder).device;
  const std::lock_guard lock(system_->mutex);
  for (const std::shared_ptr<Tree>& tree : system_->live_trees()) {
    const std::string place = tree->reader.place();
    const std::string top = folded(place);
    // A handle may still give the name that its folder has lost to another.
    if (tree->identity.device == device && !top.empty() && is_within(real, top) &&
        disk::status(place).is_same_file(tree->identity)) {
      return system_->watch(tree, relative_path(real, top));
    }
  }
  const auto tree = std::make_shared<Tree>(folder, system_->signal.get());
  if (tree->reader.place().empty()) return std::nullopt;
  system_->trees.push_back(tree);
  return system_->watch(tree, "");
}

std::optional<int> Watcher::watch_file(const std::string& /*file*/) { return std::nullopt; }

void Watcher::unwatch(int watch) {
  const std::lock_guard lock(system_->mutex);
  if (const auto node = system_->watches.extract(watch))
    node.mapped().tree->watches.erase(node.mapped().path);
}

void Watcher::drain() {
  for (const std::shared_ptr<Tree>& tree : system_->live_trees()) {
    const auto tell_gone = [&](const std::string& folder) {
      for (const int watch : tree->within(folder)) tell(watch, "", Event::FolderGone);
    };
    const ChangeReader::Changes changes = tree->reader.take();
    if (changes.lost) tell_gone("");
    const std::string top = changes.list.empty() ? "" : tree->reader.place();
    for (const auto& [action, path] : changes.list) {
      if (path.empty() || file_name(path).starts_with(quiet_prefix_)) continue;
      if (const size_t at = find_short_name(path); at != std::string::npos) {
        tell_gone(folded(parent_path(std::string_view(path).substr(0, at))));
      }
      const std::string key = folded(path);
      if (action != FILE_ACTION_ADDED && action != FILE_ACTION_MODIFIED) tell_gone(key);
      const auto parent = tree->watches.find(std::string(parent_path(key)));
      if (parent == tree->watches.end()) continue;
      if (const auto event = classify(action, join_path(top, path)))
        tell(parent->second, file_name(path), *event);
    }
  }
}

}  // namespace wowlua::disk
