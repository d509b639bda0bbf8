#include <algorithm>
#include <numeric>
#include <set>

#include "order/arrange.h"

namespace wowlua {
namespace {

using Edges = std::vector<std::pair<size_t, size_t>>;

// The place of each node in an order that keeps `edges`, and takes the lowest tier and then the
// lowest number where it has a choice. Empty if there is no such order.
std::vector<size_t> rank(const std::vector<uint32_t>& tiers, const Edges& edges) {
  std::vector<std::vector<size_t>> followers(tiers.size());
  std::vector<size_t> waiting(tiers.size());
  for (const auto& [first, second] : edges) {
    followers[first].push_back(second);
    ++waiting[second];
  }
  std::set<std::pair<uint32_t, size_t>> ready;
  for (size_t node = 0; node < tiers.size(); ++node) {
    if (waiting[node] == 0) ready.emplace(tiers[node], node);
  }
  std::vector<size_t> places(tiers.size());
  size_t placed = 0;
  while (!ready.empty()) {
    const size_t node = ready.extract(ready.begin()).value().second;
    places[node] = placed++;
    for (const size_t follower : followers[node]) {
      if (--waiting[follower] == 0) ready.emplace(tiers[follower], follower);
    }
  }
  return placed == tiers.size() ? places : std::vector<size_t>();
}

}  // namespace

std::vector<std::vector<Link>> harmonize(const std::vector<const Arranged*>& flavors) {
  std::map<std::pair<std::string_view, std::string_view>, size_t> numbers;
  std::vector<std::vector<size_t>> lines;
  std::vector<uint32_t> tiers;
  Edges as_sorted;
  Edges required;
  for (const Arranged* flavor : flavors) {
    std::vector<size_t>& own = lines.emplace_back();
    for (const Link& entry : flavor->input.entries) {
      const auto [number, is_new] =
          numbers.try_emplace({entry.path, entry.conditions}, numbers.size());
      if (is_new) tiers.push_back(flavor->tiers[own.size()]);
      if (!own.empty()) as_sorted.emplace_back(own.back(), number->second);
      own.push_back(number->second);
    }
    for (const auto& [first, second] : flavor->constraints)
      required.emplace_back(own[first], own[second]);
  }
  // Ties are broken differently only where the flavors' own orders disagree.
  const std::vector<size_t> places =
      rank(tiers, as_sorted).empty() ? rank(tiers, required) : std::vector<size_t>();

  std::vector<std::vector<Link>> result;
  for (const Arranged* flavor : flavors) {
    const std::vector<size_t>& own = lines[result.size()];
    std::vector<size_t> order(own.size());
    std::iota(order.begin(), order.end(), 0);
    if (!places.empty()) {
      std::ranges::stable_sort(order,
                               [&](size_t a, size_t b) { return places[own[a]] < places[own[b]]; });
    }
    std::vector<Link>& entries = result.emplace_back();
    for (const size_t position : order) entries.push_back(flavor->input.entries[position]);
  }
  return result;
}

}  // namespace wowlua
