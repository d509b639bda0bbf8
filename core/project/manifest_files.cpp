#include "project/loading.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "packager/toc_switches.h"
#include "project/dependencies.h"
#include "project/output_path.h"
#include "support/folders.h"
#include "support/glob.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::project {
namespace {

bool has_wildcards(std::string_view path) {
  return path.find_first_of("*?[{") != std::string_view::npos;
}

// Globs start at the root with or without a `./`.
std::vector<std::string> patterns(std::vector<std::string> globs) {
  for (std::string& glob : globs) {
    std::ranges::replace(glob, '\\', '/');
    if (glob.starts_with("./")) glob.erase(0, 2);
    if (glob.ends_with('/')) glob.pop_back();
  }
  return globs;
}

// A file that loads even if no list names it.
struct Candidate {
  LoadEntry entry;
  FlavorSet flavors = kEveryFlavor;
  Place place;
};

// What one text of a load order stands for, for any flavor.
struct Meaning {
  std::string exact;      // the path, as the disk spells it if it can be looked up
  FlavorSet flavors = 0;  // that load `exact`
  std::vector<const Candidate*> candidates;
};

// Turns the `build` section into each flavor's list of files. The lines of the load order come
// first, in their order; every other candidate follows by path, marked as unlisted so that `order`
// may move it.
class FilePlanner {
 public:
  FilePlanner(Snapshot& snapshot, const Manifest& manifest, const ResolvedProfile& profile,
              const ProjectRequest& request, const Dependencies& dependencies, Project& project,
              json::Report& report)
      : snapshot_(snapshot),
        membership_(request.membership),
        build_(*manifest.build),
        project_(project),
        report_(report),
        discover_(*build_.discover),
        limits_(patterns(build_.flavor_files->names())) {
    json::Strings exclude = patterns(*build_.exclude);
    exclude.append_range(patterns(*profile.keys.exclude));
    excluded_ = GlobSet(exclude);
    rules_ = {.out = project.out,
              .addon_layout = !discover_,
              .assets = patterns(*build_.assets),
              .exclude_assets = patterns(*build_.exclude_assets),
              .plain_copy = patterns(*manifest.compat->plain_copy),
              .libraries = membership_.libraries};
    rules_.exclude_assets.append_range(exclude);
    rules_.exclude_assets.append_range(membership_.ignore);
    dependencies.add_rules(rules_);
    add_zip_rules(request, rules_);
  }

  void run(FlavorSet wanted, std::vector<std::vector<Place>>& places) {
    if (!choose_folders()) return;
    if (discover_ || !excluded_.empty() || lists_globs()) {
      rules_.source_folder = project_.source_folder;
    }
    FoundFiles found = find_files(snapshot_, rules_, report_.diagnostics);
    sources_ = std::move(found.sources);
    if (discover_ && !membership_.ignore.empty()) {
      std::erase_if(sources_, [ignored = GlobSet(membership_.ignore)](const std::string& path) {
        return ignored.covers(path);
      });
    }
    add_fallback_toc();
    add_declared();
    add_sources(wanted);
    for (FlavorPlan& flavor : project_.flavors) order(flavor, places.emplace_back());
    // Where the list decides what loads, a copy of a source is no part of any flavor's order.
    std::erase_if(found.assets, [&](const std::string& path) {
      return (discover_ || !is_source_name(path)) && !(flavors_of(path) & wanted);
    });
    add_found_files(std::move(found), rules_, project_);
    if (candidates_.empty() && meanings_.empty() && discover_) {
      report_.diagnostics.push_back(
          note(std::format("the addon has no code: there is no Lua or XML file in `{}`",
                           build_.src.given ? build_.src.written : *build_.src),
               report_.place(build_.src.span)));
    }
  }

 private:
  bool choose_folders() {
    const std::string& src = *build_.src;
    project_.source_folder = find_folder(snapshot_, src).value_or(src);
    const std::string& libs = *build_.libs_dir;
    std::optional<std::string> found = find_folder(snapshot_, join_path(src, libs));
    if (!found && !src.empty()) found = find_folder(snapshot_, libs);
    rules_.libs_folder = project_.libs_folder = found.value_or("");
    const std::string& out = project_.out;
    const auto overlaps = [&](const std::string& folder) {
      return !folder.empty() &&
             (is_within_any_case(folder, out) || is_within_any_case(out, folder));
    };
    if (!out.empty() && !overlaps(src) && !overlaps(project_.libs_folder) && !overlaps(".git") &&
        !overlaps(".svn")) {
      return true;
    }
    bad_out("must be a folder of its own, apart from the sources");
    return false;
  }

