#include "workspace/workspace.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

#include "manifest/lock.h"
#include "manifest/manifest.h"
#include "packager/pkgmeta.h"
#include "project/profile.h"
#include "support/folders.h"
#include "support/glob.h"
#include "support/path.h"
#include "support/suggest.h"
#include "support/text.h"
#include "toc/root_tocs.h"
#include "workspace/reading.h"

namespace wowlua::workspace {
namespace {

constexpr std::string_view kArchiveName = "{package-name}-{project-version}{nolib}{classic}";
constexpr int kDeepestMember = 32;

GlobSet folder_globs(const json::Strings& globs) {
  return GlobSet(json::Strings(std::from_range, std::views::transform(globs, normalize_path)));
}

// Whether `workspace.members` takes in the folder.
bool is_listed(const WorkspaceKeys& workspace, const std::string& folder) {
  return folder_globs(*workspace.members).matches(folder) &&
         !folder_globs(*workspace.exclude).covers(folder);
}

// Those that are built. The packager's way implies one, and with `nolib` another.
std::vector<project::PublishTarget> read_targets(const Manifest& manifest, bool packager,
                                                 bool nolib) {
  std::vector<project::PublishTarget> targets;
  const auto& per_game = manifest.compat->per_game;
  const bool split = per_game->value_or(per_game.given);
  for (const auto& target : *manifest.publish->targets) {
    if (!target->is_built()) continue;
    const bool site = !target->site_key().empty();
    targets.push_back({.name = target.name,
                       .profile = *target->profile,
                       .minify = target->minify.value_or(site ? "none" : ""),
                       .bundle = *target->bundle,
                       .flavors = *target->flavors,
                       .split = target->split_flavors.value_or(split),
                       .nolib = *target->nolib,
                       .site = site});
  }
  if (!packager) return targets;
  // The packager's zip goes to the addon sites, so it is as readable as their own.
  if (manifest.publish->targets->empty()) {
    targets.push_back({.name = "default", .minify = "none", .split = split, .implied = true});
  }
  if (!targets.empty() && !targets[0].nolib && manifest.compat->nolib_package.value_or(nolib)) {
    project::PublishTarget without = targets[0];
    without.name += "-nolib";
    without.nolib = without.implied = true;
    targets.push_back(std::move(without));
  }
  return targets;
}

// Problems that belong to one addon are left for its own build to report, so that the others can
// still be built. Only those of the workspace as a whole are reported here.
class WorkspaceReader {
 public:
  WorkspaceReader(Origins& origins, const std::string& folder_name, const std::string& manifest,
                  Workspace& workspace)
      : origins_(origins),
        project_(origins.tree("")),
        folder_name_(folder_name),
        root_file_(manifest),
        workspace_(workspace),
        diagnostics_(workspace.diagnostics),
        report_{manifest, workspace.diagnostics},
        root_(project_.manifest(manifest)),
        libraries_(origins, workspace) {}

  void run() {
    read_root();
    if (has_errors(diagnostics_)) return;
    add_folder("", *root_);
    find_members("", folder_globs(*root_->workspace->members), 0);
    add_external_addons();
    if (members_.empty()) add({.layers = {{}}});
    std::map<std::string, Location> libraries;
    for (const Member& member : members_) {
      if (!member.is_addon) libraries[member.package] = {member.base, member.folder};
    }
    for (size_t i = 0; i < members_.size(); ++i) {
      make_room(members_[i]);
      name_siblings(members_[i]);
      libraries_.mount_dependencies(members_[i], *manifests_[i], libraries);
    }
    if (members_.size() > 1) {
      check_members(members_, manifests_, diagnostics_);
      share_files(origins_, members_, manifests_);
    }
    if (root_->workspace.given) check_out();
    choose_defaults();
    choose_bundle();
    workspace_.members = std::move(members_);
    const std::vector<LockedPackage> packages = libraries_.packages();
    if (sound_ && (workspace_.has_manifest || !packages.empty())) {
      workspace_.new_lock = libraries_.lock().update(interfaces(), packages);
    }
  }

 private:
  void read_root() {
    workspace_.has_manifest = root_->exists;
    workspace_.out = *root_->build->out;
    if (!root_->workspace.given && !*root_->compat->pkgmeta) return;
    // Warnings come from the addons' builds, which inherit these settings.
    Diagnostics problems;
    json::Report report{root_file_, problems};
    check_manifest(*root_, report);
    project::resolve_profile(*root_, "dev", report);
    if (has_errors(problems)) diagnostics_.append_range(problems);
  }

  bool is_member(const std::string& folder) const {
    return std::ranges::any_of(members_, [&](const Member& member) {
      return member.base.empty() && member.folder == folder;
    });
  }

