#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "project/json.h"
#include "project/project.h"

namespace wowlua {

struct LockedPackage {
  std::string name;
  std::string version;
  std::string source;  // without its pin
  std::string pin;
  std::set<std::string> dependencies;
  std::set<std::string> used_by;
};

using Interfaces = std::vector<std::pair<FlavorId, std::vector<uint32_t>>>;

class Lock {
 public:
  Lock() = default;
  // Reports a file that cannot be used, or throws Failure.
  Lock(Snapshot& snapshot, const std::string& path, Diagnostics& diagnostics);

  // The pinned numbers, or else those of the flavor table.
  std::vector<uint32_t> interfaces(FlavorId flavor) const;
  // Null if it has none from that source.
  std::optional<LockedPackage> find(const std::string& source) const;

  // Its new text; null if it says all this already.
  std::optional<std::string> update(const Interfaces& interfaces,
                                    std::vector<LockedPackage> packages) const;

 private:
  Json json_;
};

}  // namespace wowlua
