#include "link/licenses.h"

#include <algorithm>
#include <format>
#include <map>

#include "project/output_path.h"
#include "support/glob.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::link {

std::string_view own_license();

namespace {

std::vector<std::string> license_files(const Project& project, const project::Library& library) {
  std::vector<std::string> paths;
  if (library.license_files.empty()) {
    std::ranges::copy_if(
        project.license_files, std::back_inserter(paths),
        [&](const std::string& path) { return parent_path(path) == library.folder; });
    return paths;
  }
  const GlobSet named(library.license_files, {.ignore_case = true});
  std::ranges::copy_if(project.assets, std::back_inserter(paths), [&](const std::string& path) {
    return is_within(path, library.folder) && named.matches(relative_path(path, library.folder));
  });
  return paths;
}

void add_text(std::string& section, std::string_view text) {
  text = trim(without_bom(text));
  if (!text.empty()) section += '\n';
  while (!text.empty()) section.append(take_line(text)).append("\n");
}

std::string own_sections(const std::vector<std::string>& loaded) {
  std::string text;
  std::vector<std::string> modules;
  for (const std::string& file : loaded) {
    if (file == project::kRuntimePath) add_text(text += "\n== wowlua runtime ==\n", own_license());
    if (parent_path(file) != "wowlua:std") continue;
    const std::string_view name = file_name(file);
    modules.emplace_back(project::kBuiltIn).append(name.substr(0, name.find('.')));
  }
  if (modules.empty()) return text;
  text += "\n== wowlua standard library ==\n\nModules: " + join(modules, ", ") + "\n";
  add_text(text, own_license());
  return text;
}

}  // namespace

std::string write_licenses(const Project& project, const std::vector<LibraryFile>& files,
                           const std::vector<std::string>& loaded, Snapshot& snapshot,
                           Diagnostics& diagnostics) {
  // A library is declared, or else a folder or a lone file directly in the libraries' folder.
  std::map<std::string, std::string_view> headers;
  for (const LibraryFile& file : files) {
    const size_t end = file.path.find('/', project.libs_folder.size() + 1);
    const project::Library* declared = project::declared_library(project, file.path);
    std::string_view& header = headers[declared ? declared->folder : file.path.substr(0, end)];
    if (header.empty()) header = file.license_header;
  }

  std::string text = std::format("Licenses of the libraries embedded in {}\n", project.name);
  const std::string own = own_sections(loaded);
  if (headers.empty() && own.empty()) text += "\nIt embeds none.\n";
  std::vector<std::string> unlicensed;
  for (const auto& [library, header] : headers) {
    std::string section;
    const auto found = std::ranges::find(project.libraries, library, &project::Library::folder);
    const project::Library declared =
        found == project.libraries.end() ? project::Library{library} : *found;
    for (const std::string& path : license_files(project, declared)) {
      const auto bytes = snapshot.read(path);
      if (bytes && !is_utf16(*bytes)) add_text(section, *bytes);
    }
    if (section.empty()) add_text(section, header);
    if (section.empty() && !declared.license.empty())
      add_text(section, "License: " + declared.license);
    if (section.empty()) {
      unlicensed.emplace_back(file_name(library));
      section = "\nIt comes with no license text.\n";
    }
    text += std::format("\n== {} ==\n{}", file_name(library), section);
  }
  if (!unlicensed.empty()) {
    diagnostics.push_back(
        diagnose(W4306, "LICENSES.txt has no license text for " + join(unlicensed, ", "),
                 {project.libs_folder}, "put a LICENSE file in each library's folder"));
  }
  return text + own;
}

}  // namespace wowlua::link
