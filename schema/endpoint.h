#pragma once

#include <string>

namespace wowlua {

// Where the daemon of this user, home folder and program listens. Its folder is made if need be.
// Throws std::runtime_error if anyone else could get into that folder.
std::string endpoint(const std::string& home, const std::string& daemon_program);

// The absolute path of the running program.
std::string this_program();

// Differs whenever the file is rebuilt or replaced; empty if there is no such file.
std::string program_identity(const std::string& path);

}  // namespace wowlua
