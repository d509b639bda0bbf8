#pragma once

#include <string>
#include <string_view>

#include "project/project.h"

namespace wowlua {

// Where a source file goes in the AddOn folder, and the way back.
std::string output_path(const Project& project, std::string_view source);
std::string source_path(const Project& project, std::string_view output);

bool is_library(const Project& project, std::string_view source);

}  // namespace wowlua
