#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/git_ignore.h"
#include "support/repository.h"

namespace wowlua {

// Git's answer to whether it tracks or ignores a path, worked out from its index, its ignore files
// and its settings. Each of those is asked for when first needed, so no ignore file is read where
// all is tracked.
class GitView {
 public:
  explicit GitView(Repository& repository) : repository_(repository) {}

  // False for a download of a repository, or for one to which nothing has been added.
  bool has_index(const std::string& top) { return !work_tree(top).tracked.empty(); }
  // For a folder, whether it tracks anything in there.
  bool tracks(const Origin& at, bool is_folder);
  // Whether a rule covers it or a folder above it, and it is not tracked.
  bool ignores(const Origin& at, bool is_folder);
  // Whether a rule picks out this file, and not just all that is in its folder.
  bool ignores_by_name(const Origin& at);
  // Where `at` lies in a submodule, starts it at that one's top: there, only its own rules count.
  void enter_submodules(Origin& at, bool is_folder);

 private:
  struct Folder {
    IgnoreRules git;
    IgnoreRules tools;  // `.ignore`, which can leave out more but cannot overrule git
    std::optional<bool> ignored;
  };
  struct Settings {
    bool ignore_case = false;
    IgnoreRules excludes;
    std::vector<std::string> tracked_lowercase;  // sorted; only with `ignore_case`
  };
  struct WorkTree {
    std::string top;
    std::vector<std::string> tracked;  // sorted
    std::optional<Settings> settings;
    std::map<std::string, Folder> folders;
  };

  WorkTree& work_tree(const std::string& top);
  const Settings& settings(WorkTree& tree);
  Folder& folder(WorkTree& tree, const std::string& path);
  bool rules_match(WorkTree& tree, const std::string& path, bool is_folder);
  bool covers_folder(WorkTree& tree, const std::string& path);

  Repository& repository_;
  std::map<std::string, WorkTree> work_trees_;
};

}  // namespace wowlua
