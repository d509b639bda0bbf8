#include "support/suggest.h"

#include <algorithm>
#include <numeric>

#include "support/text.h"

namespace wowlua {
namespace {

// Counts a swap of two neighbours as one edit.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> previous = row;
  std::vector<size_t> older = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min(
          {row[j - 1] + 1, previous[j] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string suggest(std::string_view word, const std::vector<std::string>& choices) {
  constexpr size_t kLongestWord = 64;
  constexpr size_t kMostCompared = 200;
  constexpr size_t kMostListed = 12;
  const std::string* best = nullptr;
  size_t limit = std::max<size_t>(word.size() / 3, 1) + 1;
  for (size_t i = 0; i < std::min(choices.size(), kMostCompared); ++i) {
    if (std::max(word.size(), choices[i].size()) > kLongestWord) continue;
    const size_t distance = edit_distance(lowercase(word), lowercase(choices[i]));
    if (distance < limit) {
      limit = distance;
      best = &choices[i];
    }
  }
  if (best) return "did you mean `" + *best + "`?";
  if (choices.empty() || choices.size() > kMostListed) return "";
  return "use one of `" + join(choices, "`, `") + "`";
}

}  // namespace wowlua
