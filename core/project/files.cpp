#include "project/files.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

#include "manifest/manifest.h"
#include "packager/pkgmeta.h"
#include "project/project.h"
#include "project/shipping.h"
#include "support/folders.h"
#include "support/glob.h"
#include "support/path.h"
#include "support/text.h"
#include "toc/toc_file.h"

namespace wowlua::project {
namespace {

constexpr size_t kMaxFiles = 200000;
constexpr int kMaxFolderDepth = 256;
// Links inside linked folders can double the work at each level.
constexpr size_t kMaxTwiceLinked = 1000;

// What a file is to the project, or what a folder may hold.
using Roles = unsigned;
constexpr Roles kSource = 1;
constexpr Roles kAsset = 2;
constexpr Roles kPlainCopy = 4;
constexpr Roles kBindings = 8;
constexpr Roles kLicense = 16;  // a library's
constexpr Roles kAnyRole = 31;

// Judges paths by the rules alone, so that a listing's filter can own it.
class FileSelector {
 public:
  explicit FileSelector(const FileRules& rules)
      : rules_(rules),
        assets_(rules.assets, {.ignore_case = true}),
        excluded_(rules.exclude_assets),
        plain_(rules.plain_copy) {}

  Roles judge(const std::string& folder, const DirEntry& entry, bool all_assets) const {
    if (is_transient(entry.name)) return 0;
    const std::string path = join_path(folder, entry.name);
    return entry.folder ? judge_folder(path, all_assets) : judge_file(path, all_assets);
  }

  bool is_excluded(const std::string& path) const { return excluded_.covers(path); }

  bool is_for_sources(const std::string& folder) const {
    const auto holds_it = [&](const std::string& outer) {
      return !outer.empty() && is_within(folder, outer);
    };
    return holds_it(rules_.libs_folder) || holds_it(rules_.source_folder.value_or(""));
  }

  // Only a pattern without wildcards at its end names a folder: `*.tga` takes in no `art.tga/`.
  bool takes_whole(const std::string& folder) const {
    const std::vector<size_t> matches = assets_.matching(folder);
    return std::ranges::any_of(matches, [&](size_t index) {
      const std::string& pattern = rules_.assets[index];
      return pattern.find_first_of("*?{") == std::string::npos ||
             std::ranges::count(rules_.plain_copy, pattern) > 0;
    });
  }

 private:
  bool in_sources(std::string_view path) const {
    return rules_.source_folder && is_within(path, *rules_.source_folder);
  }

  bool is_library_top(std::string_view folder) const {
    return std::ranges::contains(rules_.libraries, folder) ||
           (!rules_.libs_folder.empty() && parent_path(folder) == rules_.libs_folder);
  }

  Roles judge_folder(const std::string& path, bool all_assets) const {
    if (equal_ignoring_case(path, rules_.out)) return 0;
    const bool to_sources = rules_.source_folder && is_within(*rules_.source_folder, path);
    if (path == "tests" && !rules_.addon_layout && !to_sources) return 0;
    Roles roles = to_sources || in_sources(path) ? kSource : 0;
    const auto lies_here = [&](const std::string& folder) { return is_within(folder, path); };
    if (!excluded_.matches(path) &&
        (all_assets || assets_.reaches_into(path) || assets_.matches(path) ||
         std::ranges::any_of(rules_.license_folders, lies_here))) {
      roles |= kAsset;
    }
    // A library that is loaded has its licence quoted, even if none of its assets are wanted.
    if (lies_here(rules_.libs_folder) || std::ranges::any_of(rules_.libraries, lies_here) ||
        is_library_top(path)) {
      roles |= kLicense;
    }
    if (!plain_.empty() && (roles || plain_.reaches_into(path) || plain_.covers(path))) {
      roles |= kPlainCopy;
    }
    return roles;
  }

