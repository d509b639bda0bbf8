#pragma once

#include <algorithm>
#include <vector>

#include "hash.h"
#include "project/output_path.h"

namespace wowlua::pipeline {

template <class T>
struct Variant {
  FlavorSet flavors = 0;
  Hashed<T> value;
};

// Something that may differ from flavor to flavor. Mostly it does not, and has one variant, so that
// seven flavors cost what one does.
template <class T>
struct PerFlavor {
  std::vector<Variant<T>> variants;

  void add(FlavorSet flavors, Hashed<T> value) {
    const auto same = std::ranges::find_if(
        variants, [&](const Variant<T>& each) { return each.value.hash() == value.hash(); });
    if (same == variants.end()) return variants.push_back({flavors, std::move(value)});
    same->flavors |= flavors;
  }

  // Null if that flavor has none.
  Hashed<T> at(FlavorId flavor) const {
    for (const Variant<T>& each : variants) {
      if ((each.flavors & flavor_bit(flavor)) != 0) return each.value;
    }
    return {};
  }
};

}  // namespace wowlua::pipeline
