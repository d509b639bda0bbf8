#pragma once

#include "json/json.h"

namespace wowlua::manifest {

// Each reports whatever its JSON Schema in schema/ forbids, and returns whether all is well.
bool validate_manifest(const Json& manifest, json::Report& report);
bool validate_lock(const Json& lock, json::Report& report);

// The help for a name that is no flavor.
std::string suggest_flavor(std::string_view name);
// Whether the text has a control character other than a tab, which no line of a TOC may hold.
bool has_controls(std::string_view text);

}  // namespace wowlua::manifest
