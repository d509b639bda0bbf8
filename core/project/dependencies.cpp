#include "project/dependencies.h"

#include <algorithm>
#include <format>

#include "project/conditions.h"
#include "project/directives.h"
#include "project/language.h"
#include "project/manifest.h"
#include "project/model.h"
#include "project/root_tocs.h"
#include "project/workspace_reader.h"
#include "support/glob.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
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

std::string unknown_source(const Json& entry) {
  return std::format("cannot get `{}`: wowlua takes dependencies from `path`, `git` and `svn`",
                     entry.key);
}

Dependencies::Dependencies(Snapshot& snapshot, const Json& manifest,
                           const std::set<std::string>& features, const ProjectRequest& request,
                           Report& report)
    : snapshot_(snapshot), request_(request), report_(report) {
  visit(manifest, report.file, features, ~FlavorSet{0});
}

std::optional<Dependencies::Embedded> Dependencies::read(const Json& entry, const Place& place) {
  const Membership& membership = request_.membership;
  Embedded library{.name = entry.key, .entry = entry, .place = place};
  if (const auto at = membership.dependencies.find(entry.key);
      at != membership.dependencies.end()) {
    library.folder = at->second;
  } else {
    // An entry with no source adds its fields to the external of that name.
    for (const std::string& folder : membership.libraries) {
      if (library_name(folder) != entry.key) continue;
      library.folder = folder;
      library.kind = "lua-library";
    }
  }
  if (library.folder.empty()) {
    report_.diagnostics.push_back(error("E4102", unknown_source(entry), place));
    return std::nullopt;
  }
  Diagnostics reported_already;
  library.manifest = read_manifest(snapshot_, join_path(library.folder, ProjectRequest().manifest),
                                   reported_already);
  if (library.manifest) library.kind = library.manifest["package"]["kind"].text_or("addon");
  library.kind = entry["kind"].text_or(library.kind);
  if (library.kind.empty() || library.kind == "addon") {
    report_.diagnostics.push_back(error(
        "E4002",
        std::format("the dependency `{}` {}", entry.key,
                    library.kind.empty() ? "has no manifest to give its kind" : "is an addon"),
        place, R"(for plain Lua, add "kind": "lua-library")"));
    return std::nullopt;
  }
  return library;
}

void Dependencies::visit(const Json& manifest, const std::string& file,
                         const std::set<std::string>& features, FlavorSet flavors) {
  Report report{file, report_.diagnostics};
  for (const Json& entry : manifest["dependencies"].items) {
    const bool unused = entry["optional"].flag_or(false) && !features.contains("dep:" + entry.key);
    if (unused || entry["kind"].text == "types") continue;
    const bool is_new = !found_.contains(entry.key);
    if (is_new) {
      std::optional<Embedded> library = read(entry, report.place(entry.key_span));
      if (!library) continue;
      found_.emplace(entry.key, std::move(*library));
    }
    // There is one copy, with the flavors and the features that anyone wants of it.
    Embedded& library = found_.at(entry.key);
    const auto before = std::pair(library.flavors, library.features.size());
    library.flavors |= flavors & listed_flavors(entry["flavors"]);
    const std::string own_file = join_path(library.folder, ProjectRequest().manifest);
    Report own{own_file, report_.diagnostics};
    library.features.merge(
        enabled_features(library.manifest,
                         {.features = entry["features"].texts(),
                          .default_features = entry["default-features"].flag_or(true)},
                         own));
    if (before != std::pair(library.flavors, library.features.size())) {
      visit(library.manifest, own_file, std::set(library.features), library.flavors);
    }
    if (is_new && library.kind != "types") order_.push_back(&library);
  }
}

void Dependencies::add_rules(FileRules& rules) const {
  const Membership& membership = request_.membership;
  FlavorSet wanted =
      request_.flavors.empty() ? ~FlavorSet{0} : listed_flavors(Json(request_.flavors));
  for (const std::string& folder : membership.libraries) {
    const auto used = std::ranges::find(order_, folder, &Embedded::folder);
    const Embedded* library = used == order_.end() ? nullptr : *used;
    const bool declared = std::ranges::any_of(
        membership.dependencies, [&](const auto& each) { return each.second == folder; });
    const bool plain = library == nullptr || library->kind == "lua-library";
    const std::string start = escape_glob(folder) + '/';
    if ((library ? !(library->flavors & wanted) : declared) || (plain && request_.target.nolib)) {
      rules.exclude_assets.push_back(escape_glob(folder));
      continue;
    }
    if (library == nullptr && rules.addon_layout) continue;
    const Json& manifest = library ? library->manifest : Json();
    const Json& licenses = manifest["lua-library"]["license-files"];
    if (!licenses) rules.license_folders.push_back(folder);
    for (const Json& glob : licenses.items) rules.assets.push_back(start + glob.text);
    for (const Json& glob : manifest["build"]["assets"].items)
      rules.assets.push_back(start + glob.text);
    if (plain) rules.assets.push_back(start + std::string(kMediaFiles));
  }
}