  void add_folder(const std::string& folder, const Manifest& manifest) {
    const bool packaged = !manifest.exists || *manifest.compat->pkgmeta;
    const bool is_package = describes_package(manifest);
    if (!packaged && !is_package) return;
    const packager::Pkgmeta pkgmeta =
        packaged ? packager::read_pkgmeta(project_, folder) : packager::Pkgmeta();
    if (folder.empty() && !is_package && pkgmeta.file.empty() &&
        toc::list_tocs(project_, "").empty()) {
      for (const std::string& name : toc::addon_folders(project_))
        add_folder(name, *manifest_in(name));
      return;
    }
    nolib_ = nolib_ || pkgmeta.nolib;
    for (Member& member : lay_out(origins_, libraries_, folder, name_of(folder), pkgmeta,
                                  is_package, diagnostics_)) {
      if (member.membership.name != pkgmeta.package_as && !member.membership.split) {
        member.membership.name.clear();
      }
      add(std::move(member));
    }
  }

  // One that is broken counts too, so that a build says what is wrong with it.
  static bool describes_package(const Manifest& manifest) {
    return manifest.exists && (manifest.package.given || !manifest.workspace.given);
  }

  SharedManifest manifest_in(const std::string& folder) {
    return project_.manifest(join_path(folder, kManifestFile));
  }

  std::string name_of(const std::string& folder) const {
    return folder.empty() ? folder_name_ : std::string(file_name(folder));
  }

  void find_members(const std::string& folder, const GlobSet& wanted, int depth) {
    if (depth > kDeepestMember || wanted.empty()) return;
    for (const DirEntry& entry :
         project_.list(folder, [folder, out = workspace_.out](const DirEntry& each) {
           return each.folder && !is_transient(each.name) && join_path(folder, each.name) != out;
         })) {
      const std::string path = join_path(folder, entry.name);
      const SharedManifest manifest =
          is_listed(*root_->workspace, path) ? manifest_in(path) : none_;
      if (manifest->exists && !is_member(path)) add_folder(path, *manifest);
      if (!entry.link && wanted.reaches_into(path)) find_members(path, wanted, depth + 1);
    }
  }

  void add_external_addons() {
    for (const auto& entry : *root_->workspace->external_addons) {
      const Place place = report_.place(entry.key_span);
      if (!entry->path.given && !entry->remote())
        diagnostics_.push_back(unknown_source(entry.name, place));
      const std::optional<Location> at =
          libraries_.find(entry.name, *entry, {}, place, "workspace");
      if (!at) continue;
      add({.name = entry.name,
           .base = at->base,
           .folder = at->folder,
           .layers = {{"", at->base, at->folder}},
           .membership = {.name = entry.name, .foreign = {""}}});
    }
  }

  void add(Member member) {
    const bool at_root = member.base.empty() && member.folder.empty();
    const bool external = std::ranges::count(member.membership.foreign, "") > 0;
    member.manifest = at_root ? root_file_ : kManifestFile;
    SharedManifest own = external ? none_ : at_root ? root_ : manifest_in(member.folder);
    if (at_root && !describes_package(*own)) own = none_;
    project::Membership& membership = member.membership;
    // A manifest that the command line names must exist, and the build is to say so.
    membership.inferred =
        !own->exists && !(at_root && root_file_ != kManifestFile && !root_->exists);
    membership.inherits = root_->exists && !(at_root && own->exists);
    if (!own->problems.empty()) sound_ = false;
    if (membership.inherits && own->build->out.given) {
      json::Report{join_path(member.folder, kManifestFile), diagnostics_}.fail(
          E4316, "only the workspace's root sets `build.out`", own->build->out.key_span);
    }
    Manifest all = own->package.given ? *own : *none_;
    if (membership.inherits) all.inherit(*root_);
    membership.packager = !own->exists || all.follows_packager();
    if (own->package.given) {
      describe_package(member, *own);
    } else if (!own->exists) {
      describe_tocs(member);
    }
    member.profiles = all.profiles->names();
    std::erase_if(member.profiles,
                  [](const auto& name) { return is_one_of(name, {"dev", "test", "release"}); });
    member.targets = read_targets(all, membership.packager, nolib_);
    member.archive_maps = *all.publish->archive_maps;
    members_.push_back(std::move(member));
    manifests_.push_back(std::move(own));
  }

  static void describe_package(Member& member, const Manifest& manifest) {
    member.package = *manifest.package->name;
    member.name = manifest.addon_name(member.membership.name);
    member.is_addon = manifest.is_addon();
    member.features = manifest.features->names();
    member.flavors = named_flavors(manifest.flavors->names());
  }

  void describe_tocs(Member& member) {
    Subfolder tree(origins_.tree(member.base), member.folder);
    Diagnostics left_to_its_build;
    try {
      const toc::RootTocs tocs = toc::read_root_tocs(tree, name_of(member.folder),
                                                     member.membership.name, left_to_its_build);
      member.name = tocs.name;
      for (const toc::FlavorToc& flavor : tocs.flavors) member.flavors |= flavor_bit(flavor.id);
    } catch (const Failure&) {
      // Its build says what is wrong.
    }
  }

  // A member's folder is no part of the member that holds it.
  void make_room(Member& member) const {
    for (Layer& layer : member.layers) {
      for (const Member& other : members_) {
        if (&other != &member && other.base == layer.base && other.folder != layer.folder &&
            is_within(other.folder, layer.folder) && !layer.hides(other.folder)) {
          layer.holes.push_back(other.folder);
        }
      }
    }
  }

