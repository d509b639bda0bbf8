#include <format>

#include "commands/handlers.h"
#include "own_process.h"
#include "version.h"

namespace wowlua::commands {

bool run_daemon_status(Shared& shared, Session& session) {
  const std::vector<std::string> roots = shared.project_roots();
  std::string text = std::format("wowlua {} is running as process {}\nhome: {}\n", tool_version(),
                                 system::process_id(), shared.home);
  for (const std::string& root : roots) text += std::format("project: {}\n", root);
  const std::string json = protocol::record({{"type", std::string("daemon")},
                                             {"running", true},
                                             {"pid", system::process_id()},
                                             {"version", std::string(tool_version())},
                                             {"home", shared.home},
                                             {"projects", std::ssize(roots)},
                                             {"endpoint", shared.endpoint}});
  session.reply(protocol::Output{text, json + "\n"});
  return true;
}

}  // namespace wowlua::commands
