#pragma once

#include <cstdint>
#include <string>

// What the client needs from the operating system. Failures throw std::runtime_error.
namespace wowlua {

// Empty if it is not set.
std::string environment(const char* name);
std::string user_home();
uint32_t current_umask();
bool is_terminal(int descriptor);
std::string read_clipboard();

}  // namespace wowlua
