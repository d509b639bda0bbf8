#pragma once

#include <cstdint>

namespace wowlua {

enum class LineMode : uint8_t { Preserve, Statement, Pretty };

// The minification passes. They run in a fixed order, whatever order a level lists them in.
struct MinifyPasses {
  bool strip_comments = false;
  bool strip_whitespace = false;
  bool simplify = false;
  bool compact = false;
  bool shorten_literals = false;
  bool rename_locals = false;
  bool dedupe_strings = false;
  bool rename_private = false;

  bool operator==(const MinifyPasses&) const = default;
};

struct Optimizations {
  bool inline_calls = false;
  bool cache_globals = false;
  bool dead_code = false;

  bool operator==(const Optimizations&) const = default;
};

// What a profile asks of one Lua file.
struct CompileSettings {
  Optimizations optimize;
  MinifyPasses minify;
  LineMode line_mode = LineMode::Preserve;

  bool operator==(const CompileSettings&) const = default;
};

}  // namespace wowlua
