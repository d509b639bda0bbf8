#pragma once

// Debian 12 has Catch2 2; later releases have 3.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#define CATCH_CONFIG_DISABLE_MATCHERS
#include <catch2/catch.hpp>
#endif

#include <string_view>

namespace wowlua::test {

inline bool contains(std::string_view text, std::string_view part) { return text.contains(part); }

}  // namespace wowlua::test
