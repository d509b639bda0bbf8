#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace wowlua::test {

// A Lua program that ends, and prints the same on every run.
std::string random_program(uint32_t seed);

// What such a program prints. Error messages are left out, since they hold lines and names.
std::string run_random_program(std::string_view program);

}  // namespace wowlua::test
