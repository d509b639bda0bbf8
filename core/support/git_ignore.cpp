#include "support/git_ignore.h"

#include "support/path.h"
#include "support/text.h"

namespace wowlua {

namespace {

// A backslash keeps the space that follows it.
std::string_view without_trailing_spaces(std::string_view line) {
  size_t end = 0;
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == ' ') continue;
    if (line[at] == '\\') ++at;
    end = at + 1;
  }
  return line.substr(0, end);
}

}  // namespace

IgnoreRules::IgnoreRules(std::string folder, std::string_view text, bool ignore_case)
    : folder_(std::move(folder)) {
  for (text = without_bom(text); !text.empty();) {
    std::string_view line = without_trailing_spaces(take_line(text));
    if (line.empty() || line[0] == '#') continue;
    const bool negated = line[0] == '!';
    if (negated) line.remove_prefix(1);
    const bool folders_only = line.ends_with('/');
    if (folders_only) line.remove_suffix(1);
    const bool anchored = line.contains('/');
    if (line.starts_with('/')) line.remove_prefix(1);
    rules_.push_back(
        {Glob(line, {.ignore_case = ignore_case, .git = true}), negated, folders_only, anchored});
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
