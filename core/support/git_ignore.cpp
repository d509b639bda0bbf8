#include "support/git_ignore.h"

#include "support/path.h"
#include "support/text.h"

namespace wowlua {

IgnoreRules::IgnoreRules(std::string folder, std::string_view text) : folder_(std::move(folder)) {
  for (text = without_bom(text); !text.empty();) {
    std::string_view line = take_line(text);
    while (line.ends_with(' ') && !line.ends_with("\\ ")) line.remove_suffix(1);
    if (line.empty() || line[0] == '#') continue;
    const bool negated = line[0] == '!';
    if (negated) line.remove_prefix(1);
    const bool folders_only = line.ends_with('/');
    if (folders_only) line.remove_suffix(1);
    const bool anchored = line.contains('/');
    if (line.starts_with('/')) line.remove_prefix(1);
    rules_.push_back({Glob(line, {.git = true}), negated, folders_only, anchored});
  }
}

std::optional<bool> IgnoreRules::ignores(std::string_view path, bool is_folder) const {
  if (!folder_.empty()) path.remove_prefix(folder_.size() + 1);
  const std::string_view name = file_name(path);
  for (auto rule = rules_.rbegin(); rule != rules_.rend(); ++rule) {
    if ((is_folder || !rule->folders_only) && rule->glob.matches(rule->anchored ? path : name)) {
      return !rule->negated;
    }
  }
  return std::nullopt;
}

}  // namespace wowlua
