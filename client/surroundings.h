#pragma once

#include "arguments.h"

namespace wowlua::client {

// Completes the request from the directory, the environment and `config.json`, which rank below
// the command line in that order. Gives wowlua's home folder. Throws std::runtime_error.
std::string add_surroundings(Arguments& arguments);

}  // namespace wowlua::client
