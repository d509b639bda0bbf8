#include "workspace/layers.h"

#include <algorithm>

#include "support/glob.h"
#include "support/path.h"

namespace wowlua::workspace {

bool Layer::locate(std::string_view path, std::string& real) const {
  if (!is_within(path, at)) return false;
  path.remove_prefix(std::min(at.size() + (at.empty() ? 0 : 1), path.size()));
  real = join_path(folder, path);
  return !hides(real);
}

bool Layer::hides(std::string_view real) const {
  return std::ranges::any_of(holes, [&](const std::string& hole) { return is_within(real, hole); });
}

std::vector<std::string> move_patterns(const std::vector<std::string>& patterns,
                                       const std::string& prefix, const std::string& at) {
  constexpr size_t kLongestPattern = 4096;
  std::vector<std::string> moved;
  const auto add = [&](std::string_view rest) {
    moved.push_back(join_path(escape_glob(at), rest));
  };
  for (const std::string& pattern : patterns) {
    if (prefix.empty()) {
      add(pattern);
    } else if (GlobSet({pattern}).covers(prefix)) {
      add("*");
    } else if (pattern.size() < kLongestPattern) {
      // The prefix may use up the pattern as far as any slash, or end inside any `*`.
      for (size_t i = 0; (i = pattern.find_first_of("/*", i)) != std::string::npos; ++i) {
        if (!Glob(pattern.substr(0, i + 1)).matches(prefix + '/')) continue;
        add(pattern.substr(pattern[i] == '/' ? i + 1 : i));
      }
    }
  }
  return moved;
}

}  // namespace wowlua::workspace
