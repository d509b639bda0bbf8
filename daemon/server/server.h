#pragma once

#include "server/service.h"

namespace wowlua::server {

// Serves until told to stop or idle for an hour, then ends the process. A daemon listens at its
// endpoint, and returns at once if another already does. Otherwise the one client is on standard
// input, and the process ends when it leaves.
void serve(ServiceOptions options);

}  // namespace wowlua::server
