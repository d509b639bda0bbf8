#include "support/diagnostic.h"

#include <algorithm>

namespace wowlua {

Diagnostic error(std::string code, std::string message, Place place, std::string help) {
  return {Severity::Error, std::move(code), std::move(message), std::move(place), std::move(help)};
}

Diagnostic warning(std::string code, std::string message, Place place, std::string help) {
  Diagnostic result = error(std::move(code), std::move(message), std::move(place), std::move(help));
  result.severity = Severity::Warning;
  return result;
}

Diagnostic note(std::string message, Place place) {
  return {Severity::Note, {}, std::move(message), std::move(place)};
}

bool has_errors(const Diagnostics& diagnostics) {
  return std::ranges::any_of(
      diagnostics, [](const Diagnostic& each) { return each.severity == Severity::Error; });
}

void append(Diagnostics& to, const Diagnostics& more) {
  to.insert(to.end(), more.begin(), more.end());
}

}  // namespace wowlua
