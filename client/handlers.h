#pragma once

#include "arguments.h"
#include "command.h"
#include "terminal.h"

// Each of these gives the exit status, or throws std::runtime_error with a message for the user.
namespace wowlua::client {

#define CLIENT_COMMAND(function, ...) int function(Arguments& arguments, Terminal& terminal);
#include "command_table.h"

// Has a daemon run any other command, and shows its replies.
int run_in_daemon(const Command& command, Arguments& arguments, Terminal& terminal);

}  // namespace wowlua::client
