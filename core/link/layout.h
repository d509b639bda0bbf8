#pragma once

#include <map>
#include <string>
#include <vector>

#include "link/toc.h"
#include "order/order.h"
#include "project/project.h"

namespace wowlua {

// What one path of the AddOn folder holds.
struct Placed {
  enum class Kind : uint8_t { Lua, Xml, Copy, Bundle, Toc, Licenses };

  Kind kind = Kind::Copy;
  std::vector<std::string> sources;  // one file, or a bundle's members in load order
  uint32_t toc = 0;                  // index in AddonLayout::tocs
};

struct AddonLayout {
  std::map<std::string, Placed> files;
  std::vector<TocPlan> tocs;
  std::vector<std::string> kept_apart;  // sorted; those of `apart` that would have been bundled
  Diagnostics diagnostics;
};

// Decides every path, cuts the load orders into bundles and checks that no two paths collide.
// `orders` has one for each flavor of the project; `apart` is sorted.
AddonLayout make_layout(const Project& project, const std::vector<const Order*>& orders,
                        const std::vector<std::string>& apart);

}  // namespace wowlua
