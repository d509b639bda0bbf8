#pragma once

#include "child.h"

namespace wowlua {

using CommandLine = std::vector<std::string>;

// The system's git and svn, with the user's own settings and credentials. They never ask a
// question, and run no program that a repository names.
class Clients {
 public:
  // What git may talk to. A submodule or a partial clone would otherwise choose for itself.
  enum class Reach : uint8_t { Nothing, Network, NetworkAndDisk };

  explicit Clients(const std::vector<std::string>& environment,
                   std::function<bool()> is_wanted = {});

  ChildResult git(const std::string& directory, const CommandLine& arguments,
                  Reach reach = Reach::Nothing) const;
  ChildResult svn(const std::string& directory, const CommandLine& arguments) const;
  // Lists the tracked files that differ from the last commit.
  ChildResult changes(const std::string& work_tree) const;

 private:
  std::vector<std::string> environment_;
  std::function<bool()> is_wanted_;
};

}  // namespace wowlua
