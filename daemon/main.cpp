#include <fmt/core.h>

#include <span>

#include "server/server.h"
#include "system/process.h"

// Only the client starts this program: `wowluad HOME daemon|once|once-uncached`.
int main(int count, char** values) try {
  const std::span<char*> arguments(values, static_cast<size_t>(count));
  const std::string_view mode = arguments.size() == 3 ? arguments[2] : "";
  if (mode != "daemon" && mode != "once" && mode != "once-uncached") {
    fmt::print(stderr, "wowluad is started by wowlua; try `wowlua daemon start`\n");
    return wowlua::protocol::kUsageError;
  }
  wowlua::prepare_process();
  wowlua::tune_memory();
  wowlua::serve({arguments[1], mode == "daemon", mode != "once-uncached"});
  return wowlua::protocol::kSuccess;
} catch (const std::exception& failure) {
  fmt::print(stderr, "wowluad: {}\n", failure.what());
  return wowlua::protocol::kUserError;
}
