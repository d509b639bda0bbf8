#include "project/output_path.h"

#include <format>

#include "support/folders.h"
#include "support/path.h"

namespace wowlua::project {
namespace {

constexpr std::string_view kSources = "src";

bool is_below(std::string_view path, std::string_view folder) {
  return !folder.empty() && path.size() > folder.size() && is_within_any_case(path, folder);
}

}  // namespace

bool is_wowlua(std::string_view source) { return has_extension(source, ".wowlua"); }

bool is_declaration(std::string_view source) { return has_extension(source, ".d.wowlua"); }

std::string output_path(const Project& project, std::string_view source) {
  std::string path(source);
  if (is_built_in(source)) {
    path = join_path(kOurFolder, source.substr(kBuiltIn.size()));
  } else if (is_below(source, project.source_folder)) {
    path = join_path(kSources, source.substr(project.source_folder.size() + 1));
  }
  return is_wowlua(path) ? path.substr(0, path.rfind('.')) + ".lua" : path;
}

std::string flavor_path(std::string_view output, FlavorId flavor) {
  return std::format("{}/flavors/{}/{}", kOurFolder, flavor_name(flavor), output);
}

std::string source_path(const Project& project, std::string_view output) {
  if (project.source_folder.empty() || !is_below(output, kSources)) return std::string(output);
  return join_path(project.source_folder, output.substr(kSources.size() + 1));
}

bool is_library(const Project& project, std::string_view source) {
  return is_below(source, project.libs_folder) || declared_library(project, source) != nullptr;
}

const Library* declared_library(const Project& project, std::string_view source) {
  for (auto each = project.libraries.rbegin(); each != project.libraries.rend(); ++each) {
    if (is_below(source, each->folder)) return &*each;
  }
  return nullptr;
}

}  // namespace wowlua::project
