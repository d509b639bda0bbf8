#pragma once

#include <bit>
#include <string>
#include <string_view>

#include "project/project.h"

namespace wowlua::project {

// Files that come from wowlua itself have this in place of the project's root:
// `wowlua:std/timer.wowlua` ships as `wowlua/std/timer.lua`.
constexpr std::string_view kBuiltIn = "wowlua:";
constexpr const char* kRuntimePath = "wowlua:runtime.lua";
constexpr std::string_view kLocaleFolder = "wowlua:locales/";
constexpr std::string_view kOurFolder = "wowlua";

inline bool is_built_in(std::string_view source) { return source.starts_with(kBuiltIn); }
inline bool is_locale(std::string_view source) { return source.starts_with(kLocaleFolder); }
bool is_wowlua(std::string_view source);
bool is_declaration(std::string_view source);
bool is_library(const Project& project, std::string_view source);
// The innermost dependency or external that holds it, if any.
const Library* declared_library(const Project& project, std::string_view source);

// Where a source file goes in the AddOn folder, and the way back.
std::string output_path(const Project& project, std::string_view source);
std::string source_path(const Project& project, std::string_view output);
// Where it goes instead if it differs from flavor to flavor.
std::string flavor_path(std::string_view output, FlavorId flavor);

}  // namespace wowlua::project
