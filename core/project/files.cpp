#include "project/files.h"

#include <algorithm>
#include <map>

#include "project/file_selector.h"
#include "project/history.h"
#include "support/git_ignore.h"
#include "support/git_index.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

constexpr size_t kMaxFiles = 200000;
constexpr int kMaxFolderDepth = 256;

bool is_ignore_file(const DirEntry& entry) {
  return !entry.folder && (entry.name == ".gitignore" || entry.name == ".ignore");
}

class Walk {
 public:
  Walk(Snapshot& snapshot, const FileRules& rules)
      : snapshot_(snapshot), rules_(rules), selector_(std::make_shared<FileSelector>(rules)) {}

  FoundFiles run(Diagnostics& diagnostics) {
    if (rules_.git_rules) add_outer_rules();
    visit("", {});
    if (tracked_ && tracked_->empty()) {
      // In a download of a repository, git may have tracked what it ignores.
      diagnostics.push_back(note("left out what the ignore rules cover, such as " + first_ignored_ +
                                 ": there is no .git/index here to tell whether git tracks it"));
    }
    for (const std::string& folder : installed_) {
      diagnostics.push_back(
          warning("W4338", "wowlua once wrote this folder, so nothing in it is read", {folder},
                  "if it now holds sources, delete its " + std::string(kInstallLedger)));
    }
    std::ranges::sort(found_);
    FoundFiles files;
    for (const auto& [path, roles] : found_) {
      if (roles & kSource) files.sources.push_back(path);
      if (roles & kAsset) files.assets.push_back(path);
      if (roles & kPlainCopy) files.plain_copies.push_back(path);
      if (roles & kBindings) files.bindings.push_back(path);
    }
    return files;
  }

 private:
  // What a folder hands down to its entries.
  struct State {
    Roles roles = kAnyRole;
    bool all_assets = false;
    bool ignored = false;
    bool linked = false;
    int depth = 0;
  };

  // False if a link has led back to the root.
  bool visit(const std::string& folder, const State& state) {
    const std::vector<DirEntry> entries =
        snapshot_.list(folder, [selector = selector_, folder, state](const DirEntry& entry) {
          return is_ignore_file(entry) ||
                 (entry.name == kInstallLedger && selector->is_for_sources(folder)) ||
                 (selector->judge(folder, entry, state.all_assets) & state.roles) != 0;
        });
    if (entries.size() == 1 && entries[0].name == kInstallLedger) installed_.push_back(folder);
    visited_ += entries.size();
    if (visited_ > 2 * kMaxFiles || state.depth > kMaxFolderDepth) {
      throw too_large(folder);
    }
    const size_t outer_rules = ignore_.size();
    for (const DirEntry& entry : entries) {
      if (!is_ignore_file(entry) || !rules_.git_rules) continue;
      add_ignore_file(join_path(prefix_, folder), join_path(folder, entry.name));
    }
    bool sound = true;
    for (size_t i = 0; sound && i < entries.size(); ++i) sound = take(folder, entries[i], state);
    ignore_.erase(ignore_.begin() + static_cast<ptrdiff_t>(outer_rules), ignore_.end());
    return sound;
  }

  bool take(const std::string& folder, const DirEntry& entry, State state) {
    state.roles &= selector_->judge(folder, entry, state.all_assets);
    if (state.roles == 0) return true;
    std::string path = join_path(folder, entry.name);
    state.ignored = state.ignored || is_ignored(join_path(prefix_, path), entry.folder);
    const Roles if_untracked = state.roles & spared_roles(path, entry.folder);
    if (state.ignored && state.roles != if_untracked && !is_tracked(path, entry.folder)) {
      state.roles = if_untracked;
    }
    if (state.roles == 0) return true;
    if (!entry.folder) {
      found_.emplace_back(std::move(path), state.roles);
      if (found_.size() > kMaxFiles) throw too_large(folder);
      return true;
    }
    if (entry.link && loops_back(path)) return true;
    if (state.linked && names_in(path) == names_in("")) return false;
    state.linked = state.linked || entry.link;
    state.all_assets = state.all_assets || selector_->takes_whole(path);
    ++state.depth;
    const size_t before = found_.size();
    if (visit(path, state)) return true;
    // A link to a folder that holds the project would ship the project's neighbours.
    found_.resize(before);
    return entry.link;
  }

