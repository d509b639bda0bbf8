#include "pipeline/locales.h"

#include <format>

#include "project/output_path.h"
#include "support/path.h"
#include "support/suggest.h"
#include "support/text.h"

namespace wowlua::pipeline {
namespace {

LocaleFile locale_pass(const Blob& bytes) { return read_locale(*bytes); }

bool is_json(const DirEntry& entry) {
  return !entry.folder && !entry.name.starts_with('.') && has_extension(entry.name, ".json");
}

// `folder` as the disk spells it, for a file that it holds.
std::string find_folder(Snapshot& snapshot, const std::string& folder, const std::string& file) {
  const std::optional<std::string> found = snapshot.find(join_path(folder, file));
  return found ? std::string(parent_path(*found)) : folder;
}

}  // namespace

Locales::Locales(const Stage& stage, Imports& imports)
    : stage_(stage),
      imports_(imports),
      listing_(stage.graph, std::bind_front(&Locales::list, this)),
      files_(stage.graph, "translating",
             [this](const std::string& path) {
               return stage_.passes.run<locale_pass>(Pass::Locale, path,
                                                     stage_.inputs.source(path));
             }),
      keys_(stage.graph, std::bind_front(&Locales::find_keys, this)) {}

Hashed<Locales::Listing> Locales::list() {
  const Hashed<ImportGraph> graph = imports_.graph();
  Listing listing;
  if (graph->translated.empty()) return hashed(std::move(listing));
  const Hashed<Project> project = stage_.project.get();
  const Hashed<LoadedProject> loaded = stage_.loaded.get();
  const Language& language = loaded->language;
  std::set<const Package*> users;
  for (const std::string& file : graph->translated)
    users.insert(ModuleNames(*project, language.packages).package_of(file));
  if (users.contains(nullptr))
    add_catalog("", language.locales_folder, language.base_locale, listing);
  for (const Package& package : language.packages) {
    if (!users.contains(&package)) continue;
    add_catalog(package.name, join_path(package.folder, package.settings.find("locales-dir")->text),
                package.settings.find("locale-base")->text, listing);
  }
  return hashed(std::move(listing));
}

void Locales::add_catalog(const std::string& package, const std::string& written,
                          const std::string& base, Listing& listing) {
  const std::string folder = find_folder(stage_.inputs, written, base + ".json");
  Catalog catalog{package};
  std::vector<std::pair<std::string, std::string>> files;  // by code
  for (const DirEntry& entry : stage_.inputs.list(folder, is_json)) {
    const std::string path = join_path(folder, entry.name);
    const std::optional<std::string> code = locale_of_file(entry.name);
    if (!code || std::ranges::count(files, *code, &decltype(files)::value_type::first) > 0) {
      listing.diagnostics.push_back(diagnose(
          E8105,
          code ? "another file has the same locale" : "this file's name is not a locale code",
          {path}, "the codes are " + join({text_locales().begin(), text_locales().end()}, ", ")));
      continue;
    }
    files.emplace_back(*code, path);
    catalog.codes.emplace(path, *code);
    if (code == base) catalog.base = path;
  }
  if (catalog.base.empty()) {
    listing.diagnostics.push_back(
        diagnose(E8106, std::format("`wowlua:locale` needs {}", join_path(folder, base + ".json")),
                 {}, "that file defines the keys; see build.locales-dir and build.locale-base"));
    return;
  }
  const bool merged = stage_.loaded.get()->language.all_locales;
  const auto output_named = [&](std::string_view stem) {
    return std::format("{}{}.lua", kLocaleFolder, join_path(package, stem));
  };
  std::ranges::sort(
      files, [&](const auto& a, const auto& b) { return locale_precedes(a.first, b.first, base); });
  if (merged) catalog.outputs.push_back({output_named("locales")});
  for (const auto& [code, path] : files) {
    if (!merged) catalog.outputs.push_back({output_named(code), locale_clients(code, base)});
    catalog.outputs.back().sources.push_back(path);
  }
  listing.catalogs.push_back(std::move(catalog));
}

Forms<ScannedLua> Locales::code(const std::string& path) {
  const Hashed<Listing> listed = listing();
  const auto catalog = std::ranges::find_if(listed->catalogs, [&](const Catalog& each) {
    return std::ranges::count(each.outputs, path, &LocaleOutput::path) > 0;
  });
  const LocaleOutput& output = *std::ranges::find(catalog->outputs, path, &LocaleOutput::path);
  const std::string& base_code = catalog->codes.at(catalog->base);
  const Hashed<LocaleFile> base = files_.get(catalog->base);
  const std::vector<Hashed<LocaleFile>> files = files_.get(output.sources);
  Forms<ScannedLua> result;
  std::vector<LocalePart> parts;
  for (const Hashed<LocaleFile>& file : files) {
    const std::string& source = output.sources[parts.size()];
    Diagnostics found = file->errors;
    found.append_range(compare_locale(*file, *base, base_code));
    // A library's warnings are not the author's to mend.
    std::erase_if(found, [&](const Diagnostic& each) {
      return each.severity != Severity::Error && !catalog->package.empty();
    });
    for (Diagnostic& each : found) each.place.file = source;
    result.report(kEveryFlavor, found);
    parts.push_back({locale_clients(catalog->codes.at(source), base_code), file->assignments});
  }
  result.forms.add(kEveryFlavor, hashed(ScannedLua{hashed(write_locales(parts, catalog->package)),
                                                   hashed(Scan{})}));
  return result;
}

Hashed<Locales::Keys> Locales::find_keys() {
  const Hashed<Listing> all = listing();
  if (all->catalogs.empty() || !all->catalogs[0].package.empty()) return hashed(Keys{});
  const Hashed<LocaleFile> base = files_.get(all->catalogs[0].base);
  if (!base->errors.empty()) return hashed(Keys{});
  std::vector<std::string> names;
  for (const LocaleKey& key : base->keys) names.push_back(key.name);
  return hashed(Keys{std::move(names)});
}

Diagnostics Locales::check_keys(const std::vector<LocaleUse>& uses) {
  Diagnostics found;
  if (uses.empty()) return found;
  const Hashed<Keys> keys = keys_.get();
  const Keys& known = *keys;
  for (const LocaleUse& use : uses) {
    if (!known || std::ranges::binary_search(*known, use.name)) continue;
    found.push_back(diagnose(E2003, std::format("the base locale has no key `{}`", use.name),
                             use.place, suggest(use.name, *known)));
  }
  return found;
}

}  // namespace wowlua::pipeline
