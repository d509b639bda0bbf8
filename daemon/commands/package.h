#pragma once

#include "commands/archives.h"

namespace wowlua {

// Puts the zips into `packages` in the output folder, and the cells' maps into the archive in
// wowlua's home. The zips of earlier versions stay. Throws Failure.
void write_packages(const Selection& selection, const std::vector<Archive>& archives,
                    Workbench& bench, Session& session, Written& result);

}  // namespace wowlua
