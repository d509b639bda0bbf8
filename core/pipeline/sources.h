#pragma once

#include <map>

#include "order/arrange.h"
#include "pipeline/scanner.h"

namespace wowlua::pipeline {

// What the project's lists and XML files lead to, before any Lua is read.
struct Reach {
  struct Flavor {
    order::OrderInput input;
    std::vector<order::Position> positions;  // of input.entries
  };

  std::vector<Flavor> flavors;             // as in the project
  std::map<std::string, FlavorSet> files;  // with the Bindings files and declarations
  bool needs_sorting = false;              // the lists do not settle the order
  Diagnostics diagnostics;
};

// The path in the AddOn folder at which a flavor finds what a reference names.
using Whereabouts = std::function<std::string(const order::Reference& reference, FlavorId flavor)>;

// Follows TOC lines and XML references to files. Where each XML file's references lead is a node of
// its own, so an edit of that file which keeps them does not reach the lists of the whole addon.
class Sources {
 public:
  Sources(const Stage& stage, Scanner& scanner);

  Hashed<Reach> reach() const { return reach_.get(); }
  // The text of an XML file as it ships at `shipped_at` for `flavors`.
  Blob xml_text(const std::string& path, const std::string& shipped_at, FlavorSet flavors,
                const Whereabouts& whereabouts);

 private:
  // Where one XML file's references lead for one flavor. It has no byte offsets, so most edits
  // leave it alone.
  struct Followed {
    order::XmlReferences xml;
    std::vector<std::pair<uint32_t, std::string>> written;  // for each of `xml`: index and path
    std::vector<uint32_t> dropped;                          // references to what is left out
    Diagnostics diagnostics;
  };
  struct FollowedXml {
    std::map<FlavorId, Followed> flavors;
    std::vector<std::string> mentions;  // what it loads on any flavor, targeted or not
  };
  using FollowedFiles = std::map<std::string, Hashed<FollowedXml>>;

  Hashed<FollowedXml> resolve(const std::string& path);
  Hashed<Reach> find_reach();
  void follow_xml(order::OrderInput& input, FlavorId flavor, FollowedFiles& known);

  const Stage& stage_;
  Scanner& scanner_;
  Table<FollowedXml> followed_;
  Single<Reach> reach_;
};

// Keeps the first of equal diagnostics. Each flavor is checked, and most have the same faults.
void drop_repeats(Diagnostics& diagnostics);

}  // namespace wowlua::pipeline
