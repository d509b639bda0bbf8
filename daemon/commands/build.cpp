#include "commands/handlers.h"
#include "workbench/round.h"

namespace wowlua::commands {

bool run_build(Workbench& bench, Session& session) {
  Round round(bench, session);
  return round.run(Purpose::Profiles, [&] { round.deliver(Installing::No); });
}

}  // namespace wowlua::commands
