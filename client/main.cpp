#include <stdexcept>

#include "handlers.h"
#include "system.h"

namespace wowlua::client {
namespace {

int run(Arguments& arguments, Terminal& terminal) {
  const Command& command = *find_command(arguments.request.command);
#define CLIENT_COMMAND(function, its_name, ...) \
  if (command.name == (its_name)) return function(arguments, terminal);
#include "command_table.h"
  return run_in_daemon(command, arguments, terminal);
}

}  // namespace
}  // namespace wowlua::client

int main(int count, char** values) {
  wowlua::client::prepare_streams();
  wowlua::client::Arguments arguments;
  if (const std::optional<int> exit = parse_arguments(count, values, arguments)) return *exit;
  wowlua::client::Terminal terminal(arguments);
  try {
    return wowlua::client::run(arguments, terminal);
  } catch (const std::runtime_error& failure) {
    terminal.show(wowlua::protocol::Diagnostic{.severity = "error", .message = failure.what()});
    return wowlua::protocol::kUserError;
  }
}
