#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/text.h"

namespace wowlua::test {

// Cuts a text at each line that starts with `mark`. Gives the rest of that line, and the lines
// below it. Any lines ahead of the first mark get an empty title.
inline std::vector<std::pair<std::string, std::string>> sections(std::string_view text,
                                                                 std::string_view mark) {
  std::vector<std::pair<std::string, std::string>> found;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (line.starts_with(mark)) {
      found.emplace_back(line.substr(mark.size()), "");
      continue;
    }
    if (found.empty()) found.emplace_back();
    found.back().second.append(line).append("\n");
  }
  return found;
}

}  // namespace wowlua::test
