#pragma once

#include "workbench/archives.h"

namespace wowlua::workbench {

// The zips of a release, on their way to `packages` in the output folder. The zips of earlier
// versions stay there. Throws Failure.
class Packages {
 public:
  // Does all that may be refused, and writes nothing.
  Packages(const Selection& selection, Workbench& bench, Session& session);

  // Also puts the cells' maps into the archive in wowlua's home.
  void write(Written& result);

 private:
  const Selection& selection_;
  Workbench& bench_;
  Session& session_;
  const std::vector<Archive> archives_;
  const std::string out_;
  const std::string folder_;
  const WriteOptions options_;
  Ledger ledger_;
  Zipper zipper_;
  struct Zip {
    Hash wanted;
    OnDisk found;
    std::string bytes;  // if it has been made already
  };
  std::vector<Zip> zips_;  // for each archive
};

}  // namespace wowlua::workbench
