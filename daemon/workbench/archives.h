#pragma once

#include "output/zip.h"
#include "workbench/selection.h"

namespace wowlua::workbench {

struct Archive {
  std::string name;  // of the zip
  ZipFiles files;
  int64_t time = 0;
};

// The zips of the cells, which have been built, and of their maps. Throws Failure.
std::vector<Archive> plan_archives(const Selection& selection, Workbench& bench,
                                   const protocol::Request& request);

}  // namespace wowlua::workbench
