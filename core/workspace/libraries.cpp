#include "workspace/reading.h"

#include <format>
#include <ranges>
#include <set>
#include <tuple>

#include "support/folders.h"
#include "support/path.h"

namespace wowlua::workspace {
namespace {

constexpr size_t kMostDependencies = 1000;

std::string path_source(Origins& origins, const Location& location) {
  if (location.base.empty()) return "path+" + (location.folder.empty() ? "." : location.folder);
  return "path+" + relative_path(join_path(location.base, location.folder), origins.root());
}

bool is_absolute_text(std::string_view path) {
  return path.starts_with('/') || path.starts_with('\\') || path.find(':') == 1;
}

// A plain path starts at the manifest that has it.
std::optional<Remote> remote_in(const SourceKeys& source, const Location& home) {
  std::optional<Remote> remote = source.remote();
  const std::string start = join_path(home.base, home.folder);
  if (remote && !start.empty() && is_folder_address(remote->url) &&
      !is_absolute_text(remote->url)) {
    remote->url = normalize_path(join_path(start, remote->url));
  }
  return remote;
}

}  // namespace

Diagnostic fetch_error(Code code, const Fetch& library, const std::string& reason) {
  return diagnose(
      code,
      std::format("cannot fetch {} from {}: {}", library.name, shown_url(library.remote), reason),
      library.place);
}

Diagnostic lock_error() {
  return diagnose(E4104, "the lockfile would have to change", {kLockFile},
                  "build once without --locked, and commit it");
}

// What is known so far of one member's dependencies.
struct Libraries::Mounting {
  Member& member;
  const std::map<std::string, Location>& member_libraries;
  std::string libs;
  std::map<std::string, std::string> sources;  // by name
  std::set<std::string> mounted;
  Layers layers;
};

const Lock& Libraries::lock() {
  if (lock_) return *lock_;
  const std::string home = workspace_.has_manifest ? "" : origins_.home();
  lock_ = origins_.tree(home).lock(kLockFile);
  if (lock_->problems.empty()) return *lock_;
  throw Failure{lock_->problems_at(join_path(home, kLockFile))[0]};
}

LockedPackage& Libraries::record(const std::string& name, const std::string& source,
                                 const std::string& user) {
  LockedPackage& package =
      packages_.try_emplace({name, source}, LockedPackage{name, "0.0.0", source}).first->second;
  package.used_by.insert(user);
  return package;
}

std::vector<LockedPackage> Libraries::packages() const {
  return {std::from_range, std::views::values(packages_)};
}

void Libraries::keep(const Remote& remote, const std::string& user) {
  if (const std::optional<LockedPackage> old = lock().find(source_text(remote))) {
    LockedPackage& package = record(old->name, old->source, user);
    package.version = old->version;
    package.pin = old->pin;
  }
}

std::optional<Location> Libraries::fetch(const std::string& name, const Remote& remote,
                                         const Place& place, const std::string& user) {
  const auto fail = [&](Code code, const std::string& reason) {
    workspace_.diagnostics.push_back(fetch_error(code, {name, remote, "", place}, reason));
    return std::nullopt;
  };
  const std::string source = source_text(remote);
  if (!json::is_json_text(source)) return fail(E4002, "the address is not UTF-8");
  if (const std::string why = remote_problem(remote); !why.empty()) return fail(E4002, why);
  std::string pin = origins_.new_pin(source);
  if (pin.empty()) pin = lock().find(source).value_or(LockedPackage()).pin;
  if (!pin.empty() && !is_pin(remote, pin)) return fail(E4002, "its pin in the lock is damaged");

  const bool first = !packages_.contains({name, source});
  LockedPackage& package = record(name, source, user);
  package.pin = pin;
  const std::string base = pin.empty() ? "" : origins_.checkout(remote, pin);
  if (first) {
    package.version = "0.0.0+" + pin.substr(pin.rfind('@') + 1);
    workspace_.remotes.push_back({name, remote, pin, place});
    if (base.empty()) workspace_.missing.push_back(workspace_.remotes.back());
  }
  if (base.empty()) return std::nullopt;
  const std::optional<std::string> folder = find_folder(origins_.tree(base), remote.subdir);
  if (!folder) return fail(E4102, std::format("it has no folder `{}`", remote.subdir));
  return Location{base, *folder, true, !is_local_address(remote.url)};
}

std::optional<Location> Libraries::find(const std::string& name, const SourceKeys& source,
                                        const Location& home, const Place& place,
                                        const std::string& user) {
  if (const std::optional<Remote> remote = remote_in(source, home)) {
    if (home.from_server && is_local_address(remote->url)) {
      workspace_.diagnostics.push_back(
          fetch_error(E4323, {name, *remote, "", place},
                      user + " comes from a server, and may name nothing on this computer"));
      return std::nullopt;
    }
    return fetch(name, *remote, place, user);
  }
  if (!source.path.given) return std::nullopt;
  const std::string& written = *source.path;
  Location location = home;
  location.folder =
      normalize_path(is_absolute_text(written) ? written : join_path(home.folder, written));
  const bool outside = is_absolute_text(written) || leaves_root(location.folder);
  if (outside && home.fetched) {
    workspace_.diagnostics.push_back(diagnose(
        E4323, std::format("the path of {} leads out of {}'s repository", name, user), place));
    return std::nullopt;
  }
  if (outside) {
    std::tie(location.base, location.folder) = origins_.follow(home.base, location.folder);
  }
  Snapshot& tree = origins_.tree(location.base);
  location.folder = spell_as_on_disk(tree, location.folder);
  if (!has_files(tree, location.folder)) {
    workspace_.diagnostics.push_back(diagnose(
        E4102, std::format("cannot find {}: there is no library in {}", name, written), place));
    return std::nullopt;
  }
  if (!home.fetched) record(name, path_source(origins_, location), user);
  return location;
}

bool Libraries::is_consistent(const json::Located<DependencyKeys>& entry, const std::string& source,
                              const Place& place, Mounting& mounting) {
  const std::optional<Remote> remote = entry->source.remote();
  const std::string identity = remote ? remote_identity(*remote) : source;
  const std::string version = remote ? remote->selector + '=' + remote->ref : "";
  if (identities_.try_emplace(entry.name, identity).first->second != identity) {
    workspace_.diagnostics.push_back(diagnose(
        E4321, std::format("the dependency `{}` comes from two sources", entry.name), place));
    return false;
  }
  if (mounting.sources.try_emplace(entry.name, version).first->second != version) {
    workspace_.diagnostics.push_back(diagnose(
        E4101, std::format("{} needs two versions of `{}`", mounting.member.name, entry.name),
        place, "give each entry the same tag, branch or rev"));
    return false;
  }
  return true;
}

void Libraries::mount(const json::Located<DependencyKeys>& entry, const Location& home,
                      const std::string& user, bool embedded, Mounting& mounting) {
  if (*entry->kind == PackageKind::Types) return;
  Member& member = mounting.member;
  const bool own = home.base == member.base && home.folder == member.folder;
  const Place place = json::place_in(
      join_path(join_path(home.base, home.folder), own ? member.manifest : kManifestFile),
      entry.key_span);
  Subfolder addon(origins_.tree(member.base), member.folder);
  const std::string at =
      spell_as_on_disk(addon, join_path(mounting.libs, entry->install_path.value_or(entry.name)));
  const std::optional<Remote> remote = remote_in(entry->source, home);
  const auto sibling = mounting.member_libraries.find(entry.name);
  std::optional<Location> location;
  if (remote && embedded && has_files(addon, at)) {
    keep(*remote, user);
    location = {member.base, join_path(member.folder, at)};
  } else if (remote || entry->source.path.given) {
    location = find(entry.name, entry->source, home, place, user);
  } else if (sibling != mounting.member_libraries.end()) {
    location = sibling->second;
    record(entry.name, path_source(origins_, *location), user);
  }
  if (!location) return;
  const std::string source = remote ? source_text(*remote) : path_source(origins_, *location);
  if (!is_consistent(entry, source, place, mounting)) return;
  if (!mounting.mounted.insert(entry.name + (embedded ? "" : " dev")).second) return;
  if (mounting.sources.size() > kMostDependencies) {
    throw Failure{diagnose(
        E4002, std::format("{} is over the limit of 1,000 dependencies", member.name), place)};
  }

  SourceTree& tree = origins_.tree(location->base);
  const std::string file = join_path(location->folder, kManifestFile);
  const SharedManifest manifest = tree.manifest(file);
  workspace_.diagnostics.append_range(manifest->problems_at(join_path(location->base, file)));
  if (const auto locked = packages_.find({entry.name, source}); locked != packages_.end()) {
    locked->second.version = manifest->package->version.value_or(locked->second.version);
    locked->second.dependencies.insert_range(manifest->dependencies->names());
  }
  for (const auto& inner : *manifest->dependencies)
    mount(inner, *location, entry.name, embedded, mounting);
  if (!embedded) return;

  project::Membership& membership = member.membership;
  membership.dependencies.emplace(entry.name, at);
  membership.libraries.push_back(at);
  const bool in_place =
      location->base == member.base && location->folder == join_path(member.folder, at);
  if (!in_place) membership.foreign.push_back(at);
  Layer whole{at, location->base, location->folder, {}, at, true};
  // A library's modules mirror its sources, above its licence and its assets.
  const std::string& sources = *manifest->build->src;
  if (entry->kind.value_or(*manifest->package->kind) == PackageKind::Library && !sources.empty()) {
    mounting.layers.push_back(whole);
    mounting.layers.back().folder = join_path(whole.folder, spell_as_on_disk(tree, sources));
    whole.holes.push_back(mounting.layers.back().folder);
  }
  mounting.layers.push_back(whole);
  // In the project, its files must not be found as the addon's own too.
  for (Layer& layer : member.layers) {
    if (layer.base == whole.base && !is_within(layer.folder, whole.folder)) {
      layer.holes.push_back(whole.folder);
    }
  }
  if (membership.packager && location->fetched)
    membership.ignore.append_range(
        move_patterns(packager::read_pkgmeta(tree).ignore, whole.folder, at));
}

void Libraries::mount_dependencies(Member& member, const Manifest& manifest,
                                   const std::map<std::string, Location>& member_libraries) {
  Mounting mounting{member, member_libraries, *manifest.build->libs_dir};
  const Location home{member.base, member.folder, !member.base.empty()};
  for (const auto& entry : *manifest.dependencies)
    mount(entry, home, member.package, true, mounting);
  for (const auto& entry : *manifest.dev_dependencies)
    mount(entry, home, member.package, false, mounting);
  member.layers.insert(member.layers.begin(), mounting.layers.begin(), mounting.layers.end());
}

}  // namespace wowlua::workspace