  Roles judge_file(const std::string& path, bool all_assets) const {
    const bool in_root = !path.contains('/');
    if (in_root && is_bindings_file(path)) return kBindings;
    if (in_root && rules_.addon_layout &&
        (has_extension(path, ".toc") || path == kManifestFile || path == kLockFile)) {
      return 0;
    }
    Roles roles = in_sources(path) && is_source_name(path) ? kSource : 0;
    const bool license = is_license_name(file_name(path));
    const std::string_view folder = parent_path(path);
    if ((all_assets || assets_.matches(path) ||
         (license && std::ranges::contains(rules_.license_folders, folder))) &&
        !excluded_.matches(path)) {
      roles |= kAsset;
    }
    // What a fetched library ignores is its own affair, and the author still owes it its notice.
    if (license && is_library_top(folder) &&
        (!excluded_.matches(path) || std::ranges::contains(rules_.libraries, folder))) {
      roles |= kLicense;
    }
    if (!plain_.empty() && (has_extension(path, ".lua") || has_extension(path, ".xml")) &&
        (plain_.covers(path) ||
         (in_sources(path) && plain_.covers(relative_path(path, *rules_.source_folder))))) {
      roles |= kPlainCopy;
    }
    return roles;
  }

  FileRules rules_;
  GlobSet assets_;
  GlobSet excluded_;
  GlobSet plain_;
};

class Walk {
 public:
  Walk(Snapshot& snapshot, const FileRules& rules)
      : snapshot_(snapshot),
        rules_(rules),
        selector_(std::make_shared<FileSelector>(rules)),
        untracked_wanted_(rules.untracked.value_or(std::vector<std::string>()),
                          {.ignore_case = true}) {
    if (rules.shipping_rule) rule_.emplace(snapshot, rules.libs_folder, rules.libraries);
  }

  FoundFiles run(Diagnostics& diagnostics) {
    visit("", {.standing = rule_ ? rule_->root() : Standing()});
    explain(diagnostics);
    std::ranges::sort(found_);
    FoundFiles files;
    for (const auto& [path, roles] : found_) {
      if (roles & kSource) files.sources.push_back(path);
      if (roles & kAsset) files.assets.push_back(path);
      if (roles & kPlainCopy) files.plain_copies.push_back(path);
      if (roles & kBindings) files.bindings.push_back(path);
      if (roles & kLicense) files.licenses.push_back(path);
    }
    return files;
  }

 private:
  // What a folder hands down to its entries.
  struct State {
    Roles roles = kAnyRole;
    bool all_assets = false;
    int links = 0;  // on the way here
    int depth = 0;
    Standing standing;
  };

  void explain(Diagnostics& diagnostics) {
    if (!first_ignored_.empty() && rule_ && !rule_->has_index()) {
      // In a download of a repository, git may have tracked what it ignores.
      diagnostics.push_back(note("left out what the ignore rules cover, such as " + first_ignored_ +
                                 ": there is no .git/index here to tell whether git tracks it"));
    }
    for (const std::string& folder : installed_) {
      diagnostics.push_back(
          diagnose(W4338, "wowlua once wrote this folder, so nothing in it is read", {folder},
                   "if it now holds sources, delete its " + std::string(kInstallLedger)));
    }
    for (const auto& [link, reason] : leaks_) {
      diagnostics.push_back(diagnose(
          W4370, std::format("`{}` is left out: it is a link to {}", link, reason), {link},
          "if that is meant to ship, put a copy in the link's place; else ignore the link"));
    }
    if (untracked_.empty()) return;
    constexpr size_t kMostNamed = 50;
    const size_t more = untracked_.size() - std::min(untracked_.size(), kMostNamed);
    untracked_.resize(untracked_.size() - more);
    diagnostics.push_back(note(std::format(
        "left out of the zip, as git does not track them (`git add` those that belong in it): {}{}",
        join(untracked_, ", "), more > 0 ? std::format(" and {} more", more) : "")));
  }

  // False if a link has led back to the root.
  bool visit(const std::string& folder, const State& state) {
    const std::vector<DirEntry> entries =
        snapshot_.list(folder, [selector = selector_, folder, roles = state.roles,
                                all_assets = state.all_assets](const DirEntry& entry) {
          return (entry.name == kInstallLedger && selector->is_for_sources(folder)) ||
                 (selector->judge(folder, entry, all_assets) & roles) != 0;
        });
    if (entries.size() == 1 && entries[0].name == kInstallLedger) installed_.push_back(folder);
    visited_ += entries.size();
    if (visited_ > 2 * kMaxFiles || state.depth > kMaxFolderDepth) throw too_large(folder);
    if (state.links > 1 && ++twice_linked_ > kMaxTwiceLinked) {
      throw Failure{diagnose(E5002,
                             "links inside linked folders lead to over the limit of 1,000 folders",
                             {folder}, "remove the links, or have git ignore them")};
    }
    return std::ranges::all_of(entries,
                               [&](const DirEntry& entry) { return take(folder, entry, state); });
  }

