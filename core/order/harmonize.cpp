#include <algorithm>
#include <numeric>

#include "order/arrange.h"
#include "support/digraph.h"

namespace wowlua {

std::vector<std::vector<Link>> harmonize(const std::vector<const Arranged*>& flavors) {
  std::map<std::pair<std::string_view, std::string_view>, uint32_t> numbers;
  std::vector<std::vector<uint32_t>> lines;
  std::vector<uint32_t> tiers;
  Digraph as_sorted;
  Digraph required;
  for (const Arranged* flavor : flavors) {
    std::vector<uint32_t>& own = lines.emplace_back();
    for (const Link& entry : flavor->input.entries) {
      const auto [number, is_new] = numbers.try_emplace({entry.path, entry.conditions},
                                                        static_cast<uint32_t>(numbers.size()));
      if (is_new) tiers.push_back(flavor->tiers[own.size()]);
      as_sorted.resize(numbers.size());
      if (!own.empty()) as_sorted[own.back()].push_back(number->second);
      own.push_back(number->second);
    }
    required.resize(numbers.size());
    for (const auto& [first, second] : flavor->constraints)
      required[own[first]].push_back(own[second]);
  }
  // Ties are broken differently only where the flavors' own orders disagree.
  std::vector<uint32_t> common;
  if (topological_order(as_sorted).size() < numbers.size())
    common = topological_order(required, tiers);
  // Without an order for all, the places are equal, and each flavor keeps its own.
  std::vector<size_t> places(numbers.size());
  if (common.size() < places.size()) common.clear();
  for (size_t i = 0; i < common.size(); ++i) places[common[i]] = i;

  std::vector<std::vector<Link>> result;
  for (const Arranged* flavor : flavors) {
    const std::vector<uint32_t>& own = lines[result.size()];
    std::vector<size_t> order(own.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t position) { return places[own[position]]; });
    std::vector<Link>& entries = result.emplace_back();
    for (const size_t position : order) entries.push_back(flavor->input.entries[position]);
  }
  return result;
}

}  // namespace wowlua
