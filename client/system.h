#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <system_error>
#include <vector>

// What the client needs from the operating system. Failures throw std::runtime_error.
namespace wowlua::client {

// Makes the standard streams carry bytes as they are, and keeps other files out of their places.
void prepare_streams();
// Writes UTF-8 to standard output or error, at once. Gives the reason if it could not.
std::error_code print(FILE* stream, std::string_view text);
// Whether standard error is a terminal that takes escape sequences.
bool errors_go_to_terminal();

// Empty if it is not set.
std::string environment(const char* name);
// Each as `NAME=value`.
std::vector<std::string> whole_environment();
std::string user_home();
uint32_t current_umask();
std::string read_clipboard();

}  // namespace wowlua::client
