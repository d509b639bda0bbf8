#include "commands/handlers.h"
#include "workbench/packages.h"
#include "workbench/round.h"

namespace wowlua::commands {

bool run_package(Workbench& bench, Session& session) {
  Round round(bench, session);
  return round.run(Purpose::Release, [&] {
    Packages packages(round.selection(), bench, session);
    packages.write(round.deliver(Installing::No));
  });
}

}  // namespace wowlua::commands
