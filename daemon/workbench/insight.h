#pragma once

#include "workbench/selection.h"

// What `build --why`, `--stats`, `--report` and `--matrix` show.
namespace wowlua::workbench {

protocol::Output explain_runs(const std::vector<PassRun>& runs);
protocol::Output measure(const Selected& cell, bool with_label);
// Throws Failure unless the report may be written where the request wants it.
void check_report_file(const Selection& selection, Workbench& bench,
                       const protocol::Request& request);
void write_report_file(pipeline::Build& build, const protocol::Request& request);

struct CellWork {
  const Selected* cell = nullptr;
  bool failed = false;
  size_t ran = 0;
  size_t reused = 0;
};

// A heading, and a row for each. Unless they were `written`, no cell counts as built.
std::vector<protocol::Status> cell_table(const std::vector<CellWork>& cells, bool written);

}  // namespace wowlua::workbench
