#include "project/shipping.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "project/files.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::project {
namespace {

// Finds the standing of single files, and does no work for those that no link leads to.
class LinkFinder {
 public:
  LinkFinder(Snapshot& snapshot, const Project& project) : snapshot_(snapshot), project_(project) {}

  // Null if there is no link on the way.
  const Standing* behind_link(const std::string& file) {
    for (std::string_view path = file; !path.empty(); path = parent_path(path)) {
      if (is_link(path)) return &standing(file, false);
    }
    return nullptr;
  }

 private:
  bool is_link(std::string_view path) {
    const auto [links, added] = links_.try_emplace(std::string(parent_path(path)));
    if (added) links->second = snapshot_.list(links->first, &DirEntry::link);
    return std::ranges::binary_search(links->second, file_name(path), std::less(), &DirEntry::name);
  }

  const Standing& standing(const std::string& path, bool is_folder) {
    if (!rule_) {
      std::vector<std::string> libraries;
      std::ranges::transform(project_.libraries, std::back_inserter(libraries), &Library::folder);
      rule_.emplace(snapshot_, project_.libs_folder, std::move(libraries));
    }
    ShippingRule& rule = *rule_;
    if (path.empty()) return rule.root();
    if (const auto known = known_.find(path); known != known_.end()) return known->second;
    const Standing& folder = standing(std::string(parent_path(path)), true);
    const DirEntry entry{std::string(file_name(path)), is_folder, is_link(path)};
    return known_[path] = rule.enter(folder, path, entry);
  }

  Snapshot& snapshot_;
  const Project& project_;
  std::optional<ShippingRule> rule_;
  std::map<std::string, std::vector<DirEntry>> links_;  // by folder
  std::map<std::string, Standing> known_;
};

}  // namespace

ShippingRule::ShippingRule(Snapshot& snapshot, std::string libs_folder,
                           std::vector<std::string> libraries)
    : repository_(snapshot.repository()),
      git_(repository_),
      libs_folder_(std::move(libs_folder)),
      libraries_(std::move(libraries)) {
  if (!libs_folder_.empty()) libraries_.push_back(libs_folder_);
  std::ranges::sort(libraries_);
  root_.at = locate(repository_.origin("").value_or(Origin()), true);
  // Asked for now, or the save of the first untracked file would have to wait for git.
  repository_.ignore_settings(root_.at.top);
}

bool ShippingRule::is_of_library(const std::string& path, bool is_folder) const {
  return std::ranges::any_of(libraries_, [&](const std::string& library) {
    return is_within(path, library) || (is_folder && is_within(library, path));
  });
}

std::string ShippingRule::target_path(const Standing& standing) const {
  const bool ours = standing.at.top == root_.at.top && is_within(standing.at.path, root_.at.path);
  return ours && !standing.link.empty() ? relative_path(standing.at.path, root_.at.path) : "";
}

Origin ShippingRule::locate(Origin at, bool is_folder) {
  git_.enter_submodules(at, is_folder);
  return at;
}

// As for the packager, what is in a submodule or another repository is not the addon's to track.
bool ShippingRule::is_untracked(const Origin& at, bool is_folder) {
  return at.top == root_.at.top && has_index() && !git_.tracks(at, is_folder);
}

Standing ShippingRule::enter(const Standing& folder, const std::string& path,
                             const DirEntry& entry) {
  Standing standing = folder;
  Origin& at = standing.at = {folder.at.top, join_path(folder.at.path, entry.name)};
  // To git, a link is a file whatever it leads to.
  const bool is_folder = entry.folder && !entry.link;
  if (folder.at.merged) {
    at = locate(repository_.origin(path).value_or(at), is_folder);
  } else if (is_folder) {
    git_.enter_submodules(at, true);
  }
  standing.untracked = folder.link_untracked || is_untracked(at, is_folder);
  const bool covered = folder.link_ignored || (!at.merged && git_.ignores(at, is_folder));
  const bool library = is_of_library(path, entry.folder);
  standing.ignored = covered && (!library || (!entry.folder && git_.ignores_by_name(at)));
  standing.ignored_as_library = covered && !standing.ignored;
  if (entry.link) follow(path, entry.folder, standing);
  if (entry.folder && (std::ranges::binary_search(libraries_, path) ||
                       (!libs_folder_.empty() && parent_path(path) == libs_folder_))) {
    standing.placed = standing.untracked;
  }
  standing.untracked = standing.untracked && !standing.placed;
  return standing;
}

