#pragma once

#include <cstdint>
#include <vector>

namespace wowlua {

// The strongly connected components of a graph, given each node's successors. A component comes
// after all that it leads to.
std::vector<std::vector<uint32_t>> components(const std::vector<std::vector<uint32_t>>& successors);

}  // namespace wowlua
