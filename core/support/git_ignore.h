#pragma once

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
  IgnoreRules(std::string folder, std::string_view text, bool ignore_case = false);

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

}  // namespace wowlua
