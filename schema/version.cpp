#include "version.h"

namespace wowlua {

std::string_view tool_version() { return WOWLUA_VERSION; }

}  // namespace wowlua