  void bad_out(std::string_view problem) {
    report_.fail(E4002, std::format("`build.out` {}", problem),
                 build_.out.given ? build_.out.span : build_.src.span);
  }

  bool lists_globs() const {
    return std::ranges::any_of(build_.all_load_lines(), [](const std::string& line) {
      const std::string path = split_conditions(line).path;
      return has_wildcards(path) && !has_variables(path);
    });
  }

  FlavorSet flavors_of(const std::string& path) const {
    if (excluded_.covers(path)) return 0;
    const std::vector<size_t> matches = limits_.matching(path);
    FlavorSet flavors = matches.empty() ? kEveryFlavor : 0;
    for (const size_t index : matches) flavors |= *build_.flavor_files->at(index);
    return flavors;
  }

  std::optional<std::string> find(const std::string& path) {
    return std::ranges::binary_search(sources_, path) ? path : snapshot_.find(path);
  }

  void add_fallback_toc() {
    const auto& toc = build_.fallback_toc;
    if (!toc.given) return;
    if (!equal_ignoring_case(*toc, project_.name + ".toc")) {
      report_.fail(E4002, std::format("clients fall back only on {}.toc", project_.name), toc.span);
    } else if (!add_fallback(snapshot_, *toc, project_)) {
      report_.fail(E5002, std::format("cannot find {}", *toc), toc.span);
    }
    for (const std::string& path : project_.fallback_files) reserved_.insert(lowercase(path));
  }

  // Also for flavors that are not targeted: their files would otherwise be found, and load
  // everywhere.
  void reserve_expansions(const std::string& path) {
    for (const std::string& each : expand_for_all_flavors(path)) reserved_.insert(lowercase(each));
  }

  void declare(const DeclaredFile& file) {
    const std::string path = normalize_path(*file.path);
    const std::string locales = join(*file.locales, " ");
    reserve_expansions(path);
    candidates_.emplace(
        path, Candidate{{path, locales.empty() ? "" : "[AllowLoadTextLocale " + locales + ']'},
                        *file.flavors & flavors_of(path),
                        report_.place(file.path.span)});
  }

  void add_declared() {
    for (const DeclaredFile& file : *build_.variable_files) declare(file);
    for (const DeclaredFile& file : *build_.external_files) declare(file);
    for (const std::string& line : build_.all_load_lines()) {
      const std::string path = normalize_path(split_conditions(line).path);
      if (has_variables(path)) reserve_expansions(path);
    }
    // Where every source loads, only the manifest can say that one is not to.
    for (const std::string& path : discover_ ? std::vector<std::string>() : membership_.shared) {
      share_file(snapshot_, source_path(project_, path), project_);
    }
    for (const auto& file : *build_.shared_files) {
      const std::optional<std::string> path = find(normalize_path(*file));
      if (!path || !is_source_name(*path)) {
        report_.fail(E5002, std::format("the shared file {} is not a source", *file), file.span);
      } else if (reserved_.insert(lowercase(*path)).second && flavors_of(*path) != 0) {
        project_.shared_files.push_back(*path);
      }
    }
  }

  void add_sources(FlavorSet wanted) {
    for (const std::string& path : sources_) {
      const FlavorSet flavors = flavors_of(path);
      if (!(flavors & wanted)) project_.left_out.push_back(path);
      if (!reserved_.empty() && reserved_.contains(lowercase(path))) continue;
      const auto holds = [&](const Library& library) { return is_within(path, library.folder); };
      if (std::ranges::any_of(project_.libraries, holds)) continue;
      candidates_.emplace_hint(candidates_.end(), path,
                               Candidate{{path, "", true}, flavors, {path}});
    }
    if (!discover_ && excluded_.empty()) project_.left_out.clear();
  }

