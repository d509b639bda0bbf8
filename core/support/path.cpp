#include "support/path.h"

#include <algorithm>

#include "support/text.h"

namespace wowlua {

std::string join_path(std::string_view folder, std::string_view path) {
  std::string result(folder);
  if (!folder.empty() && !path.empty() && folder.back() != '/') result += '/';
  return result += path;
}

std::string_view parent_path(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "" : path.substr(0, std::max<size_t>(slash, 1));
}

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool has_extension(std::string_view path, std::string_view extension) {
  return ends_with_ignoring_case(path, extension);
}

std::string normalize_path(std::string_view path) {
  // Two slashes start a Windows share.
  std::string result = path.starts_with("//") ? "//" : path.starts_with('/') ? "/" : "";
  for (const std::string_view part : split(path, "/\\")) {
    if (part == ".." && !result.empty() && file_name(result) != "..") {
      result.resize(parent_path(result).size());
    } else if (part != ".") {
      result = join_path(result, part);
    }
  }
  return result;
}

bool leaves_root(std::string_view normalized) {
  // The second is a Windows drive.
  return normalized.starts_with('/') || normalized.find(":/") == 1 || is_within(normalized, "..");
}

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (folder.empty() || folder.back() == '/' ||
                                      path.size() == folder.size() || path[folder.size()] == '/');
}

std::string relative_path(std::string_view path, std::string_view folder) {
  std::string up;
  for (; !folder.empty() && !is_within(path, folder); folder = parent_path(folder)) {
    up = join_path(up, "..");
  }
  path.remove_prefix(folder.size());
  if (path.starts_with('/')) path.remove_prefix(1);
  return join_path(up, path);
}

std::string with_backslashes(std::string_view path) {
  std::string result(path);
  std::ranges::replace(result, '/', '\\');
  return result;
}

}  // namespace wowlua