  void name_siblings(Member& member) const {
    for (const Member& other : members_) {
      if (&other != &member && other.is_addon && !other.package.empty())
        member.membership.siblings.push_back(other.package);
    }
  }

  void check_out() {
    const std::string& out = workspace_.out;
    const auto overlaps = [&](const Member& member) {
      return member.base.empty() && !member.folder.empty() &&
             (is_within_any_case(out, member.folder) || is_within_any_case(member.folder, out));
    };
    if (!out.empty() && !is_within_any_case(out, ".git") &&
        std::ranges::none_of(members_, overlaps))
      return;
    report_.fail(E4002, "`build.out` must be a folder of its own, apart from the members",
                 root_->build->out.span);
  }

  void choose_defaults() {
    const json::LocatedStrings& folders = *root_->workspace->default_members;
    for (Member& member : members_) member.is_default = folders.empty();
    for (const auto& folder : folders) {
      const auto member = std::ranges::find(members_, normalize_path(*folder), &Member::folder);
      if (member != members_.end()) {
        member->is_default = true;
      } else if (workspace_.missing.empty()) {
        report_.fail(E4006, std::format("`{}` is not a member's folder", *folder), folder.span);
      }
    }
  }

  void choose_bundle() {
    std::vector<std::string> names;
    for (const Member& member : members_) {
      if (member.is_addon && member.is_default) names.push_back(member.name);
    }
    for (const Member& member : members_) {
      if (member.is_addon && !member.is_default) names.push_back(member.name);
    }
    const auto& wanted = root_->publish->bundle_all;
    const bool packager = root_->follows_packager() || (members_[0].membership.packager &&
                                                        members_[0].base.empty() && !wanted.given);
    if (packager) {
      const std::string& name = *root_->compat->archive_name;
      workspace_.archive_name = name.substr(0, name.find(':'));
      if (workspace_.archive_name.empty()) workspace_.archive_name = kArchiveName;
    }
    if (wanted->value_or(packager && !wanted.given)) workspace_.bundled = names;
    for (const auto& name : *root_->publish->bundled) {
      const auto member = std::ranges::find_if(members_, [&](const Member& each) {
        return each.is_addon && (each.name == *name || each.package == *name);
      });
      if (member != members_.end()) {
        workspace_.bundled.push_back(member->name);
      } else if (workspace_.missing.empty()) {
        report_.fail(E4006, std::format("there is no addon `{}` to bundle", *name), name.span,
                     suggest(*name, names));
      }
    }
  }

  // A member that gives its own numbers needs no pin, so those of the others come first.
  Interfaces interfaces() {
    Interfaces pins;
    for (const SharedManifest& manifest : manifests_) {
      if (!manifest->exists || !manifest->is_addon()) continue;
      for (const auto& flavor : *manifest->flavors) {
        const FlavorId id = flavor_id(flavor.name);
        const auto pin = std::ranges::find(pins, id, &Interfaces::value_type::first);
        std::vector<uint32_t> numbers = *flavor->interfaces;
        if (numbers.empty()) numbers = libraries_.lock().interfaces(id);
        if (pin == pins.end()) {
          pins.emplace_back(id, std::move(numbers));
        } else if (!flavor->interfaces.given) {
          pin->second = std::move(numbers);
        }
      }
    }
    return pins;
  }

  Origins& origins_;
  SourceTree& project_;
  const std::string& folder_name_;
  const std::string& root_file_;
  Workspace& workspace_;
  Diagnostics& diagnostics_;
  json::Report report_;  // on the root's manifest
  const SharedManifest root_;
  const SharedManifest none_ = std::make_shared<const Manifest>();
  Libraries libraries_;
  std::vector<Member> members_;
  std::vector<SharedManifest> manifests_;  // each member's own
  bool nolib_ = false;
  bool sound_ = true;  // every manifest could be read, so the lock is whole
};

}  // namespace

Workspace read_workspace(Origins& origins, const std::string& folder_name,
                         const std::string& manifest) {
  Workspace workspace;
  try {
    WorkspaceReader(origins, folder_name, manifest, workspace).run();
  } catch (const Failure& failure) {
    workspace.diagnostics.push_back(failure.diagnostic);
  }
  return workspace;
}

bool is_member_folder(SourceTree& tree, const std::string& path) {
  const SharedManifest manifest = tree.manifest(kManifestFile);
  if (is_listed(*manifest->workspace, path) && tree.read(join_path(path, kManifestFile)))
    return true;
  if (manifest->exists && !*manifest->compat->pkgmeta) return false;
  const packager::Pkgmeta pkgmeta = packager::read_pkgmeta(tree);
  if (pkgmeta.move_folders.empty()) {
    return !pkgmeta.file.empty() && parent_path(path).empty() && toc::list_tocs(tree, "").empty();
  }
  return std::ranges::any_of(pkgmeta.move_folders, [&](const packager::Pkgmeta::Move& move) {
    return parent_path(move.to).empty() &&
           equal_ignoring_case(move.from.substr(move.from.find('/') + 1), path);
  });
}

}  // namespace wowlua::workspace
