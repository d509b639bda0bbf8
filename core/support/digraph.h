#pragma once

#include <cstdint>
#include <vector>

namespace wowlua {

// A directed graph whose nodes are numbered from 0: for each node, those that it leads to.
using Digraph = std::vector<std::vector<uint32_t>>;

// The strongly connected components. A component comes after all that it leads to.
std::vector<std::vector<uint32_t>> components(const Digraph& successors);

// The nodes, each before those that it leads to. Where there is a choice, the lowest of `tiers`
// comes first, if those are given, and then the lowest number. A node that is on a cycle or behind
// one is left out.
std::vector<uint32_t> topological_order(const Digraph& successors,
                                        const std::vector<uint32_t>& tiers = {});

}  // namespace wowlua
