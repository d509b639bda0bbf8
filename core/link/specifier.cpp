#include "link/specifier.h"

#include <algorithm>
#include <format>

#include "flavors.h"
#include "project/output_path.h"
#include "stdlib/stdlib.h"
#include "support/path.h"
#include "support/suggest.h"
#include "support/text.h"

namespace wowlua::link {
namespace {

constexpr std::string_view kStandardFolder = "wowlua:std/";
// The modules that the language defines and our library does not have.
constexpr WordList kLacking = {
    "alert", "aura", "callbacks", "collections", "comm",    "jobs", "links", "list",
    "media", "menu", "serialize", "settings",    "tooltip", "unit", "utf8",  "version"};
constexpr WordList kForTests = {"mock", "test"};

std::string_view without_extension(std::string_view file) {
  if (project::is_declaration(file)) file = file.substr(0, file.rfind('.'));
  return file.substr(0, file.size() - file_name(file).size() +
                            std::min(file_name(file).rfind('.'), file_name(file).size()));
}

Target standard_target(std::string_view name, const std::string& importer) {
  std::vector<std::string> offered = stdlib::public_standard_modules();
  if (project::is_built_in(importer) ? stdlib::standard_module(name).has_value()
                                     : std::ranges::count(offered, name) > 0) {
    const std::string stem = std::format("{}{}", kStandardFolder, name);
    return {stem, stem + ".wowlua"};
  }
  offered.insert(std::ranges::lower_bound(offered, "meta"), "meta");
  const std::string all = "the standard modules here are " + join(offered, ", ");
  if (is_one_of(name, kLacking) || is_one_of(name, kForTests)) {
    return {
        .problem = diagnose(
            E1015,
            std::format("`wowlua:{}` is part of the language, but this compiler does not have it",
                        name),
            {},
            is_one_of(name, kForTests)
                ? "import it only in `*.test.wowlua` files, which are never built"
                : all),
        .has_types = true};
  }
  const std::string meant = suggest(name, offered);
  return {.problem = diagnose(E1015, std::format("there is no module `wowlua:{}`", name), {},
                              meant.empty() ? all : meant)};
}

std::string_view first_name_of(std::string_view specifier) {
  return specifier.substr(0, specifier.find_first_of("/\\"));
}

Target sibling_target(std::string_view specifier) {
  return {.stem = std::string(specifier),
          .problem = diagnose(
              E1041,
              std::format("`{}` is another addon, whose code cannot be imported",
                          first_name_of(specifier)),
              {}, "write `import type` for its types, and reach its values through a global"),
          .has_types = true};
}

}  // namespace

const project::Package* ModuleNames::package_of(std::string_view file) const {
  const auto found = std::ranges::find_if(
      packages_, [&](const project::Package& each) { return is_within(file, each.folder); });
  return found == packages_.end() ? nullptr : &*found;
}

std::string ModuleNames::id(std::string_view file) const {
  const std::string_view stem = without_extension(file);
  if (stem.starts_with(kStandardFolder))
    return std::string(project::kBuiltIn).append(stem.substr(kStandardFolder.size()));
  if (const project::Package* package = package_of(file)) {
    return join_path(package->name, relative_path(stem, package->folder));
  }
  return relative_path(stem, is_within(stem, project_.source_folder) ? project_.source_folder : "");
}

std::string ModuleNames::path_in_package(std::string_view file) const {
  const project::Package* package = package_of(file);
  return package == nullptr ? std::string(file)
                            : join_path("src", relative_path(file, package->folder));
}

std::optional<std::string> ModuleNames::stem(std::string_view specifier,
                                             const std::string& importer) const {
  const project::Package* own = package_of(importer);
  const std::string& root = own != nullptr ? own->folder : project_.source_folder;
  const std::string_view first = first_name_of(specifier);
  std::string path;
  std::string_view fence;
  if (first.empty() || first == "." || first == "..") {
    path = normalize_path(
        std::format("./{}/{}", first.empty() ? root : parent_path(importer), specifier));
    if (own != nullptr) fence = own->folder;
  } else {
    const auto named = std::ranges::find(packages_, first, &project::Package::name);
    if (named == packages_.end()) return std::nullopt;
    if (first == specifier) return std::string(without_extension(named->main));
    path = normalize_path(named->folder + std::string(specifier.substr(first.size())));
    fence = named->folder;
  }
  return leaves_root(path) || !is_within(path, fence) ? std::nullopt : std::optional(path);
}

Target ModuleNames::resolve(std::string_view specifier, const std::string& importer,
                            Snapshot& snapshot) const {
  if (specifier.starts_with(project::kBuiltIn))
    return standard_target(specifier.substr(project::kBuiltIn.size()), importer);
  const std::optional<std::string> base = stem(specifier, importer);
  if (!base && std::ranges::contains(project_.siblings, first_name_of(specifier)))
    return sibling_target(specifier);
  Target target{base.value_or(std::string(specifier))};
  const auto find = [&](std::string_view ending, std::string& file) {
    const std::string wanted = normalize_path(target.stem + std::string(ending));
    file = snapshot.find(wanted).value_or("");
    // The extension is ours to add, in whatever case the disk has it.
    if (!file.empty() && without_extension(file) != without_extension(wanted)) {
      target.problem =
          diagnose(E1013, std::format("the file is spelled `{}`, in another letter case", file));
    }
    return !file.empty();
  };
  const bool exact = has_extension(specifier, ".lua") || has_extension(specifier, ".xml");
  if (base && exact && find("", target.file)) {
    target.stem = without_extension(target.file);
  } else if (base && !find(".wowlua", target.file)) {
    const bool declared = find(".d.wowlua", target.declaration);
    if (!find(".lua", target.file) && !declared) find("/init.wowlua", target.file);
  }
  if (target.file.empty() && target.declaration.empty()) {
    target.problem =
        diagnose(E1015, std::format("cannot find the module `{}`", specifier), {},
                 base ? std::format("there is no {}.wowlua", *base)
                      : "start with `./` for a file beside this one or `/` for one in the "
                        "source folder, and stay inside the package");
  }
  return target;
}

std::string_view built_in_source(std::string_view file) {
  return stdlib::standard_module(without_extension(file).substr(kStandardFolder.size()))
      .value_or("");
}

}  // namespace wowlua::link