void ShippingRule::follow(const std::string& path, bool is_folder, Standing& standing) {
  const Origin& target = standing.at =
      locate(repository_.link_target(path).value_or(standing.at), is_folder);
  standing.link_ignored = standing.ignored || standing.ignored_as_library;
  standing.link_untracked = standing.untracked;
  standing.untracked = standing.untracked || is_untracked(target, is_folder);
  if (target.outside && standing.leaving.empty()) {
    standing.leaving = path;
    standing.leads_to = target.way;
  }
  if (!standing.leak.empty()) return;
  standing.link = path;

  // Authors link whole libraries to where a tool has put them, such as `.release`.
  const bool library = is_of_library(path, is_folder);
  const auto is_hidden = [&](std::string_view name) {
    if (library && is_folder) return is_one_of(lowercase(name), {".git", ".svn", ".hg"});
    return name.starts_with('.') && name != ".." && name != ".";
  };
  if (std::ranges::any_of(split(target.way, "/"), is_hidden)) {
    standing.leak = std::format("`{}`, which is hidden", target.way);
    standing.leak_is_hidden = true;
  } else if (library && (is_folder || standing.link_ignored)
                 ? !is_folder && git_.ignores_by_name(target)
                 : git_.ignores(target, is_folder)) {
    standing.leak = std::format("`{}`, which git ignores", target.way);
  }
}

bool is_license_name(std::string_view name) {
  const std::string lower = lowercase(name);
  if (!lower.starts_with("license") && !lower.starts_with("licence") &&
      !lower.starts_with("copying"))
    return false;
  const size_t dot = lower.rfind('.');
  if (dot == kNotFound) return true;
  // What follows the dot is a kind of text, a licence's name, or the end of its version.
  const std::string ending =
      lower.substr(dot + 1, lower.find_first_of("-0123456789", dot) - dot - 1);
  return ending.empty() ||
         is_one_of(ending, {"txt",    "text", "md",    "markdown", "rst", "adoc", "htm",    "html",
                            "lesser", "lib",  "mit",   "bsd",      "isc", "zlib", "apache", "gpl",
                            "gplv",   "lgpl", "lgplv", "agpl",     "mpl", "cc",   "ofl"});
}

bool is_description(std::string_view path) {
  return has_extension(path, ".toc") || path == kManifestFile;
}

Diagnostics check_links(Snapshot& snapshot, const Project& project,
                        const std::vector<std::string>& paths) {
  Diagnostics diagnostics;
  LinkFinder finder(snapshot, project);
  std::set<std::string> named;
  const auto name_if_leaving = [&](const Standing& standing) {
    if (!project.keywords.release || standing.leaving.empty() ||
        !named.insert(standing.leaving).second)
      return;
    diagnostics.push_back(diagnose(
        W4372,
        std::format("`{}` is a link to `{}`, outside the project, and this release has a copy",
                    standing.leaving, standing.leads_to),
        {standing.leaving},
        "copy it into the project, or make it a `path` dependency; if it is meant, allow W4372"));
  };
  for (const std::string& path : paths) {
    const bool passed_rule = std::ranges::binary_search(project.assets, path) ||
                             std::ranges::binary_search(project.license_files, path);
    if (passed_rule && !project.keywords.release) continue;
    const Standing* standing = finder.behind_link(path);
    if (standing == nullptr) continue;
    // Code that git ignores may be generated, and the author could as well have listed it.
    const bool is_code = is_source_name(standing->at.path) || is_description(path);
    if (passed_rule || standing->leak.empty() || (is_code && !standing->leak_is_hidden)) {
      name_if_leaving(*standing);
    } else if (named.insert(standing->link).second) {
      diagnostics.push_back(
          diagnose(E4371, std::format("`{}` is a link to {}", standing->link, standing->leak),
                   {standing->link}, "if that is meant to ship, put a copy in the link's place"));
    }
  }
  return diagnostics;
}

}  // namespace wowlua::project
