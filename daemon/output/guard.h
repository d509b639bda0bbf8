#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "support/diagnostic.h"

namespace wowlua::output {

// Decides whether something that we did not write may be taken out of the way.
struct Guard {
  // Whether the folder at this real path holds the project or any of its inputs.
  std::function<bool(const std::string&)> holds_sources;
  // The folders that the inputs lie in. A bind mount, or a drive that ignores case, gives each of
  // them further real paths, so they are compared by device and inode as well.
  std::function<std::set<std::string>()> source_folders;
  bool force = false;
  // Those of source_folders() and of all folders above them, once they have been needed.
  mutable std::optional<std::set<std::pair<uint64_t, uint64_t>>> source_identities;

  // Whether `path` is, holds or leads to the sources or a `.git`. Looks at its top level only.
  bool is_protected(const std::string& path) const;
  // The part of that whose cost does not grow with the project.
  bool is_protected_by_name(const std::string& real_path) const;
  // Throws Failure unless `path` may be moved to the backups. `why` follows the path in its
  // message.
  void allow_moving(const std::string& path, std::string_view why = "is in the way") const;

 private:
  bool is_source_folder(const std::string& path) const;
};

Diagnostic protected_error(const std::string& path);
// Throws Failure if a file has the name of `folder`, or of a folder on the way to it.
void require_way_to(const std::string& folder);

}  // namespace wowlua::output
