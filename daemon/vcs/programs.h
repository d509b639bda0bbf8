#pragma once

#include <atomic>
#include <chrono>
#include <memory>

#include "child.h"

namespace wowlua::vcs {

using CommandLine = std::vector<std::string>;

// The system's git and svn, with the user's own settings and credentials. They never ask a
// question, and run no program that a repository names.
//
// Once they are no longer wanted, they get half a second, so that a build that needs only quick
// answers still finishes. Then they are ended, and the call throws Failure: no caller can take an
// answer that was cut short for an empty one.
class VcsPrograms {
 public:
  // What git may talk to. A submodule or a partial clone would otherwise choose for itself.
  enum class Reach : uint8_t { Nothing, Network, NetworkAndDisk };

  explicit VcsPrograms(const std::vector<std::string>& environment,
                       std::function<bool()> is_wanted = {});

  // From now on none is wanted, in the whole process.
  static void stop_all();

  system::ChildResult git(const std::string& directory, const CommandLine& arguments,
                          Reach reach = Reach::Nothing) const;
  system::ChildResult svn(const std::string& directory, const CommandLine& arguments) const;
  // Lists the tracked files that differ from the last commit.
  system::ChildResult changes(const std::string& work_tree) const;

 private:
  using Deadline = std::atomic<std::chrono::steady_clock::time_point>;

  system::ChildResult run(system::ChildCommand command) const;

  std::vector<std::string> environment_;
  std::function<bool()> is_wanted_;
  std::shared_ptr<Deadline> deadline_;  // of all that this object and its copies start
};

}  // namespace wowlua::vcs
