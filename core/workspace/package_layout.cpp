#include "workspace/reading.h"

#include <algorithm>
#include <format>

#include "support/folders.h"
#include "support/glob.h"
#include "support/path.h"
#include "support/text.h"
#include "toc/root_tocs.h"

namespace wowlua::workspace {
namespace {

constexpr size_t kMostLayers = 4096;

std::string first_name(std::string_view path) {
  return std::string(path.substr(0, path.find('/')));
}

std::string below(std::string_view path, std::string_view folder) {
  return std::string(path.substr(std::min(folder.size() + 1, path.size())));
}

// Does to layers what the packager does to files: it places the externals, makes the moves, and
// takes each top folder of the result as an addon. Until that last step, a layer's `at` starts with
// the name of its top folder.
class PackageLayout {
 public:
  PackageLayout(Origins& origins, const std::string& folder, const packager::Pkgmeta& pkgmeta,
                Diagnostics& diagnostics)
      : origins_(origins),
        project_(origins.tree("")),
        folder_(folder),
        pkgmeta_(pkgmeta),
        diagnostics_(diagnostics) {}

  std::vector<Member> run(Libraries& libraries, const std::string& folder_name, bool has_manifest) {
    Subfolder own(project_, folder_);
    const std::string toc_name = toc::infer_name(own, folder_name, pkgmeta_.package_as);
    package_ = !pkgmeta_.package_as.empty()     ? first_name(pkgmeta_.package_as)
               : !pkgmeta_.move_folders.empty() ? first_name(pkgmeta_.move_folders[0].from)
                                                : toc_name;
    if (package_.empty()) package_ = "addon";
    names_.push_back(package_);
    layers_.push_back({.at = package_, .folder = folder_});
    for (const packager::Pkgmeta::External& external : pkgmeta_.externals)
      place(external, libraries);
    for (const packager::Pkgmeta::Move& each : pkgmeta_.move_folders) move(each);
    if (toc_name.empty() && !has_manifest && pkgmeta_.move_folders.empty()) {
      for (const std::string& name : toc::addon_folders(own))
        move({join_path(package_, name), name});
    }

    std::vector<Member> members;
    for (const std::string& name : names_) {
      if (auto member = gather(name, has_manifest && name == package_)) {
        members.push_back(std::move(*member));
      }
    }
    for (Member& member : members) {
      member.membership.split = members.size() > 1;
      member.membership.moved = layers_.size() > 1 || !pkgmeta_.externals.empty();
    }
    return members;
  }

 private:
  bool stays_inside(const std::string& path, uint32_t line) {
    if (!path.empty() && !leaves_root(path)) return true;
    diagnostics_.push_back(diagnose(E4323, std::format("`{}` is not a folder in the package", path),
                                    {pkgmeta_.file, line}));
    return false;
  }

  void place(const packager::Pkgmeta::External& external, Libraries& libraries) {
    if (!stays_inside(external.folder, external.line)) return;
    const Place place{pkgmeta_.file, external.line};
    Subfolder own(project_, folder_);
    const std::string path = spell_as_on_disk(own, external.folder);
    Location location{"", join_path(folder_, path)};
    if (has_files(own, path)) {
      libraries.keep(external.remote, project::library_name(package_));
    } else if (external.mercurial) {
      return diagnostics_.push_back(
          diagnose(W4333, std::format("{} is not fetched: wowlua takes git and svn, not hg", path),
                   place, "put the library into that folder"));
    } else if (auto found = libraries.fetch(project::library_name(path), external.remote, place,
                                            project::library_name(package_))) {
      location = std::move(*found);
    } else {
      return;
    }
    layers_.insert(layers_.begin(),
                   {join_path(package_, path), location.base, location.folder, {}, path, true});
  }