  bool take(const std::string& folder, const DirEntry& entry, const State& outer) {
    State state{outer.roles & selector_->judge(folder, entry, outer.all_assets), outer.all_assets,
                outer.links + (entry.link ? 1 : 0), outer.depth + 1};
    if (state.roles == 0) return true;
    std::string path = join_path(folder, entry.name);
    if (rule_) {
      state.standing = rule_->enter(outer.standing, path, entry);
      state.roles = allowed_roles(*rule_, path, entry.folder, state);
    }
    if (state.roles == 0) return true;
    if (!entry.folder) {
      found_.emplace_back(std::move(path), state.roles);
      if (found_.size() > kMaxFiles) throw too_large(folder);
      return true;
    }
    if (entry.link && loops_back(path)) return true;
    if (outer.links > 0 && names_in(path) == names_in("")) return false;
    state.all_assets = state.all_assets || selector_->takes_whole(path);
    const size_t before = found_.size();
    if (visit(path, state)) return true;
    // A link to a folder that holds the project would ship the project's neighbours.
    found_.resize(before);
    return entry.link;
  }

  static Failure too_large(const std::string& folder) {
    return {diagnose(E5002, "the project is over the limit of 200,000 files or 256 folder levels",
                     {folder})};
  }

  // Those of an entry's roles that the rule leaves it.
  Roles allowed_roles(ShippingRule& rule, const std::string& path, bool is_folder,
                      const State& state) {
    const Standing& standing = state.standing;
    Roles roles = state.roles;
    // What is lost behind a link that the author does want is warned of below.
    if (standing.ignored && (standing.leak.empty() || standing.link_ignored)) {
      // A library's code needs its media, whatever the author keeps out of git.
      const bool is_needed = rule.is_of_library(path, false) && media_.matches(path);
      roles &= is_folder ? 0 : kBindings | kPlainCopy | (is_needed ? kAsset : 0);
    } else if (standing.ignored_as_library) {
      roles &= ~kSource;
    }
    if (roles != state.roles && first_ignored_.empty()) first_ignored_ = path;

    constexpr Roles kCopied = kAsset | kLicense;
    const std::string target = rule.target_path(standing);
    if ((roles & kCopied) != 0 && !is_folder && standing.leak.empty() &&
        selector_->is_excluded(target)) {
      leaks_.emplace(standing.link, std::format("`{}`, which the project excludes", target));
      roles &= ~kCopied;
    }
    if (is_folder) return roles;
    if (!standing.leak.empty() && (roles & ~kPlainCopy) != 0) {
      leaks_.emplace(standing.link, standing.leak);
      return roles & kPlainCopy;
    }
    if (rules_.untracked && standing.untracked && (roles & kCopied) != 0 &&
        !untracked_wanted_.covers(path)) {
      untracked_.push_back(path);
      roles &= ~kCopied;
    }
    return roles;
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
  std::optional<ShippingRule> rule_;
  const Glob media_{kMediaFiles, {.ignore_case = true}};
  const GlobSet untracked_wanted_;
  std::vector<std::string> untracked_;        // left out for that
  std::map<std::string, std::string> leaks_;  // by link, why nothing ships through it
  std::string first_ignored_;
  std::vector<std::string> installed_;  // outputs where only sources belong
  std::map<std::string, std::vector<std::string>> names_;
  std::vector<std::pair<std::string, Roles>> found_;
  size_t visited_ = 0;
  size_t twice_linked_ = 0;
};

}  // namespace

FoundFiles find_files(Snapshot& snapshot, const FileRules& rules, Diagnostics& diagnostics) {
  return Walk(snapshot, rules).run(diagnostics);
}

std::vector<std::string> root_licenses(SourceTree& tree, const std::string& manifest) {
  const SharedManifest root = tree.manifest(manifest);
  FileRules rules{.exclude_assets = packager::read_pkgmeta(tree).ignore,
                  .license_folders = {""},
                  .untracked = json::Strings()};
  for (const json::Strings& globs : {*root->build->exclude, *root->build->exclude_assets})
    rules.exclude_assets.append_range(std::views::transform(globs, normalize_path));
  Diagnostics unused;
  return find_files(tree, rules, unused).assets;
}

bool is_source_name(std::string_view name) {
  return has_extension(name, ".lua") || has_extension(name, ".xml") ||
         (has_extension(name, ".wowlua") && !has_extension(name, ".test.wowlua"));
}

}  // namespace wowlua::project
