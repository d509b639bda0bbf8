#include "sources/git_settings.h"

#include <algorithm>
#include <utility>

#include "flavors.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::sources {

bool GitSettings::use(const std::vector<std::string>& environment) {
  std::map<std::string, std::string> now;
  for (const std::string_view each : environment) {
    if (!each.starts_with("GIT_CONFIG") && !each.starts_with("HOME=") &&
        !each.starts_with("USERPROFILE=") && !each.starts_with("XDG_CONFIG_HOME="))
      continue;
    const size_t equals = each.find('=');
    now.emplace(each.substr(0, equals), each.substr(equals + 1));
  }
  if (now == variables_) return false;
  variables_ = std::move(now);
  files_.clear();
  return true;
}

bool GitSettings::catch_up() {
  const bool changed = std::ranges::any_of(
      files_, [](const auto& each) { return disk::status(each.first) != each.second; });
  if (changed) files_.clear();
  return changed;
}

void GitSettings::remember(const std::string& file) {
  const std::lock_guard lock(mutex_);
  if (!files_.contains(file)) files_.emplace(file, disk::status(file));
}

std::string GitSettings::variable(const std::string& name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? "" : found->second;
}

IgnoreSettings GitSettings::read(const vcs::VcsPrograms& programs, const std::string& top,
                                 const std::string& own) {
  const auto given = [&](const char* name, const std::string& otherwise) {
    return variable(name).empty() ? otherwise : disk::absolute(variable(name), top);
  };
  const std::string home = given("HOME", given("USERPROFILE", own));
  const std::string xdg = join_path(given("XDG_CONFIG_HOME", join_path(home, ".config")), "git");
  // Git names only the files that hold a setting, and these may get their first.
  remember(given("GIT_CONFIG_GLOBAL", join_path(home, ".gitconfig")));
  remember(join_path(xdg, "config"));
  remember(join_path(own, "config.worktree"));
  if (const std::string system = given("GIT_CONFIG_SYSTEM", ""); !system.empty()) remember(system);

  // Where git cannot be run, its defaults hold.
  const std::string listed = programs.git(top, {"config", "-z", "--show-origin", "--list"}).out;
  const std::vector<std::string_view> fields = split(listed, std::string_view("\0", 1));
  IgnoreSettings found;
  std::string excludes = join_path(xdg, "ignore");
  for (size_t i = 0; i + 1 < fields.size(); i += 2) {
    const bool in_file = fields[i].starts_with("file:");
    const std::string file = in_file ? disk::absolute(std::string(fields[i].substr(5)), top) : "";
    if (in_file) remember(file);
    const size_t end = fields[i + 1].find('\n');
    const std::string_view key = fields[i + 1].substr(0, end);
    const std::string value(end == kNotFound ? "true" : fields[i + 1].substr(end + 1));
    const auto path_from = [&](std::string_view folder) {
      return value.starts_with("~/") ? join_path(home, value.substr(2))
                                     : disk::absolute(value, std::string(folder));
    };
    if (key == "core.ignorecase") {
      found.ignore_case = !value.empty() && !is_one_of(value, {"false", "no", "off", "0"});
    } else if (key == "core.excludesfile") {
      excludes = value.empty() ? "" : path_from(top);
      // `~name/` and `%(prefix)/` are for git to work out.
      if (value.starts_with('%') || (value.starts_with('~') && !value.starts_with("~/")))
        excludes = trim(programs.git(top, {"config", "--type=path", "core.excludesfile"}).out);
    } else if (in_file && key.starts_with("include") && key.ends_with(".path")) {
      remember(path_from(parent_path(file)));
    }
  }
  if (excludes.empty()) return found;
  remember(excludes);
  found.excludes = disk::read_file(excludes).value_or("");
  return found;
}

}  // namespace wowlua::sources
