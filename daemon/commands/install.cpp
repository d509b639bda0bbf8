#include "commands/handlers.h"
#include "workbench/round.h"

namespace wowlua::commands {

bool run_install(Workbench& bench, Session& session) {
  Round round(bench, session);
  return round.run(Purpose::Profiles, [&] { round.deliver(Installing::Once); });
}

}  // namespace wowlua::commands
