#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace wowlua::order {

// Which TOC lines have to come before which, as a graph that is kept free of cycles so that it
// always has an order. Arcs come in batches, the most binding first, and an arc that is in stays
// in: so a weak reason never costs a strong one its place. A knot is a set of nodes that all reach
// each other.
class Precedence {
 public:
  struct Arc {
    uint32_t from = 0;
    uint32_t to = 0;
    uint32_t reason = 0;  // the caller's
  };
  struct Refusal {
    // It starts with the refused arc, and the others lead back to its `from`.
    std::vector<Arc> cycle;
    uint32_t knot = 0;  // the same for cycles of one batch that are tangled together
  };

  explicit Precedence(uint32_t nodes) : nodes_(nodes) {}

  // Takes those arcs that close no cycle. In a tangle too big to search, it leaves out all that go
  // against the order so far, and reports one.
  std::vector<Refusal> add(std::span<const Arc> batch);
  // Among the nodes that are ready, the lowest comes first.
  std::vector<uint32_t> order() const;
  const std::vector<Arc>& arcs() const { return arcs_; }

  // For each node, a number that it shares with those that it reaches and that reach it.
  static std::vector<uint32_t> find_knots(uint32_t nodes, std::span<const Arc> arcs);

 private:
  uint32_t nodes_;
  std::vector<Arc> arcs_;
};

}  // namespace wowlua::order
