#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "order/order.h"
#include "project/project.h"

namespace wowlua::link {

struct Resolved {
  order::Reference reference;
  std::vector<std::string> missing;  // the files that should be there and are not
  bool other_case = false;           // the author's letter case is not the disk's
};

// Follows TOC lines and XML references to files, as the client does.
class Resolver {
 public:
  Resolver(const Project& project, Snapshot& snapshot) : project_(project), snapshot_(snapshot) {}

  // `xml` is the file that holds the reference, or empty for a TOC line.
  Resolved resolve(const toc::LoadEntry& entry, FlavorId flavor, std::string_view xml);

  // What to write in the XML file that ships at `xml` to reach the file that ships at `target`, if
  // the author's path, `written`, would not lead there.
  std::optional<std::string> respell(std::string_view written, std::string_view target,
                                     std::string_view xml) const;

 private:
  Resolved resolve_at(const toc::LoadEntry& entry, FlavorId flavor);

  const Project& project_;
  Snapshot& snapshot_;
  std::unordered_map<std::string, std::optional<std::string>> found_;  // flavors ask for the same
};

}  // namespace wowlua::link