std::vector<LoadEntry> Dependencies::listed_in_toc(const Embedded& library, const std::string& toc,
                                                   FlavorId flavor) const {
  const KeywordRules rules{
      .enabled = true, .release = true, .foreign = request_.membership.libraries};
  Diagnostics hidden;
  std::vector<LoadEntry> entries;
  const TocFile file = with_keywords(snapshot_, rules, read_toc(snapshot_, toc), flavor, hidden);
  for (const TocLine& line : file.files) {
    std::optional<LoadEntry> entry = read_reference(line.text, flavor);
    if (!entry) continue;
    entry->path = normalize_path(join_path(parent_path(toc), entry->path));
    if (is_within(entry->path, library.folder)) entries.push_back(std::move(*entry));
  }
  return entries;
}

std::vector<LoadEntry> Dependencies::entry_files(const Embedded& library, FlavorId flavor) const {
  const Json& given = library.entry["files"];
  std::vector<std::string> files =
      (given ? given : library.manifest["lua-library"]["files"]).texts();
  Subfolder tree(snapshot_, library.folder);
  if (files.empty() && !given && !list_tocs(tree, "").empty()) {
    if (const std::optional<std::string> toc = library_toc(tree, flavor)) files.push_back(*toc);
  }
  if (files.empty() && !given) {
    const std::set<std::string> names{"lib.xml", "embeds.xml", library.name + ".xml",
                                      lowercase(file_name(library.folder)) + ".xml"};
    for (const DirEntry& entry : tree.list("", [names, name = library.name](const DirEntry& each) {
           return names.contains(lowercase(each.name)) || library_name(each.name) == name + "-xml";
         })) {
      files.push_back(entry.name);
    }
    if (files.size() != 1) {
      throw Failure{error("E4110", std::format("cannot tell which files load `{}`", library.name),
                          library.place, R"(list them, as in "files": ["Lib.lua"])")};
    }
  }
  std::vector<LoadEntry> entries;
  for (const std::string& file : files) {
    const std::string path = join_path(library.folder, normalize_path(file));
    const std::string found = snapshot_.find(path).value_or(path);
    if (has_extension(path, ".toc") && snapshot_.read(found)) {
      entries.append_range(listed_in_toc(library, found, flavor));
    } else {
      entries.push_back({found});
    }
  }
  for (LoadEntry& entry : entries) {
    const std::optional<std::string> found = snapshot_.find(entry.path);
    if (found) entry.path = *found;
    if (found || has_variables(entry.path)) continue;
    throw Failure{error("E4110",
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
      add_optional_addon(flavor, library.entry["addon-name"].text_or(file_name(library.folder)));
      continue;
    }
    std::set<std::string> listed;
    for (const LoadEntry& entry : flavor.entries) listed.insert(lowercase(entry.path));
    for (LoadEntry& entry : entry_files(library, flavor.id)) {
      if (!library.entry["load"].flag_or(true)) {
        share_file(snapshot_, entry.path, project);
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
  const Json& manifest = library.manifest;
  const FlavorSet supported =
      manifest["flavors"] ? listed_flavors(Json(manifest["flavors"].keys())) : ~FlavorSet{0};
  for (const FlavorPlan& flavor : project.flavors) {
    if (!(library.flavors & ~supported & flavor_bit(flavor.id))) continue;
    report_.diagnostics.push_back(error(
        "E4327", std::format("`{}` does not support `{}`", library.name, flavor_name(flavor.id)),
        library.place, "limit the dependency with `flavors`"));
  }
  const std::string sources = normalize_path(manifest["build"]["src"].text_or("src"));
  const std::string main =
      normalize_path(manifest["package"]["main"].text_or(join_path(sources, "init.wowlua")));
  Package package{
      library.name, library.folder,
      join_path(library.folder, is_within(main, sources) ? relative_path(main, sources) : main)};
  package.flavors = library.flavors;
  Json config = manifest["config"] ? manifest["config"] : Json::object();
  if (const Json& changes = library.entry["config"]) {
    Report report{library.place.file, report_.diagnostics};
    check_config(config, changes, report);
    config.merge(changes);
  }
  package.settings["config"] = to_value(config);
  package.settings["features"] = feature_flags(manifest, library.features);
  package.settings["locales-dir"] =
      Value::of(normalize_path(manifest["build"]["locales-dir"].text_or("locales")));
  package.settings["locale-base"] = Value::of(manifest["build"]["locale-base"].text_or("enUS"));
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
    if (library->kind == "library") {
      add_package(*library, loaded, project);
    } else {
      try {
        add_entries(*library, loaded, project, ahead);
      } catch (const Failure& failure) {
        report_.diagnostics.push_back(failure.diagnostic);
      }
    }
    if (!library->entry["bundle"].flag_or(true)) project.unbundled.push_back(library->folder);
    const auto known = std::ranges::find(project.libraries, library->folder, &Library::folder);
    if (known == project.libraries.end()) continue;
    known->license = library->manifest["package"]["license"].text;
    known->license_files = library->manifest["lua-library"]["license-files"].texts();
  }
  std::ranges::sort(project.unbundled);
}

}  // namespace wowlua
