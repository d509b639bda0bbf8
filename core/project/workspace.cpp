
#include <algorithm>
#include <format>

#include "project/files.h"
#include "project/manifest.h"
#include "project/root_tocs.h"
#include "project/workspace_reader.h"
#include "support/glob.h"
#include "support/path.h"
#include "support/suggest.h"
#include "support/text.h"

namespace wowlua {
namespace {

constexpr std::string_view kArchiveName = "{package-name}-{project-version}{nolib}{classic}";
constexpr int kDeepestMember = 32;
const std::string kManifest = ProjectRequest().manifest;

class Reader {
 public:
  Reader(Origins& origins, const std::string& folder_name, const std::string& manifest,
         Workspace& workspace)
      : origins_(origins),
        project_(origins.tree("")),
        folder_name_(folder_name),
        root_file_(manifest),
        workspace_(workspace),
        diagnostics_(workspace.diagnostics),
        libraries_(origins, workspace) {}

  void run() {
    read_root();
    if (has_errors(diagnostics_)) return;
    add_folder("", root_);
    find_members("", folder_globs(root_["workspace"]["members"]), 0);
    add_external_addons();
    if (members_.empty()) add({.layers = {{}}});
    std::map<std::string, Location> libraries;
    for (const Member& member : members_) {
      if (!member.is_addon) libraries[member.package] = {member.base, member.folder};
    }
    for (size_t i = 0; i < members_.size(); ++i) {
      make_room(members_[i]);
      name_siblings(members_[i]);
      libraries_.mount_dependencies(members_[i], manifests_[i], libraries);
    }
    if (members_.size() > 1) {
      check_members(members_, manifests_, diagnostics_);
      share_files(origins_, members_, manifests_);
    }
    if (root_["workspace"]) check_out();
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
    Diagnostics problems;
    root_ = read_manifest(project_, root_file_, problems);
    workspace_.has_manifest = bool(root_);
    // Otherwise the addon's own build says what is wrong.
    if (root_["workspace"] || root_["compat"]["pkgmeta"].flag_or(false)) {
      Report report{root_file_, problems};
      check_manifest(root_, report);
      resolve_profile(root_, "dev", report);
      if (has_errors(problems)) append(diagnostics_, problems);
    }
    workspace_.out = normalize_path(root_["build"]["out"].text_or(workspace_.out));
  }

  bool is_member(const std::string& folder) const {
    return std::ranges::any_of(members_, [&](const Member& member) {
      return member.base.empty() && member.folder == folder;
    });
  }

