#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace wowlua {

// A file of `.git` by its name; null if there is none.
using ReadGitFile = std::function<std::shared_ptr<const std::string>(const std::string&)>;

// The sorted paths in a `.git/index` of version 2, 3 or 4; none if it is damaged.
std::vector<std::string> read_git_index(const ReadGitFile& read);

}  // namespace wowlua
