#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/repository.h"

namespace wowlua {

struct DirEntry {
  std::string name;
  bool folder = false;  // of a link's target
  bool link = false;
};

// The project's files as one build sees them, and the only way for `core` to read any. Paths start
// at the project's root. Every look-up, a miss too, makes the caller run again when its answer
// changes, so ask narrowly. A file that exists but cannot be read throws Failure.
class Snapshot {
 public:
  // Outlives the call, to judge later listings: it must own all that it captures.
  using Filter = std::function<bool(const DirEntry&)>;

  virtual ~Snapshot() = default;

  // Null if there is no such file.
  virtual std::shared_ptr<const std::string> read(const std::string& path) = 0;
  // The entries that `keep` accepts, by name in byte order. An absent folder is empty.
  virtual std::vector<DirEntry> list(const std::string& folder, Filter keep) = 0;
  // The spelling on disk of the file at a normalized `path`, found ignoring letter case.
  virtual std::optional<std::string> find(const std::string& path) = 0;
  virtual Repository& repository() { return no_repository(); }
};

}  // namespace wowlua
