#pragma once

#include <optional>
#include <set>

#include "json/keys.h"

namespace wowlua::manifest {

using namespace json;

// A library as this build has found it.
struct LockedPackage {
  std::string name;
  std::string version;
  std::string source;  // without its pin
  std::string pin;
  std::set<std::string> dependencies;
  std::set<std::string> used_by;
};

using Interfaces = std::vector<std::pair<FlavorId, std::vector<uint32_t>>>;

// A library as the file has it.
struct LockEntry {
  Key<"name", std::string> name;
  Key<"version", std::string> version;
  Key<"source", std::string> source;  // with `#` and its pin
  Key<"checksum", Json> checksum;
  Json whole;  // for the keys that other tools write
};

struct LockKeys {
  Key<"version", double> format;
  Key<"flavor-table.version", std::string> table_version;
  Key<"flavor-table.interfaces", Named<std::vector<uint32_t>>> pinned_interfaces;
  Key<"packages", std::vector<LockEntry>> packages;
};

// `wowlua.lock`, decoded. It pins what would otherwise change with time and make two builds of one
// commit differ: the commit of each library, and each flavor's interface numbers. Authors commit
// it, so it is rewritten only when a pin changes, and it never holds credentials.
struct Lock : JsonFile, LockKeys {
  // The pinned numbers, or else those of the flavor table.
  std::vector<uint32_t> interfaces(FlavorId flavor) const;
  // Null if it has none from that source.
  std::optional<LockedPackage> find(const std::string& source) const;

  // Its new text; null if it says all this already.
  std::optional<std::string> update(const Interfaces& numbers,
                                    const std::vector<LockedPackage>& found) const;
};

}  // namespace wowlua::manifest
