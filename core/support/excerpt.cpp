#include "support/excerpt.h"

#include <algorithm>
#include <map>

#include "support/credentials.h"
#include "support/text.h"

namespace wowlua {
namespace {

constexpr size_t kWidth = 160;
constexpr size_t kLongestAddress = 2000;

Excerpt cut(std::string_view line, size_t column) {
  const size_t start =
      line.size() <= kWidth || column < kWidth / 2 ? 0 : std::min(column - kWidth / 2, line.size());
  return {mask_credentials(line.substr(0, start + kWidth + kLongestAddress)).substr(start, kWidth),
          static_cast<uint32_t>(start + 1)};
}

}  // namespace

Findings with_excerpts(Diagnostics diagnostics, Snapshot& snapshot) {
  // By file and line, so that a file is walked once however many diagnostics it has.
  std::map<std::string, std::multimap<uint32_t, size_t>> wanted;
  for (size_t i = 0; i < diagnostics.size(); ++i) {
    const Place& place = diagnostics[i].place;
    if (!place.file.empty() && place.line != 0) wanted[place.file].emplace(place.line, i);
  }
  std::vector<Excerpt> excerpts(diagnostics.size());
  for (const auto& [file, lines] : wanted) {
    const auto bytes = snapshot.read(file);
    if (!bytes || is_utf16(*bytes)) continue;
    std::string_view rest = without_bom(*bytes);
    std::string_view text;
    uint32_t at = 0;
    for (const auto& [line, index] : lines) {
      for (; at < line; ++at) text = take_line(rest);
      excerpts[index] = cut(text, diagnostics[index].place.column);
    }
  }
  return {std::move(diagnostics), std::move(excerpts)};
}

}  // namespace wowlua
