#include "pipeline/concession.h"

#include <format>
#include <stdexcept>
#include <utility>

namespace wowlua::pipeline {
namespace {

// These are the passes that add locals or upvalues, and so can take a function over a limit.
CompileSettings without_growing_passes(CompileSettings settings) {
  settings.optimize.inline_calls = false;
  settings.optimize.cache_globals = false;
  settings.minify.dedupe_strings = false;
  return settings;
}

}  // namespace

Fit fit_within_limits(std::string_view path, const CompileSettings& wanted, bool wrapped,
                      const Attempt& attempt) {
  std::optional<Diagnostic> objection = attempt(wanted, wrapped);
  if (!objection) return {};
  const auto is_limit = [&] { return objection->code == E5001; };
  const CompileSettings modest = without_growing_passes(wanted);
  if (is_limit() && modest != wanted) {
    objection = attempt(modest, wrapped);
    if (!objection) return {Concession::Passes};
  }
  if (is_limit() && wrapped) {
    objection = attempt(modest, false);
    if (!objection) return {Concession::Bundle};
  }
  // Only the text as it came has the author's line numbers.
  std::optional<Diagnostic> problem = attempt({}, false);
  if (!problem && !is_limit()) {
    throw std::logic_error(
        std::format("Lua 5.1 rejects what wowlua made of {}: {}", path, objection->message));
  }
  return {Concession::Changes, std::move(problem)};
}

}  // namespace wowlua::pipeline
