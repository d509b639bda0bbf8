#pragma once

#include <string>

namespace wowlua::test {

// Writes a `.wowlua` project for three flavors, with 100 lines in each module. A module imports
// from up to three earlier ones, and one in fifty mentions the flavor.
void generate_modules(const std::string& folder, int modules);

}  // namespace wowlua::test
