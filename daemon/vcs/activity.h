#pragma once

#include <chrono>
#include <string>

namespace wowlua {

// Whether the user's git is changing the work tree that holds `folder`, or has done so after
// `since`. What was read from the tree meanwhile may be half of one commit and half of another.
bool git_was_at_work(const std::string& folder, std::chrono::system_clock::time_point since);

}  // namespace wowlua
