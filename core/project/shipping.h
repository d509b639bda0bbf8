#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "project/project.h"
#include "support/git_view.h"

// The one rule for what must stay on the author's computer. Patterns say which files a build wants;
// whatever is copied to a folder or a zip, or quoted in LICENSES.txt, has then passed this rule.
namespace wowlua::project {

// What the rule knows of one file or folder of an addon's tree.
struct Standing {
  Origin at;                        // with every link followed
  bool ignored = false;             // by git; in a library, only if a rule picks out this very file
  bool ignored_as_library = false;  // by git, with all around it: its assets ship even so
  bool untracked = false;  // by the addon's own repository, outside a library that is so as a whole
  std::string link;        // the last link on the way here
  std::string leak;        // why nothing may ship through `link`; empty if it may
  bool leak_is_hidden = false;
  std::string leaving;        // the first link on the way that leaves the project
  std::string leads_to;       // where that one leads
  bool link_ignored = false;  // what holds for a link holds for all that is behind it
  bool link_untracked = false;
  bool placed = false;  // in a library of which git tracks nothing, as the packager would fetch it
};

class ShippingRule {
 public:
  // Authors have git ignore their libraries' folders, so the rule is milder in those.
  ShippingRule(Snapshot& snapshot, std::string libs_folder, std::vector<std::string> libraries);

  const Standing& root() const { return root_; }
  // Of the entry at `path`, given that of its folder.
  Standing enter(const Standing& folder, const std::string& path, const DirEntry& entry);
  // Whether `path` is in a library, or is a folder on the way to one.
  bool is_of_library(const std::string& path, bool is_folder) const;
  // The path in the addon's tree of what a link leads to; empty if that lies elsewhere.
  std::string target_path(const Standing& standing) const;
  bool has_index() { return git_.has_index(root_.at.top); }

 private:
  Origin locate(Origin at, bool is_folder);
  bool is_untracked(const Origin& at, bool is_folder);
  void follow(const std::string& path, bool is_folder, Standing& standing);

  Repository& repository_;
  GitView git_;
  std::string libs_folder_;
  std::vector<std::string> libraries_;
  Standing root_;
};

// `LICENSE`, `COPYING.LESSER` and `License-MIT.txt` are; `license.key` is not.
bool is_license_name(std::string_view name);

// Whether it is a TOC or the manifest. Neither is copied, but their values reach the built TOCs.
bool is_description(std::string_view path);

// For files whose bytes reach an output. A source is built wherever it lies, so one that is a link
// to something private is an error. In a release, each link that leaves the project is named.
Diagnostics check_links(Snapshot& snapshot, const Project& project,
                        const std::vector<std::string>& paths);

}  // namespace wowlua::project
