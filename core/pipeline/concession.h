#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "support/diagnostic.h"
#include "support/settings.h"

namespace wowlua::pipeline {

// What a file gives up to stay within the limits of Lua 5.1. Each includes those before it.
enum class Concession : uint8_t {
  None,
  Passes,  // inline, cache-globals and dedupe-strings
  Bundle,
  Changes  // it ships as it came
};

struct Fit {
  Concession concession = Concession::None;
  std::optional<Diagnostic> problem;  // why Lua rejects even the text as it came
};

// Compiles a file, and gives Lua's objection to the result, if it has one.
using Attempt = std::function<std::optional<Diagnostic>(const CompileSettings&, bool wrapped)>;

// Gives up one thing after another until Lua accepts the result. The last attempt is the one to
// ship. Only a limit is a reason to give up anything: if Lua has another objection to what we made
// of a sound file, a pass is at fault, and this throws std::logic_error.
Fit fit_within_limits(std::string_view path, const CompileSettings& wanted, bool wrapped,
                      const Attempt& attempt);

}  // namespace wowlua::pipeline
