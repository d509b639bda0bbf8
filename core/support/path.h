#pragma once

#include <string>
#include <string_view>

// Paths are UTF-8 with `/` between names and none at the end. "" is the folder they start from.
namespace wowlua {

std::string join_path(std::string_view folder, std::string_view path);
std::string_view parent_path(std::string_view path);
std::string_view file_name(std::string_view path);
// `extension` includes its dot; letter case is ignored.
bool has_extension(std::string_view path, std::string_view extension);

// Accepts either slash and resolves `.` and `..`. A relative path that leaves its starting folder
// keeps its leading `../`.
std::string normalize_path(std::string_view path);
bool leaves_root(std::string_view normalized);

// Whether `path` is `folder` or lies below it.
bool is_within(std::string_view path, std::string_view folder);
// The way from `folder` to `path`; both are normalized and start from the same place.
std::string relative_path(std::string_view path, std::string_view folder);
std::string with_backslashes(std::string_view path);

}  // namespace wowlua
