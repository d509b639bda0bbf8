#pragma once

#include "project/json.h"

namespace wowlua {

// Each reports whatever its JSON Schema in schema/ forbids, and returns whether all is well.
bool validate_manifest(const Json& manifest, Report& report);
bool validate_lock(const Json& lock, Report& report);

}  // namespace wowlua
