#pragma once

#include <cstdint>
#include <string>

// How a client finds its daemon. Both work out the same address from the same facts, so no file has
// to say where the daemon is.
namespace wowlua::system {

// A descriptor, or on Windows a handle. On both, -1 is none.
using Native = intptr_t;

// Where the daemon of this user, home folder and program listens. Its folder is made if need be.
// Throws std::runtime_error if anyone else could get into that folder.
std::string endpoint(const std::string& home, const std::string& daemon_program);

// Whether the process at the other end of a connection is this user's.
bool peer_is_this_user(Native connection);

// The absolute path of the running program.
std::string this_program();
// That of the program `name` in the same folder.
std::string program_beside(const std::string& name);

// Differs whenever the file is rebuilt or replaced; empty if there is no such file.
std::string program_identity(const std::string& path);

}  // namespace wowlua::system