  static Failure too_large(const std::string& folder) {
    return {error("E5002", "the project is over the limit of 200,000 files or 256 folder levels",
                  {folder})};
  }

  // The roles that git's rules do not take away.
  Roles spared_roles(const std::string& path, bool is_folder) const {
    const auto is_library = [&](const std::string& libs) {
      return !libs.empty() && (is_within(path, libs) || (is_folder && is_within(libs, path)));
    };
    const bool library =
        is_library(rules_.libs_folder) || std::ranges::any_of(rules_.libraries, is_library);
    return library ? kAsset | kPlainCopy : is_folder ? 0 : kBindings | kPlainCopy;
  }

  // Those of the repository that the addon is a folder of.
  void add_outer_rules() {
    prefix_ = ask(snapshot_, Question::GitPrefix);
    add_ignore_file("", ".git/info/exclude");
    std::string folder;
    for (const std::string_view name : split(prefix_, "/")) {
      add_ignore_file(folder, relative_path(join_path(folder, ".gitignore"), prefix_));
      folder = join_path(folder, name);
    }
  }

  void add_ignore_file(const std::string& folder, const std::string& path) {
    if (const auto text = snapshot_.read(path)) ignore_.emplace_back(folder, *text);
  }

  bool is_ignored(const std::string& path, bool is_folder) const {
    for (auto rules = ignore_.rbegin(); rules != ignore_.rend(); ++rules) {
      if (const std::optional<bool> verdict = rules->ignores(path, is_folder)) return *verdict;
    }
    return false;
  }

  bool is_tracked(const std::string& own_path, bool is_folder) {
    const std::string path = join_path(prefix_, own_path);
    if (!tracked_) {
      first_ignored_ = own_path;
      tracked_ =
          read_git_index([&](const std::string& name) { return snapshot_.read(".git/" + name); });
    }
    if (std::ranges::binary_search(*tracked_, path)) return true;
    const auto next = std::ranges::lower_bound(*tracked_, path + '/');
    return is_folder && next != tracked_->end() && is_within(*next, path);
  }

  // A Snapshot does not say where a link leads, so a folder is known by the names in it.
  const std::vector<std::string>& names_in(const std::string& folder) {
    const auto [known, added] = names_.try_emplace(folder);
    if (added) {
      const auto keep = [out = rules_.out](const DirEntry& entry) {
        return !is_transient(entry.name) && entry.name != out &&
               (entry.folder || entry.link || is_source_name(entry.name) ||
                has_extension(entry.name, ".toc"));
      };
      for (const DirEntry& entry : snapshot_.list(folder, keep)) {
        known->second.push_back(entry.name + (entry.link ? "/link" : ""));
      }
    }
    return known->second;
  }

  bool loops_back(const std::string& link) {
    for (std::string_view folder = link; !folder.empty();) {
      folder = parent_path(folder);
      if (names_in(std::string(folder)) == names_in(link)) return true;
    }
    return false;
  }

  Snapshot& snapshot_;
  const FileRules& rules_;
  std::shared_ptr<const FileSelector> selector_;
  std::string prefix_;               // the root's path in its repository
  std::vector<IgnoreRules> ignore_;  // outermost first
  std::optional<std::vector<std::string>> tracked_;
  std::string first_ignored_;
  std::vector<std::string> installed_;  // outputs where only sources belong
  std::map<std::string, std::vector<std::string>> names_;
  std::vector<std::pair<std::string, Roles>> found_;
  size_t visited_ = 0;
};

}  // namespace

FoundFiles find_files(Snapshot& snapshot, const FileRules& rules, Diagnostics& diagnostics) {
  return Walk(snapshot, rules).run(diagnostics);
}

std::optional<std::string> find_folder(Snapshot& snapshot, const std::string& path) {
  std::string found;
  for (const std::string_view part : split(path, "/")) {
    const std::vector<DirEntry> entries =
        snapshot.list(found, [name = std::string(part)](const DirEntry& entry) {
          return entry.folder && equal_ignoring_case(entry.name, name);
        });
    if (entries.empty()) return std::nullopt;
    const bool exact =
        std::ranges::any_of(entries, [&](const DirEntry& entry) { return entry.name == part; });
    found = join_path(found, exact ? part : entries[0].name);
  }
  return found;
}

bool is_within_any_case(std::string_view path, std::string_view folder) {
  return starts_with_ignoring_case(path, folder) && is_within(path, path.substr(0, folder.size()));
}

}  // namespace wowlua