  void move(const packager::Pkgmeta::Move& step) {
    if (!stays_inside(step.from, step.line) || !stays_inside(step.to, step.line)) return;
    Layers moved;
    Layers kept;
    for (Layer& layer : layers_) {
      if (is_within_any_case(layer.at, step.from)) {
        layer.at = join_path(step.to, below(layer.at, step.from));
        moved.push_back(std::move(layer));
        continue;
      }
      if (is_within_any_case(step.from, layer.at)) {
        Subfolder tree(origins_.tree(layer.base), layer.folder);
        const std::optional<std::string> part = find_folder(tree, below(step.from, layer.at));
        if (part && !layer.hides(join_path(layer.folder, *part))) {
          moved.push_back({step.to, layer.base, join_path(layer.folder, *part), layer.holes,
                           join_path(layer.origin, *part), layer.library});
          layer.holes.push_back(moved.back().folder);
        }
      }
      kept.push_back(std::move(layer));
    }
    if (moved.empty()) {
      diagnostics_.push_back(
          note(std::format("there is no {} to move", step.from), {pkgmeta_.file, step.line}));
    } else if (std::ranges::none_of(names_, [&](const std::string& name) {
                 return equal_ignoring_case(name, first_name(step.to));
               })) {
      names_.push_back(first_name(step.to));
    }
    layers_ = std::move(moved);
    layers_.append_range(kept);
    if (layers_.size() > kMostLayers) {
      throw Failure{
          diagnose(E4002, "the moves are over the limit of 4096 folders", {pkgmeta_.file})};
    }
  }

  std::optional<Member> gather(const std::string& name, bool has_manifest) {
    Member member{.name = name, .membership = {.name = name}};
    for (const Layer& layer : layers_) {
      if (!is_within_any_case(layer.at, name)) continue;
      member.layers.push_back(layer);
      member.layers.back().at = below(layer.at, name);
    }
    const auto main = std::ranges::find_if(member.layers, [&](const Layer& layer) {
      Subfolder tree(origins_.tree(layer.base), layer.folder);
      return layer.at.empty() &&
             ((has_manifest && layer.origin.empty()) ||
              !toc::infer_name(tree, name, name).empty()) &&
             (layer.origin.empty() || !GlobSet(pkgmeta_.ignore).covers(layer.origin));
    });
    if (main == member.layers.end()) {
      if (name == package_) return std::nullopt;
      diagnostics_.push_back(diagnose(
          W4332, std::format("{} is not built, as it has no TOC file", name), {pkgmeta_.file}));
      return std::nullopt;
    }
    member.base = main->base;
    member.folder = main->folder;
    for (const Layer& layer : member.layers) add_rules(layer, member);
    return member;
  }

  void add_rules(const Layer& layer, Member& member) {
    project::Membership& rules = member.membership;
    if (layer.library && !layer.at.empty()) rules.libraries.push_back(layer.at);
    if (!layer.base.empty()) rules.foreign.push_back(layer.at);
    const auto add = [&](const packager::Pkgmeta& pkgmeta, const std::string& prefix) {
      for (std::string& glob : move_patterns(pkgmeta.ignore, prefix, layer.at)) {
        if (!is_covered(glob, layer, member.layers)) rules.ignore.push_back(std::move(glob));
      }
      rules.plain_copy.append_range(move_patterns(pkgmeta.plain_copy, prefix, layer.at));
    };
    add(pkgmeta_, layer.origin);
    if (!layer.base.empty()) add(packager::read_pkgmeta(origins_.tree(layer.base)), layer.folder);
  }

  // Whether a folder that was moved onto `layer` brings its own file of that name.
  bool is_covered(const std::string& pattern, const Layer& layer, const Layers& layers) {
    const Glob glob(pattern);
    std::string real;
    for (const Layer* upper = layers.data(); glob.literal() && upper != &layer; ++upper) {
      if (upper->at != layer.at || upper->origin == layer.origin) continue;
      Snapshot& tree = origins_.tree(upper->base);
      if (upper->locate(*glob.literal(), real) && (tree.find(real) || find_folder(tree, real))) {
        return true;
      }
    }
    return false;
  }

  Origins& origins_;
  Snapshot& project_;
  const std::string& folder_;
  const packager::Pkgmeta& pkgmeta_;
  Diagnostics& diagnostics_;
  std::string package_;
  std::vector<std::string> names_;  // of the top folders
  Layers layers_;
};

}  // namespace

std::vector<Member> lay_out(Origins& origins, Libraries& libraries, const std::string& folder,
                            const std::string& folder_name, const packager::Pkgmeta& pkgmeta,
                            bool has_manifest, Diagnostics& diagnostics) {
  if (!pkgmeta.unused_keys.empty()) {
    diagnostics.push_back(
        note("wowlua does not act on " + join(pkgmeta.unused_keys, ", "), {pkgmeta.file}));
  }
  return PackageLayout(origins, folder, pkgmeta, diagnostics)
      .run(libraries, folder_name, has_manifest);
}

}  // namespace wowlua::workspace
