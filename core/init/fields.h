#pragma once

#include <string>
#include <vector>

#include "json/json.h"
#include "project/project.h"

namespace wowlua::init {

// Adds the keys that give each flavor of the project exactly its `##` lines. Returns the path and
// text of the files that those keys name.
std::vector<std::pair<std::string, std::string>> write_fields(Snapshot& snapshot,
                                                              const Project& project,
                                                              Json& manifest);

}  // namespace wowlua::init
