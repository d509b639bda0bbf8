#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lower/lower.h"

// Lowers `.wowlua` files as the build does, and runs them in Lua 5.1.
namespace wowlua::test {

struct ModuleFile {
  std::string id;  // what imports call it, after any `./`
  std::string source;
};

struct LoweringOptions {
  bool debug = true;
  bool optimize = false;  // and minify at `max`
  bool shared = false;    // one build for all flavors
};

// Files load in the order given. Each sees only the settings and exports that its scan asks for.
std::vector<lower::Lowered> lower_all(const std::vector<ModuleFile>& files,
                                      const LoweringOptions& options = {});
lower::Lowered lower_one(std::string_view source, const LoweringOptions& options = {});

// "E0101 3, W3030 7": each diagnostic and its line.
std::string codes_of(const Diagnostics& diagnostics);

// What they print, or else the codes of their errors. There is a `bit`, and a `CreateFrame`.
std::string run_modules(const std::vector<ModuleFile>& files, const LoweringOptions& options = {});

}  // namespace wowlua::test
