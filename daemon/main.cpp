
#include <print>
#include <span>

#include "own_process.h"
#include "server/server.h"

// Only the client starts this program: `wowluad HOME daemon|once|once-uncached`.
int main(int count, char** values) try {
  const std::span<char*> arguments(values, static_cast<size_t>(count));
  const std::string_view mode = arguments.size() == 3 ? arguments[2] : "";
  if (mode != "daemon" && mode != "once" && mode != "once-uncached") {
    std::println(stderr, "wowluad is started by wowlua; try `wowlua daemon start`");
    return wowlua::protocol::kUsageError;
  }
  wowlua::system::prepare_process();
  wowlua::system::tune_memory();
  wowlua::server::serve({arguments[1], mode == "daemon", mode != "once-uncached"});
  return wowlua::protocol::kSuccess;
} catch (const std::exception& failure) {
  std::println(stderr, "wowluad: {}", failure.what());
  return wowlua::protocol::kUserError;
}
