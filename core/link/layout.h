#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "link/toc.h"
#include "order/order.h"
#include "project/project.h"

namespace wowlua::link {

// What one path of the AddOn folder holds.
struct Placed {
  enum class Kind : uint8_t { Lua, Xml, Copy, Bundle, Toc, Licenses, Bindings };

  Kind kind = Kind::Copy;
  std::vector<std::string> sources;  // one file, or a bundle's members in load order
  FlavorSet flavors = 0;             // that load it
  uint32_t toc = 0;                  // index in AddonLayout::tocs
};

// What the layout has to know of the files' contents.
struct Shapes {
  std::set<std::string> apart;                             // cannot be bundled
  std::map<std::string, std::vector<FlavorSet>> variants;  // of the files that have several
  std::set<std::string> large;                             // have at least kLargeFile bytes
  bool has_bindings = false;                               // code declares key bindings
};

// Every path of the AddOn folder, and what goes there. It is made from the load orders and from
// Shapes, never from the files' texts, so that it stays the same from one save to the next.
struct AddonLayout {
  std::map<std::string, Placed> files;
  std::vector<TocPlan> tocs;
  std::vector<std::string> kept_apart;  // sorted; those of `apart` that would have been bundled
  std::set<std::string> per_flavor;     // sources that are stored once for each flavor
  Diagnostics diagnostics;
};

// Decides every path, cuts the load orders into bundles and checks that no two paths collide.
// `orders` has one for each flavor of the project.
AddonLayout make_layout(const Project& project, const std::vector<const order::Order*>& orders,
                        const Shapes& shapes);

// The path in the AddOn folder by which `flavor` loads `reference`.
std::string shipped_path(const Project& project, const AddonLayout& layout,
                         const order::Reference& reference, FlavorId flavor);

}  // namespace wowlua::link
