#pragma once

#include "workbench/selection.h"

namespace wowlua::workbench {

// Brings every cell up to date, and reports what they find, each thing once. Gives the cells that
// failed: if there is none, all may be written. Throws Failure.
std::set<const Selected*> compile_cells(const Selection& selection, Session& session);

// SOURCE_DATE_EPOCH, else the time of the last commit, else 0.
int64_t reproducible_time(const Selected& cell, const protocol::Request& request);

}  // namespace wowlua::workbench
