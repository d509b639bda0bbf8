#include "support/diagnostic.h"

#include <algorithm>

namespace wowlua {

Diagnostic diagnose(Code code, std::string message, Place place, std::string help) {
  const Severity severity = code_name(code).starts_with('W') ? Severity::Warning : Severity::Error;
  return {severity, code, std::move(message), std::move(place), std::move(help)};
}

Diagnostic note(std::string message, Place place) {
  return {Severity::Note, {}, std::move(message), std::move(place)};
}

bool has_errors(const Diagnostics& diagnostics) {
  return std::ranges::contains(diagnostics, Severity::Error, &Diagnostic::severity);
}

}  // namespace wowlua