  void add_folder(const std::string& folder, const Json& manifest) {
    const bool packaged = !manifest || manifest["compat"]["pkgmeta"].flag_or(false);
    const bool is_package = manifest && (manifest["package"] || !manifest["workspace"]);
    if (!packaged && !is_package) return;
    const Pkgmeta pkgmeta = packaged ? read_pkgmeta(project_, folder) : Pkgmeta();
    if (folder.empty() && !is_package && pkgmeta.file.empty() && list_tocs(project_, "").empty()) {
      for (const std::string& name : addon_folders(project_)) add_folder(name, manifest_in(name));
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

  Json manifest_in(const std::string& folder) {
    Diagnostics left_to_its_build;
    return read_manifest(project_, join_path(folder, kManifest), left_to_its_build);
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
      const Json manifest = is_listed(root_["workspace"], path) ? manifest_in(path) : Json();
      if (manifest && !is_member(path)) add_folder(path, manifest);
      if (!entry.link && wanted.reaches_into(path)) find_members(path, wanted, depth + 1);
    }
  }

  void add_external_addons() {
    Report report{root_file_, diagnostics_};
    for (const Json& entry : root_["workspace"]["external-addons"].items) {
      if (!entry["path"] && !remote_of(entry)) {
        report.fail("E4102", unknown_source(entry), entry.key_span);
      }
      const std::optional<Location> at =
          libraries_.find(entry, {}, report.place(entry.key_span), "workspace");
      if (!at) continue;
      Member member{.name = entry.key,
                    .base = at->base,
                    .folder = at->folder,
                    .layers = {{"", at->base, at->folder}},
                    .membership = {.name = entry.key, .foreign = {""}}};
      add(std::move(member));
    }
  }

  void add(Member member) {
    const bool at_root = member.base.empty() && member.folder.empty();
    const bool external = std::ranges::count(member.membership.foreign, "") > 0;
    member.manifest = at_root ? root_file_ : kManifest;
    Json own = external ? Json() : at_root ? root_ : manifest_in(member.folder);
    if (at_root && !own["package"] && own["workspace"]) own = {};
    Membership& membership = member.membership;
    membership.inferred = !own && !(at_root && root_file_ != kManifest && !root_);
    membership.inherits = root_ && !(at_root && own);
    if (own.kind == Json::Kind::Null) sound_ = false;
    member.flavors = 0;
    if (membership.inherits && own["build"]["out"]) {
      Report{join_path(member.folder, kManifest), diagnostics_}.fail(
          "E4316", "only the workspace's root sets `build.out`", own["build"]["out"].key_span);
    }
    Json all = own["package"] ? own : Json::object();
    if (membership.inherits) inherit(all, root_);
    membership.packager = !own || all["compat"]["packager-keywords"].flag_or(false);
    if (own["package"]) {
      describe_package(member, own);
    } else if (!own) {
      describe_tocs(member);
    }
    member.profiles = all["profiles"].keys();
    std::erase_if(member.profiles,
                  [](const auto& name) { return has_word("dev test release", name); });
    member.targets = read_targets(all, membership.packager, nolib_);
    member.archive_maps = all["publish"]["archive-maps"].flag_or(true);
    members_.push_back(std::move(member));
    manifests_.push_back(std::move(own));
  }

  static void describe_package(Member& member, const Json& manifest) {
    member.package = manifest["package"]["name"].text;
    member.name = addon_name(manifest, member.membership);
    member.is_addon = manifest["package"]["kind"].text_or("addon") == "addon";
    member.features = manifest["features"].keys();
    member.flavors = manifest["flavors"] ? listed_flavors(Json(manifest["flavors"].keys())) : 1;
  }

  void describe_tocs(Member& member) {
    Subfolder tree(origins_.tree(member.base), member.folder);
    Diagnostics left_to_its_build;
    try {
      const RootTocs tocs =
          read_root_tocs(tree, name_of(member.folder), member.membership.name, left_to_its_build);
      member.name = tocs.name;
      for (const FlavorToc& flavor : tocs.flavors) member.flavors |= flavor_bit(flavor.id);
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
    Report{root_file_, diagnostics_}.fail(
        "E4002", "`build.out` must be a folder of its own, apart from the members",
        root_["build"]["out"].span);
  }

  void choose_defaults() {
    const Json& folders = root_["workspace"]["default-members"];
    for (Member& member : members_) member.is_default = folders.items.empty();
    for (const Json& folder : folders.items) {
      const auto member = std::ranges::find(members_, normalize_path(folder.text), &Member::folder);
      if (member != members_.end()) {
        member->is_default = true;
      } else if (workspace_.missing.empty()) {
        Report{root_file_, diagnostics_}.fail(
            "E4006", std::format("`{}` is not a member's folder", folder.text), folder.span);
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
    const Json& wanted = root_["publish"]["bundle-addons"];
    const bool packager = root_["compat"]["packager-keywords"].flag_or(false) ||
                          (members_[0].membership.packager && members_[0].base.empty() && !wanted);
    if (packager) {
      const std::string& name = root_["compat"]["archive-name"].text;
      workspace_.archive_name = name.substr(0, name.find(':'));
      if (workspace_.archive_name.empty()) workspace_.archive_name = kArchiveName;
    }
    if (wanted.flag_or(packager && !wanted)) workspace_.bundled = names;
    for (const Json& name : wanted.items) {
      const auto member = std::ranges::find_if(members_, [&](const Member& each) {
        return each.is_addon && (each.name == name.text || each.package == name.text);
      });
      if (member != members_.end()) {
        workspace_.bundled.push_back(member->name);
      } else if (workspace_.missing.empty()) {
        Report{root_file_, diagnostics_}.fail(
            "E4006", std::format("there is no addon `{}` to bundle", name.text), name.span,
            suggest(name.text, names));
      }
    }
  }

  // A member that gives its own numbers needs no pin, so those of the others come first.
  Interfaces interfaces() {
    Interfaces pins;
    for (const Json& manifest : manifests_) {
      if (!manifest || manifest["package"]["kind"].text_or("addon") != "addon") continue;
      for (const Json& flavor : targeted_flavors(manifest).items) {
        const FlavorId id = find_flavor(flavor.key).value_or(0);
        const auto pin = std::ranges::find(pins, id, &Interfaces::value_type::first);
        std::vector<uint32_t> numbers = flavor["interface"].integers();
        if (numbers.empty()) numbers = libraries_.lock().interfaces(id);
        if (pin == pins.end()) {
          pins.emplace_back(id, std::move(numbers));
        } else if (!flavor["interface"]) {
          pin->second = std::move(numbers);
        }
      }
    }
    return pins;
  }

  Origins& origins_;
  Snapshot& project_;
  const std::string& folder_name_;
  const std::string& root_file_;
  Workspace& workspace_;
  Diagnostics& diagnostics_;
  Json root_;
  Libraries libraries_;
  std::vector<Member> members_;
  std::vector<Json> manifests_;  // each member's own
  bool nolib_ = false;
  bool sound_ = true;  // every manifest could be read, so the lock is whole
};

}  // namespace

Workspace read_workspace(Origins& origins, const std::string& folder_name,
                         const std::string& manifest) {
  Workspace workspace;
  try {
    Reader(origins, folder_name, manifest, workspace).run();
  } catch (const Failure& failure) {
    workspace.diagnostics.push_back(failure.diagnostic);
  }
  return workspace;
}

}  // namespace wowlua
