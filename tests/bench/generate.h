#pragma once

#include <string>

namespace wowlua::test {

// Writes a `.wowlua` project for all seven flavors, with 100 lines in each module. A module imports
// from up to three earlier ones, and one in fifty mentions the flavor.
void generate_modules(const std::string& folder, int modules);

// Writes an addon that has all the Lua and assets of `built`, an AddOn folder, `copies` times. No
// two copies of a Lua file are alike.
void generate_copies(const std::string& folder, const std::string& built, int copies);

}  // namespace wowlua::test
