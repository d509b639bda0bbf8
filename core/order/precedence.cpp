#include "order/precedence.h"

#include <algorithm>
#include <queue>
#include <utility>

namespace wowlua {
namespace {

using Arc = Precedence::Arc;

constexpr uint32_t kNone = UINT32_MAX;
constexpr size_t kSearchSteps = 4'000'000;

// The arcs that leave each node, as linked lists of indexes.
struct Successors {
  Successors(uint32_t nodes, std::span<const Arc> arcs) : first(nodes, kNone), next(arcs.size()) {
    for (auto i = static_cast<uint32_t>(arcs.size()); i-- > 0;) {
      next[i] = std::exchange(first[arcs[i].from], i);
    }
  }

  std::vector<uint32_t> first;
  std::vector<uint32_t> next;
};

// Shortest paths over a growing part of some arcs.
class PathSearch {
 public:
  PathSearch(uint32_t nodes, std::span<const Arc> arcs)
      : arcs_(arcs), successors_(nodes, arcs), seen_(nodes, kNone), via_(nodes) {}

  // The cycle that arc `closing` would make with those that `allowed(index)` accepts, or nothing.
  template <class Allowed>
  std::vector<Arc> cycle(uint32_t closing, const Allowed& allowed) {
    const Arc& last = arcs_[closing];
    queue_.assign(1, last.to);
    seen_[last.to] = closing;
    for (size_t i = 0; i < queue_.size() && seen_[last.from] != closing; ++i) {
      for (uint32_t at = successors_.first[queue_[i]]; at != kNone; at = successors_.next[at]) {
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
  Successors successors_;
  std::vector<uint32_t> seen_;
  std::vector<uint32_t> via_;
  std::vector<uint32_t> queue_;
};

}  // namespace

std::vector<Precedence::Refusal> Precedence::add(std::span<const Arc> batch) {
  if (batch.empty()) return {};
  const size_t known = arcs_.size();
  arcs_.insert(arcs_.end(), batch.begin(), batch.end());
  const std::vector<uint32_t> knots = components(nodes_, arcs_);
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
  const Successors successors(nodes_, arcs_);
  std::vector<uint32_t> awaited(nodes_);
  for (const Arc& arc : arcs_) ++awaited[arc.to];
  std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> ready;
  for (uint32_t node = 0; node < nodes_; ++node) {
    if (awaited[node] == 0) ready.push(node);
  }
  std::vector<uint32_t> sorted;
  while (!ready.empty()) {
    sorted.push_back(ready.top());
    ready.pop();
    for (uint32_t at = successors.first[sorted.back()]; at != kNone; at = successors.next[at]) {
      if (--awaited[arcs_[at].to] == 0) ready.push(arcs_[at].to);
    }
  }
  return sorted;
}

// Tarjan's algorithm, with its own stack.
std::vector<uint32_t> Precedence::components(uint32_t nodes, std::span<const Arc> arcs) {
  Successors successors(nodes, arcs);
  std::vector<uint32_t> component(nodes, kNone);
  std::vector<uint32_t> entered(nodes, kNone);
  std::vector<uint32_t> lowest(nodes);
  std::vector<uint32_t> path;
  std::vector<uint32_t> open;
  uint32_t clock = 0;
  const auto enter = [&](uint32_t node) {
    entered[node] = lowest[node] = clock++;
    path.push_back(node);
    open.push_back(node);
  };
  for (uint32_t start = 0; start < nodes; ++start) {
    if (entered[start] == kNone) enter(start);
    while (!path.empty()) {
      const uint32_t node = path.back();
      if (uint32_t& at = successors.first[node]; at != kNone) {
        const uint32_t to = arcs[std::exchange(at, successors.next[at])].to;
        if (entered[to] == kNone) {
          enter(to);
        } else if (component[to] == kNone) {
          lowest[node] = std::min(lowest[node], entered[to]);
        }
        continue;
      }
      path.pop_back();
      if (!path.empty()) lowest[path.back()] = std::min(lowest[path.back()], lowest[node]);
      for (; lowest[node] == entered[node] && component[node] == kNone; open.pop_back()) {
        component[open.back()] = node;
      }
    }
  }
  return component;
}

}  // namespace wowlua
