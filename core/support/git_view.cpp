#include "support/git_view.h"

#include <algorithm>

#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

bool index_has(const std::vector<std::string>& index, const std::string& path, bool is_folder) {
  if (std::ranges::binary_search(index, path)) return true;
  const auto next = std::ranges::lower_bound(index, path + '/');
  return is_folder && next != index.end() && is_within(*next, path);
}

}  // namespace

GitView::WorkTree& GitView::work_tree(const std::string& top) {
  const auto [tree, added] = work_trees_.try_emplace(top);
  if (added) tree->second = {top, repository_.tracked(top)};
  return tree->second;
}

const GitView::Settings& GitView::settings(WorkTree& tree) {
  if (tree.settings) return *tree.settings;
  const auto [ignore_case, excludes] = repository_.ignore_settings(tree.top);
  Settings found{ignore_case, IgnoreRules("", excludes, ignore_case), {}};
  if (ignore_case) {
    for (const std::string& path : tree.tracked) found.tracked_lowercase.push_back(lowercase(path));
    std::ranges::sort(found.tracked_lowercase);
  }
  return tree.settings.emplace(std::move(found));
}

GitView::Folder& GitView::folder(WorkTree& tree, const std::string& path) {
  if (const auto known = tree.folders.find(path); known != tree.folders.end()) return known->second;
  const IgnoreFiles texts = repository_.ignore_files(join_path(tree.top, path));
  const bool ignore_case = settings(tree).ignore_case;
  Folder rules{{path, texts.git, ignore_case}, {path, texts.tools, ignore_case}, std::nullopt};
  return tree.folders.emplace(path, std::move(rules)).first->second;
}

// The nearest file that has a matching rule decides.
bool GitView::rules_match(WorkTree& tree, const std::string& path, bool is_folder) {
  std::optional<bool> git;
  std::optional<bool> tools;
  for (std::string_view above = path; !above.empty();) {
    above = parent_path(above);
    const Folder& rules = folder(tree, std::string(above));
    if (!git) git = rules.git.ignores(path, is_folder);
    if (!tools) tools = rules.tools.ignores(path, is_folder);
  }
  if (!git) git = settings(tree).excludes.ignores(path, is_folder);
  return git.value_or(false) || tools.value_or(false);
}

bool GitView::covers_folder(WorkTree& tree, const std::string& path) {
  if (path.empty()) return false;
  std::optional<bool>& ignored = folder(tree, path).ignored;
  if (ignored) return *ignored;
  return ignored.emplace(covers_folder(tree, std::string(parent_path(path))) ||
                         rules_match(tree, path, true));
}

bool GitView::tracks(const Origin& at, bool is_folder) {
  WorkTree& tree = work_tree(at.top);
  if (tree.tracked.empty()) return false;
  return at.path.empty() || index_has(tree.tracked, at.path, is_folder) ||
         index_has(settings(tree).tracked_lowercase, lowercase(at.path), is_folder);
}

bool GitView::ignores(const Origin& at, bool is_folder) {
  if (at.path.empty() || tracks(at, is_folder)) return false;
  WorkTree& tree = work_tree(at.top);
  return covers_folder(tree, std::string(parent_path(at.path))) ||
         rules_match(tree, at.path, is_folder);
}

bool GitView::ignores_by_name(const Origin& at) {
  WorkTree& tree = work_tree(at.top);
  // Only a rule that takes in the whole folder matches a name such as this.
  const std::string neighbour = join_path(parent_path(at.path), "\x7f");
  return !tracks(at, false) && rules_match(tree, at.path, false) &&
         !rules_match(tree, neighbour, false);
}

// The index lists a submodule as it would a file.
void GitView::enter_submodules(Origin& at, bool is_folder) {
  for (size_t end = 0; end < at.path.size();) {
    end = std::min(at.path.find('/', end + 1), at.path.size());
    const std::string above = at.path.substr(0, end);
    if ((end == at.path.size() && !is_folder) ||
        !std::ranges::binary_search(work_tree(at.top).tracked, above))
      continue;
    at.top = join_path(at.top, above);
    at.path.erase(0, end + 1);
    end = 0;
  }
}

}  // namespace wowlua
