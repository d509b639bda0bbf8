#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lower/module.h"
#include "support/value.h"

// From `.wowlua` to Lua 5.1.
namespace wowlua::lower {

// Finds what lower() will need in its context: the imports, and the settings that the file reads.
ModuleScan scan_module(std::string_view source);

Lowered lower(std::string_view source, const ModuleContext& context);

// The runtime is the Lua that lowered code calls, as `__wl`. It is made of slices, the files of
// core/runtime, and an addon gets only those that it uses.
struct RuntimeRequest {
  std::string addon_name;
  bool debug = false;
  std::vector<std::string> slices;      // those that they need in turn are added
  std::vector<std::string> module_ids;  // each gets an empty export table
  Value meta;                           // what is read from `__wl.meta`, and no more
  std::string expose_meta;              // the name of a global, or empty
  // By flavor name. Only where one build serves all flavors: the runtime then finds out which it
  // is.
  std::map<std::string, Value> interfaces;
};

// The text of `wowlua/runtime.lua`.
std::string link_runtime(const RuntimeRequest& request);

}  // namespace wowlua::lower
