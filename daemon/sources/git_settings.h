#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "disk/disk.h"
#include "support/repository.h"
#include "vcs/programs.h"

namespace wowlua::sources {

// The settings that decide what git ignores. Git itself is asked for them, since only it knows all
// the places that they may come from. Their files lie in busy folders such as the user's home, so
// they are checked with `stat` and not watched.
class GitSettings {
 public:
  // `own` is the work tree's `.git` folder. Thread-safe.
  IgnoreSettings read(const vcs::VcsPrograms& programs, const std::string& top,
                      const std::string& own);
  // Each says whether what read() has given may now be wrong.
  bool use(const std::vector<std::string>& environment);
  bool catch_up();

 private:
  void remember(const std::string& file);
  std::string variable(const std::string& name) const;

  std::map<std::string, std::string> variables_;  // those that lead git to its settings
  std::mutex mutex_;
  std::map<std::string, disk::Status> files_;
};

}  // namespace wowlua::sources
