#include "vcs/activity.h"

#include "disk/disk.h"
#include "support/diagnostic.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

// A lock that is older was left by a crash, or belongs to a commit that waits for its message.
constexpr std::chrono::seconds kLongestCheckout{30};
// A file's times come from a coarser clock than ours.
constexpr std::chrono::milliseconds kClockTick{20};

// Empty if there is no repository. In a linked work tree or a submodule, `.git` is a file that says
// where the index is.
std::string folder_of_index(std::string folder) {
  constexpr std::string_view kPointer = "gitdir:";
  for (; !folder.empty() && folder != parent_path(folder);
       folder = std::string(parent_path(folder))) {
    std::string mark = join_path(folder, ".git");
    if (disk::status(mark).kind == disk::Kind::Folder) return mark;
    if (const auto text = disk::read_file(mark); text && text->starts_with(kPointer)) {
      return disk::absolute(std::string(trim(std::string_view(*text).substr(kPointer.size()))),
                            folder);
    }
  }
  return "";
}

}  // namespace

// git holds `index.lock` for as long as it changes files, and then renames it to `index`.
bool git_was_at_work(const std::string& folder, std::chrono::system_clock::time_point since) try {
  const std::string git = folder_of_index(folder);
  if (git.empty()) return false;
  const disk::Status lock = disk::status(join_path(git, "index.lock"));
  const std::chrono::nanoseconds indexed(disk::status(join_path(git, "index")).changed_ns);
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const auto lock_age = std::chrono::abs(now - std::chrono::nanoseconds(lock.modified_ns));
  return (lock.kind == disk::Kind::File && lock_age < kLongestCheckout) ||
         (indexed >= since.time_since_epoch() - kClockTick && indexed <= now + kClockTick);
} catch (const Failure&) {
  return false;
}

}  // namespace wowlua
