#pragma once

#include <functional>
#include <string>

#include "support/diagnostic.h"

namespace wowlua {

// Decides whether something that we did not write may be taken out of the way.
struct Guard {
  // Whether the folder at this real path holds the project or any of its inputs.
  std::function<bool(const std::string&)> holds_sources;
  bool force = false;

  // Whether `path` is, holds or leads to the sources or a `.git`. Looks at its top level only.
  bool is_protected(const std::string& path) const;
  // Throws Failure unless `path` may be moved to the backups.
  void allow_moving(const std::string& path) const;
};

Diagnostic protected_error(const std::string& path);

}  // namespace wowlua
