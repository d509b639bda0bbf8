#pragma once

#include <map>

#include "link/xml.h"
#include "order/order.h"
#include "pipeline/stage.h"

namespace wowlua {

// The `xml` pass's result.
struct ScannedXml {
  XmlFile file;                     // without its scripts
  std::vector<std::string> writes;  // of its scripts, as in Scan
  Diagnostics script_errors;
};

struct Loads {
  std::vector<Hashed<Order>> orders;  // for each flavor of the project
  std::vector<std::string> lua;       // sorted; all that any flavor loads
  std::vector<std::string> xml;       // likewise, with the Bindings files
  Diagnostics diagnostics;
};

// The first stage: which files each flavor loads, and in what order.
class Sources {
 public:
  explicit Sources(const Stage& stage);

  Hashed<Loads> loads() const { return loads_.get(); }
  Hashed<ScannedXml> xml(const std::string& path) { return scans_.get(path); }
  // As it ships.
  Blob xml_text(const std::string& path);

 private:
  // Where one XML file's references lead. It has no byte offsets, so most edits leave it alone.
  struct References {
    std::map<FlavorId, XmlLinks> links;
    std::map<FlavorId, Diagnostics> diagnostics;
    std::vector<std::string> mentions;  // what it loads on any flavor, targeted or not
    std::vector<XmlEdit> edits;
  };
  using ReferenceMap = std::map<std::string, Hashed<References>>;

  Hashed<ScannedXml> scan(const std::string& path);
  Hashed<References> resolve(const std::string& path);
  Hashed<Loads> find_loads();
  void follow_xml(OrderInput& input, FlavorId flavor, ReferenceMap& known);

  const Stage& stage_;
  Table<ScannedXml> scans_;
  Table<References> references_;
  Single<Loads> loads_;
};

}  // namespace wowlua
