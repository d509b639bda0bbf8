#include "order/precedence.h"

#include <algorithm>
#include <utility>

#include "support/digraph.h"

namespace wowlua::order {
namespace {

using Arc = Precedence::Arc;

constexpr uint32_t kNone = UINT32_MAX;
constexpr size_t kSearchSteps = 4'000'000;

Digraph successors_of(uint32_t nodes, std::span<const Arc> arcs) {
  Digraph successors(nodes);
  for (const Arc& arc : arcs) successors[arc.from].push_back(arc.to);
  return successors;
}

// Shortest paths over a growing part of some arcs.
class PathSearch {
 public:
  PathSearch(uint32_t nodes, std::span<const Arc> arcs)
      : arcs_(arcs), leaving_(nodes), seen_(nodes, kNone), via_(nodes) {
    for (uint32_t i = 0; i < arcs.size(); ++i) leaving_[arcs[i].from].push_back(i);
  }

  // The cycle that arc `closing` would make with those that `allowed(index)` accepts, or nothing.
  template <class Allowed>
  std::vector<Arc> cycle(uint32_t closing, const Allowed& allowed) {
    const Arc& last = arcs_[closing];
    queue_.assign(1, last.to);
    seen_[last.to] = closing;
    for (size_t i = 0; i < queue_.size() && seen_[last.from] != closing; ++i) {
      for (const uint32_t at : leaving_[queue_[i]]) {
        ++steps;
        const uint32_t to = arcs_[at].to;
        if (seen_[to] == closing || !allowed(at)) continue;
        seen_[to] = closing;
        via_[to] = at;
        queue_.push_back(to);
      }
    }
    std::vector<Arc> found;
    if (seen_[last.from] != closing) return found;
    for (uint32_t node = last.from; node != last.to; node = found.back().from) {
      found.push_back(arcs_[via_[node]]);
    }
    found.push_back(last);
    std::ranges::reverse(found);
    return found;
  }

  size_t steps = 0;

 private:
  std::span<const Arc> arcs_;
  std::vector<std::vector<uint32_t>> leaving_;  // by node: indexes of arcs
  std::vector<uint32_t> seen_;
  std::vector<uint32_t> via_;
  std::vector<uint32_t> queue_;
};

}  // namespace

std::vector<Precedence::Refusal> Precedence::add(std::span<const Arc> batch) {
  if (batch.empty()) return {};
  const size_t known = arcs_.size();
  arcs_.append_range(batch);
  const std::vector<uint32_t> knots = find_knots(nodes_, arcs_);
  const auto is_tangled = [&](const Arc& arc) { return knots[arc.from] == knots[arc.to]; };
  if (std::ranges::none_of(batch, is_tangled)) return {};

  arcs_.resize(known);
  for (const Arc& arc : batch) {
    if (!is_tangled(arc)) arcs_.push_back(arc);
  }
  // Arcs that agree with one order cannot make a cycle, so only the others need a search.
  std::vector<uint32_t> positions(nodes_);
  uint32_t position = 0;
  for (const uint32_t node : order()) positions[node] = position++;
  const auto agrees = [&](const Arc& arc) { return positions[arc.from] < positions[arc.to]; };
  for (const Arc& arc : batch) {
    if (is_tangled(arc) && agrees(arc)) arcs_.push_back(arc);
  }
  std::vector<Arc> tangled;
  std::ranges::copy_if(arcs_, std::back_inserter(tangled), is_tangled);
  std::vector<bool> taken(tangled.size(), true);
  const auto first_doubtful = static_cast<uint32_t>(tangled.size());
  for (const Arc& arc : batch) {
    if (is_tangled(arc) && !agrees(arc)) tangled.push_back(arc);
  }
  taken.resize(tangled.size());

  std::vector<Refusal> refusals;
  std::vector<bool> reported(nodes_);
  PathSearch search(nodes_, tangled);
  for (uint32_t i = first_doubtful; i < tangled.size(); ++i) {
    const uint32_t knot = knots[tangled[i].from];
    const bool gives_up = search.steps > kSearchSteps;
    if (gives_up && reported[knot]) continue;
    std::vector<Arc> cycle = search.cycle(i, [&](uint32_t at) { return gives_up || taken[at]; });
    if (cycle.empty()) {
      taken[i] = true;
      arcs_.push_back(tangled[i]);
    } else {
      reported[knot] = true;
      refusals.push_back({std::move(cycle), knot});
    }
  }
  return refusals;
}

std::vector<uint32_t> Precedence::order() const {
  return topological_order(successors_of(nodes_, arcs_));
}

std::vector<uint32_t> Precedence::find_knots(uint32_t nodes, std::span<const Arc> arcs) {
  std::vector<uint32_t> knots(nodes);
  for (const std::vector<uint32_t>& members : components(successors_of(nodes, arcs))) {
    for (const uint32_t node : members) knots[node] = members[0];
  }
  return knots;
}

}  // namespace wowlua::order
