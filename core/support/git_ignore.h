#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/glob.h"

namespace wowlua {

// The rules of one file in the format of `.gitignore`.
class IgnoreRules {
 public:
  // `folder` is where its patterns start.
  IgnoreRules(std::string folder, std::string_view text);

  // What the last rule that matches says of a path below the folder; null if none does.
  std::optional<bool> ignores(std::string_view path, bool is_folder) const;

 private:
  struct Rule {
    Glob glob;
    bool negated;
    bool folders_only;
    bool anchored;
  };

  std::string folder_;
  std::vector<Rule> rules_;
};

// A file of `.git` by its name; null if there is none.
using ReadGitFile = std::function<std::shared_ptr<const std::string>(const std::string&)>;

// The sorted paths in a `.git/index` of version 2, 3 or 4; none if it is damaged.
std::vector<std::string> read_git_index(const ReadGitFile& read);

}  // namespace wowlua
