#pragma once

#include <cstdint>
#include <optional>
#include <string>

// What the client needs from the operating system. Failures throw std::runtime_error.
namespace wowlua {

// Empty if it is not set.
std::string environment(const char* name);
std::string user_home();
uint32_t current_umask();
bool is_terminal(int descriptor);
// What a fixed shell command prints, if it succeeds. No user's text may go into `command`.
std::optional<std::string> command_output(const char* command);
std::string read_clipboard();

}  // namespace wowlua
