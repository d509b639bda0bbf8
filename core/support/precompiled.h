#pragma once

// The costly standard headers, which the build parses once for all units of a target. No source
// includes this: each still names the headers that it uses.
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <format>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <ranges>
#include <set>
#include <unordered_map>
#include <unordered_set>

// As C++23, libstdc++ 16 compiles all of std::format's engine into each unit that formats, which
// takes seconds every time. This leaves that to precompiled.cpp.
#if _GLIBCXX_RELEASE == 16
extern template std::format_context::iterator std::__format::__do_vformat_to<char, 1>(
    std::format_context::iterator, std::string_view, std::format_context&);
#endif
