#pragma once

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "flavors.h"
#include "order/order.h"

// Which bundles the flavors share. Few files load fastest, so a flavor has as few as can be, unless
// that would store much the same code for each.
namespace wowlua::link {

// A line of a TOC: either `reference`, or a bundle of `members`.
struct LoadLine {
  const order::Reference* reference = nullptr;
  std::vector<std::string> members;
  std::vector<FlavorSet> variants;  // of each member: flavors share a bundle only if these agree

  bool operator<(const LoadLine& other) const {
    return std::tie(members, variants) < std::tie(other.members, other.variants);
  }
};

// Only whether a file is large counts, so that hardly any edit changes the layout.
constexpr size_t kLargeFile = size_t{32} << 10;

bool is_worth_sharing(const std::vector<std::string>& members, const std::set<std::string>& large);

// Makes a bundle of each run of files that all flavors have alike, where that is worth it.
void cut_out_common_runs(std::vector<std::vector<LoadLine>>& flavors,
                         const std::set<std::string>& large);

}  // namespace wowlua::link
