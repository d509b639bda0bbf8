#include <stdexcept>

#include "handlers.h"
#include "system.h"

namespace wowlua {
namespace {

int run(Arguments& arguments, Terminal& terminal) {
  const Command& command = *find_command(arguments.request.command);
#define CLIENT_COMMAND(function, its_name, ...) \
  if (command.name == (its_name)) return function(arguments, terminal);
#include "command_table.h"
  return run_in_daemon(command, arguments, terminal);
}

}  // namespace
}  // namespace wowlua

int main(int count, char** values) {
  wowlua::prepare_streams();
  wowlua::Arguments arguments;
  if (const std::optional<int> exit = parse_arguments(count, values, arguments)) return *exit;
  wowlua::Terminal terminal(arguments);
  try {
    return wowlua::run(arguments, terminal);
  } catch (const std::runtime_error& failure) {
    terminal.show(wowlua::protocol::Diagnostic{.severity = "error", .message = failure.what()});
    return wowlua::protocol::kUserError;
  }
}