  // A file may have `*` or `[` in its name, so a line is a glob only if it names no file.
  const Meaning& meaning(const std::string& path, const json::Located<std::string>& item) {
    const auto [known, added] = meanings_.try_emplace(path);
    Meaning& result = known->second;
    if (!added) return result;
    if (has_variables(path) || leaves_root(path) || candidates_.contains(path)) {
      result.exact = path;
    } else if (discover_) {
      if (is_source_name(path)) result.exact = find(path).value_or("");
    } else {
      // Here the list is a TOC's: a file that it lacks must fail the build, not be skipped.
      result.exact = find(path).value_or(has_wildcards(path) ? "" : path);
    }
    if (!result.exact.empty()) {
      // Other keys may spell it as the list does or as the disk does.
      result.flavors = flavors_of(path) & flavors_of(result.exact);
      if (is_within_any_case(result.exact, project_.out)) bad_out("holds the source " + path);
      for (auto [at, end] = candidates_.equal_range(result.exact); at != end; ++at) {
        result.candidates.push_back(&at->second);
      }
      return result;
    }
    const Glob glob(patterns({split_conditions(*item).path})[0]);
    if (!glob.problem().empty()) {
      report_.fail(E4002, std::format("`{}` is neither a file nor a well-formed glob", *item),
                   item.span, std::string(glob.problem()));
      return result;
    }
    const std::string start = path.substr(0, path.find_first_of("*?[{"));
    for (auto at = candidates_.lower_bound(start);
         at != candidates_.end() && at->first.starts_with(start); ++at) {
      if (glob.matches(at->first)) result.candidates.push_back(&at->second);
    }
    if (result.candidates.empty()) {
      report_.diagnostics.push_back(
          diagnose(W4337, std::format("`{}` in the load order matches no source", *item),
                   report_.place(item.span), "paths start at the folder of the manifest"));
    }
    return result;
  }

  // Null if this build of the flavor does not load it.
  std::optional<LoadEntry> read_line(const json::Located<std::string>& item, FlavorId flavor) {
    std::string text = *item;
    if (!packager::decide_switches(snapshot_, project_.keywords, text, report_.place(item.span)))
      return std::nullopt;
    std::optional<LoadEntry> line = read_reference(text, flavor);
    if (!line || !packager::is_only_for_debug(*item) || has_wildcards(line->path) ||
        !is_absent(snapshot_, *line))
      return line;
    if (!discover_ && absent_.insert(line->path).second)
      report_.diagnostics.push_back(
          packager::absent_debug_file(line->path, report_.place(item.span)));
    return std::nullopt;
  }

  void order(FlavorPlan& flavor, std::vector<Place>& places) {
    const FlavorSet bit = flavor_bit(flavor.id);
    std::set<const Candidate*> placed;
    const auto add = [&](LoadEntry entry, Place place) {
      flavor.entries.push_back(std::move(entry));
      places.push_back(std::move(place));
    };
    const auto* own = build_.flavor_load_order->for_flavor(flavor.id);
    for (const auto& item : own ? **own : *build_.load_order) {
      const std::optional<LoadEntry> line = read_line(item, flavor.id);
      const Meaning& meant = meaning(normalize_path(split_conditions(*item).path), item);
      const bool declared = !meant.candidates.empty() && !meant.candidates[0]->entry.discovered;
      const bool named = !meant.exact.empty() && !declared;
      if (named && line && (meant.flavors & bit)) add(*line, report_.place(item.span));
      for (const Candidate* candidate : meant.candidates) {
        if (!placed.insert(candidate).second || named || !line || !(candidate->flavors & bit))
          continue;
        LoadEntry entry = candidate->entry;
        entry.conditions = trim(entry.conditions + ' ' + line->conditions);
        add(std::move(entry), candidate->place);
      }
    }
    for (const auto& [path, candidate] : candidates_) {
      if ((discover_ || !candidate.entry.discovered) && (candidate.flavors & bit) &&
          !placed.contains(&candidate)) {
        add(candidate.entry, candidate.place);
        flavor.entries.back().unlisted = true;
      }
    }
  }

  Snapshot& snapshot_;
  const Membership& membership_;
  const BuildKeys& build_;
  Project& project_;
  json::Report& report_;
  bool discover_;
  GlobSet limits_;
  GlobSet excluded_;
  FileRules rules_;
  std::vector<std::string> sources_;
  std::set<std::string> reserved_;  // in lowercase; sources that load by another way, or not at all
  std::set<std::string> absent_;    // files for debugging that have been warned of
  std::multimap<std::string, Candidate> candidates_;
  std::map<std::string, Meaning> meanings_;
};

}  // namespace

void add_files(Snapshot& snapshot, const Manifest& manifest, const ResolvedProfile& profile,
               const ProjectRequest& request, const Dependencies& dependencies, Project& project,
               std::vector<std::vector<Place>>& places, json::Report& report) {
  FilePlanner(snapshot, manifest, profile, request, dependencies, project, report)
      .run(requested_flavors(project, request), places);
}

}  // namespace wowlua::project
