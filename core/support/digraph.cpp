#include "support/digraph.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace wowlua {

// Tarjan's algorithm, with a stack of its own: a chain may be as long as the project.
std::vector<std::vector<uint32_t>> components(const Digraph& successors) {
  constexpr uint32_t kUnseen = 0;
  constexpr uint32_t kDone = UINT32_MAX;
  struct Frame {
    uint32_t node;
    uint32_t number;  // its height on `open`, from 1
    size_t next = 0;
  };
  std::vector<std::vector<uint32_t>> result;
  std::vector<uint32_t> low(successors.size(), kUnseen);
  std::vector<uint32_t> open;
  std::vector<Frame> path;
  const auto enter = [&](uint32_t node) {
    open.push_back(node);
    path.push_back({node, low[node] = static_cast<uint32_t>(open.size())});
  };
  for (uint32_t root = 0; root < successors.size(); ++root) {
    if (low[root] == kUnseen) enter(root);
    while (!path.empty()) {
      Frame& top = path.back();
      if (top.next < successors[top.node].size()) {
        const uint32_t next = successors[top.node][top.next];
        if (low[next] == kUnseen) {
          enter(next);
        } else {
          low[top.node] = std::min(low[top.node], low[next]);
          ++top.next;
        }
        continue;
      }
      if (low[top.node] == top.number) {
        for (const uint32_t member :
             result.emplace_back(open.begin() + top.number - 1, open.end())) {
          low[member] = kDone;
        }
        open.resize(top.number - 1);
      }
      path.pop_back();
    }
  }
  return result;
}

std::vector<uint32_t> topological_order(const Digraph& successors,
                                        const std::vector<uint32_t>& tiers) {
  std::vector<uint32_t> awaited(successors.size());
  for (const std::vector<uint32_t>& nodes : successors) {
    for (const uint32_t node : nodes) ++awaited[node];
  }
  using Ranked = std::pair<uint32_t, uint32_t>;
  std::priority_queue<Ranked, std::vector<Ranked>, std::greater<>> ready;
  const auto offer = [&](uint32_t node) {
    if (awaited[node] == 0) ready.emplace(tiers.empty() ? 0 : tiers[node], node);
  };
  for (uint32_t node = 0; node < successors.size(); ++node) offer(node);
  std::vector<uint32_t> sorted;
  while (!ready.empty()) {
    sorted.push_back(ready.top().second);
    ready.pop();
    for (const uint32_t next : successors[sorted.back()]) {
      --awaited[next];
      offer(next);
    }
  }
  return sorted;
}

}  // namespace wowlua
