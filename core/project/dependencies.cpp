#include "project/dependencies.h"

#include <algorithm>
#include <format>

#include "project/language.h"
#include "project/loading.h"
#include "project/profile.h"
#include "support/folders.h"
#include "support/glob.h"
#include "support/path.h"
#include "support/text.h"
#include "toc/root_tocs.h"

namespace wowlua::project {
namespace {

void add_optional_addon(FlavorPlan& flavor, const std::string& addon) {
  const auto field = std::ranges::find(flavor.fields, "OptionalDeps", &TocField::key);
  if (field == flavor.fields.end()) {
    flavor.fields.push_back({"OptionalDeps", addon});
    sort_fields(flavor.fields);
  } else if (std::ranges::count(list_items(field->value), addon) == 0) {
    field->value += ", " + addon;
  }
}

}  // namespace

Dependencies::Dependencies(SourceTree& tree, const Manifest& manifest,
                           const std::set<std::string>& features, const ProjectRequest& request,
                           json::Report& report)
    : tree_(tree), request_(request), report_(report) {
  visit(manifest, report.file, features, kEveryFlavor);
}

std::optional<Dependencies::Embedded> Dependencies::read(const json::Located<DependencyKeys>& entry,
                                                         const Place& place) {
  const Membership& membership = request_.membership;
  Embedded library{.name = entry.name, .entry = *entry, .place = place};
  if (const auto at = membership.dependencies.find(entry.name);
      at != membership.dependencies.end()) {
    library.folder = at->second;
  } else {
    // An entry with no source adds its fields to the external of that name.
    for (const std::string& folder : membership.libraries) {
      if (library_name(folder) != entry.name) continue;
      library.folder = folder;
      library.kind = PackageKind::LuaLibrary;
    }
  }
  if (library.folder.empty()) {
    report_.diagnostics.push_back(unknown_source(entry.name, place));
    return std::nullopt;
  }
  // The workspace has reported what is wrong with this manifest.
  library.manifest = tree_.manifest(join_path(library.folder, kManifestFile));
  if (library.manifest->exists) library.kind = *library.manifest->package->kind;
  if (entry->kind.given) library.kind = *entry->kind;

  if (!library.kind || library.kind == PackageKind::Addon) {
    report_.diagnostics.push_back(
        diagnose(E4002,
                 std::format("the dependency `{}` {}", entry.name,
                             library.kind ? "is an addon" : "has no manifest to give its kind"),
                 place, R"(for plain Lua, add "kind": "lua-library")"));
    return std::nullopt;
  }
  return library;
}

void Dependencies::visit(const Manifest& manifest, const std::string& file,
                         const std::set<std::string>& features, FlavorSet flavors) {
  json::Report report{file, report_.diagnostics};
  for (const auto& entry : *manifest.dependencies) {
    const bool unused = *entry->optional && !features.contains("dep:" + entry.name);
    if (unused || *entry->kind == PackageKind::Types) continue;
    const bool is_new = !found_.contains(entry.name);
    if (is_new) {
      std::optional<Embedded> library = read(entry, report.place(entry.key_span));
      if (!library) continue;
      found_.emplace(entry.name, std::move(*library));
    }
    // There is one copy, with the flavors and the features that anyone wants of it.
    Embedded& library = found_.at(entry.name);
    const auto before = std::pair(library.flavors, library.features.size());
    library.flavors |= flavors & *entry->flavors;
    const std::string own_file = join_path(library.folder, kManifestFile);
    json::Report own{own_file, report_.diagnostics};
    library.features.merge(
        enabled_features(*library.manifest, *entry->features, *entry->default_features, own));
    if (before != std::pair(library.flavors, library.features.size())) {
      visit(*library.manifest, own_file, std::set(library.features), library.flavors);
    }
    if (is_new && library.kind != PackageKind::Types) order_.push_back(&library);
  }
}

void Dependencies::add_rules(FileRules& rules) const {
  const Membership& membership = request_.membership;
  const FlavorSet wanted =
      request_.flavors.empty() ? kEveryFlavor : named_flavors(request_.flavors);
  for (const std::string& folder : membership.libraries) {
    const auto used = std::ranges::find(order_, folder, &Embedded::folder);
    const Embedded* library = used == order_.end() ? nullptr : *used;
    const bool declared = std::ranges::any_of(
        membership.dependencies, [&](const auto& each) { return each.second == folder; });
    const bool plain = library == nullptr || library->kind == PackageKind::LuaLibrary;
    const std::string start = escape_glob(folder) + '/';
    if ((library ? !(library->flavors & wanted) : declared) || (plain && request_.target.nolib)) {
      rules.exclude_assets.push_back(escape_glob(folder));
      continue;
    }
    if (library == nullptr && rules.addon_layout) continue;
    if (!library || !library->manifest->license_files.given)
      rules.license_folders.push_back(folder);
    if (library) {
      for (const std::string& glob : *library->manifest->license_files)
        rules.assets.push_back(start + glob);
      for (const std::string& glob : *library->manifest->build->assets)
        rules.assets.push_back(start + glob);
    }
    if (plain) rules.assets.push_back(start + std::string(kMediaFiles));
  }
}

std::vector<LoadEntry> Dependencies::listed_in_toc(const Embedded& library, const std::string& toc,
                                                   FlavorId flavor) const {
  const packager::KeywordRules rules{
      .enabled = true, .release = true, .foreign = request_.membership.libraries};
  Diagnostics hidden;
  std::vector<LoadEntry> entries;
  const TocFile file = packager::with_keywords(tree_, rules, read_toc(tree_, toc), flavor, hidden);
  for (const TocLine& line : file.files) {
    std::optional<LoadEntry> entry = read_reference(line.text, flavor);
    if (!entry) continue;
    entry->path = normalize_path(join_path(parent_path(toc), entry->path));
    if (is_within(entry->path, library.folder)) entries.push_back(std::move(*entry));
  }
  return entries;
}

std::vector<LoadEntry> Dependencies::entry_files(const Embedded& library, FlavorId flavor) const {
  const bool given = library.entry.files.given;
  json::Strings files = library.entry.files.value_or(*library.manifest->library_files);
  Subfolder own(tree_, library.folder);
  if (files.empty() && !given && !list_tocs(own, "").empty()) {
    if (const std::optional<std::string> toc = library_toc(own, flavor)) files.push_back(*toc);
  }
  if (files.empty() && !given) {
    const std::set<std::string> names{"lib.xml", "embeds.xml", library.name + ".xml",
                                      lowercase(file_name(library.folder)) + ".xml"};
    for (const DirEntry& entry : own.list("", [names, name = library.name](const DirEntry& each) {
           return names.contains(lowercase(each.name)) || library_name(each.name) == name + "-xml";
         })) {
      files.push_back(entry.name);
    }
    if (files.size() != 1) {
      throw Failure{diagnose(E4110, std::format("cannot tell which files load `{}`", library.name),
                             library.place, R"(list them, as in "files": ["Lib.lua"])")};
    }
  }
  std::vector<LoadEntry> entries;
  for (const std::string& file : files) {
    const std::string path = join_path(library.folder, normalize_path(file));
    const std::string found = tree_.find(path).value_or(path);
    if (has_extension(path, ".toc") && tree_.read(found)) {
      entries.append_range(listed_in_toc(library, found, flavor));
    } else {
      entries.push_back({found});
    }
  }
  for (LoadEntry& entry : entries) {
    const std::optional<std::string> found = tree_.find(entry.path);
    if (found) entry.path = *found;
    if (found || has_variables(entry.path)) continue;
    throw Failure{diagnose(E4110,
                           std::format("the library `{}` has no file {}", library.name,
                                       relative_path(entry.path, library.folder)),
                           library.place)};
  }
  return entries;
}

void Dependencies::add_entries(const Embedded& library, LoadedProject& loaded, Project& project,
                               std::vector<size_t>& ahead) const {
  for (size_t i = 0; i < project.flavors.size(); ++i) {
    FlavorPlan& flavor = project.flavors[i];
    if (!(library.flavors & flavor_bit(flavor.id))) continue;
    if (request_.target.nolib) {
      add_optional_addon(flavor,
                         library.entry.addon_name.value_or(std::string(file_name(library.folder))));
      continue;
    }
    std::set<std::string> listed;
    for (const LoadEntry& entry : flavor.entries) listed.insert(lowercase(entry.path));
    for (LoadEntry& entry : entry_files(library, flavor.id)) {
      if (!*library.entry.load) {
        share_file(tree_, entry.path, project);
      } else if (!listed.contains(lowercase(entry.path))) {
        // Where the addon's own XML loads it, that is its only place.
        entry.discovered = entry.dependency = true;
        const auto at = static_cast<ptrdiff_t>(ahead[i]++);
        flavor.entries.insert(flavor.entries.begin() + at, std::move(entry));
        loaded.entry_places[i].insert(loaded.entry_places[i].begin() + at, library.place);
      }
    }
  }
}

void Dependencies::add_package(const Embedded& library, LoadedProject& loaded,
                               const Project& project) const {
  const Manifest& manifest = *library.manifest;
  const FlavorSet supported =
      manifest.flavors.given ? named_flavors(manifest.flavors->names()) : kEveryFlavor;
  for (const FlavorPlan& flavor : project.flavors) {
    if (!(library.flavors & ~supported & flavor_bit(flavor.id))) continue;
    report_.diagnostics.push_back(diagnose(
        E4327, std::format("`{}` does not support `{}`", library.name, flavor_name(flavor.id)),
        library.place, "limit the dependency with `flavors`"));
  }
  const std::string& sources = *manifest.build->src;
  const std::string main = manifest.package->main.value_or(join_path(sources, "init.wowlua"));
  json::Report report{library.place.file, report_.diagnostics};
  check_config(*manifest.config, *library.entry.config, report);
  Package package{
      library.name, library.folder,
      join_path(library.folder, is_within(main, sources) ? relative_path(main, sources) : main),
      package_settings(manifest, *library.entry.config, library.features), library.flavors};
  package.settings["locales-dir"] = Value::of(*manifest.build->locales_dir);
  package.settings["locale-base"] = Value::of(*manifest.build->locale_base);
  Value& assets = package.settings["assets"] = Value::list({});
  for (const std::string& path : project.assets) {
    if (!is_within(path, library.folder)) continue;
    assets[relative_path(path, library.folder)] =
        Value::of(with_backslashes(std::format("Interface/AddOns/{}/{}", project.name, path)));
  }
  loaded.language.packages.push_back(std::move(package));
}

void Dependencies::add_to(LoadedProject& loaded, Project& project) const {
  std::vector<size_t> ahead(project.flavors.size());
  for (const Embedded* library : order_) {
    if (library->kind == PackageKind::Library) {
      add_package(*library, loaded, project);
    } else {
      try {
        add_entries(*library, loaded, project, ahead);
      } catch (const Failure& failure) {
        report_.diagnostics.push_back(failure.diagnostic);
      }
    }
    if (!*library->entry.bundle) project.unbundled.push_back(library->folder);
    const auto known = std::ranges::find(project.libraries, library->folder, &Library::folder);
    if (known == project.libraries.end()) continue;
    known->license = *library->manifest->package->license;
    known->license_files = *library->manifest->license_files;
  }
  std::ranges::sort(project.unbundled);
}

}  // namespace wowlua::project
