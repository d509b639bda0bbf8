#include "link/output_path.h"

#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

constexpr std::string_view kSources = "src";

bool is_below(std::string_view path, std::string_view folder) {
  return !folder.empty() && path.size() > folder.size() && path[folder.size()] == '/' &&
         starts_with_ignoring_case(path, folder);
}

}  // namespace

std::string output_path(const Project& project, std::string_view source) {
  if (!is_below(source, project.source_folder)) return std::string(source);
  return join_path(kSources, source.substr(project.source_folder.size() + 1));
}

std::string source_path(const Project& project, std::string_view output) {
  if (project.source_folder.empty() || !is_below(output, kSources)) return std::string(output);
  return join_path(project.source_folder, output.substr(kSources.size() + 1));
}

bool is_library(const Project& project, std::string_view source) {
  return is_below(source, project.libs_folder);
}

}  // namespace wowlua
