#include "manifest/semver.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "support/text.h"

namespace wowlua::manifest {
namespace {

bool is_digits(std::string_view text) { return text.find_first_not_of("0123456789") == kNotFound; }
bool is_padded(std::string_view text) { return text.size() > 1 && text[0] == '0'; }

template <typename Predicate>
bool all_parts(std::string_view text, Predicate valid) {
  const std::vector<std::string_view> parts = split(text, ".");
  return static_cast<ptrdiff_t>(parts.size()) == std::ranges::count(text, '.') + 1 &&
         std::ranges::all_of(parts, valid);
}

bool is_label(std::string_view text) {
  return lowercase(text).find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyz-") == kNotFound;
}

// The numbers before any wildcard, pre-release or build.
std::optional<std::vector<uint64_t>> version_numbers(std::string_view text) {
  std::vector<uint64_t> numbers;
  text = text.substr(0, text.find_first_of("-+"));
  const bool valid =
      std::ranges::count(text, '.') < 3 &&
      all_parts(
          text,
          [&](std::string_view part) {
            if (part == "*" || part == "x" || part == "X") return true;
            return is_digits(part) &&
                   std::from_chars(part.data(), part.data() + part.size(), numbers.emplace_back())
                           .ec == std::errc();
          });
  return valid ? std::optional(numbers) : std::nullopt;
}

}  // namespace

bool is_semver(std::string_view text) {
  const size_t plus = text.find('+');
  if (plus != kNotFound && !all_parts(text.substr(plus + 1), is_label)) return false;
  text = text.substr(0, plus);
  const size_t dash = text.find('-');
  if (dash != kNotFound && !all_parts(text.substr(dash + 1), [](std::string_view part) {
        return is_label(part) && !(is_digits(part) && is_padded(part));
      })) {
    return false;
  }
  text = text.substr(0, dash);
  return std::ranges::count(text, '.') == 2 &&
         all_parts(text, [](std::string_view part) { return is_digits(part) && !is_padded(part); });
}

std::optional<bool> language_level_suffices(std::string_view requirement) {
  const std::vector<uint64_t> level =
      version_numbers(kLanguageLevel).value_or(std::vector<uint64_t>());
  std::optional<bool> suffices;
  for (const std::string_view part : split(requirement, ",")) {
    const std::string_view text = trim(part);
    const std::string_view sign = text.substr(0, text.find_first_not_of("<>=~^"));
    std::optional<std::vector<uint64_t>> least = version_numbers(trim(text.substr(sign.size())));
    if (!least || !(sign.size() < 2 || sign == "<=" || sign == ">=")) return std::nullopt;
    // `>0.13` is above every 0.13.x.
    if (sign == ">" && !least->empty()) ++least->back();
    least->resize(level.size());
    suffices = suffices.value_or(true) && (sign.starts_with('<') || *least <= level);
  }
  return suffices;
}

}  // namespace wowlua::manifest
