#pragma once

#include <map>
#include <string>
#include <vector>

namespace wowlua::order {

// A TOC line or an XML reference, resolved for one flavor. Paths start at the project's root.
struct Reference {
  std::string path;                // keeps its variables; may lead into another addon
  std::string conditions;          // those that only the client can decide
  std::vector<std::string> files;  // of ours that it may load, as spelled on disk

  bool operator==(const Reference&) const = default;
  // Whether it always loads exactly `path`.
  bool is_plain() const { return conditions.empty() && files.size() == 1 && files[0] == path; }
};

// What one XML file loads.
struct XmlReferences {
  std::vector<Reference> references;
  bool only_loads = false;  // it does nothing else, so TOC lines can take its place
};

struct OrderInput {
  std::vector<Reference> entries;
  std::vector<Reference> unlisted;           // shipped for some other TOC to load
  std::map<std::string, XmlReferences> xml;  // every XML file that the two reach
  bool flatten = false;                      // replace XML that only loads by its files
};

// What one flavor loads.
struct Order {
  std::vector<Reference> lines;              // of its TOC, before bundling
  std::map<std::string, XmlReferences> xml;  // the XML files that ship
  // The rest are sorted.
  std::vector<std::string> files;     // all that are reached, flattened XML too
  std::vector<std::string> by_path;   // those that XML or a condition names: never bundled
  std::vector<std::string> repeated;  // those that are reached more than once
};

bool is_xml(std::string_view path);

// A file loads where it is first reached; a later TOC line for it is dropped.
Order make_order(const OrderInput& input);

// The files of `all`, outside `reached`, that hang from a loop of includes. As each of them is
// included by another, none would get a TOC line.
std::vector<std::string> unreached_cycles(const std::map<std::string, XmlReferences>& all,
                                          const std::map<std::string, XmlReferences>& reached);

}  // namespace wowlua::order
