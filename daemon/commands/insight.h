#pragma once

#include "pipeline/build.h"
#include "protocol.h"

// What `build --why`, `--stats` and `--report` show.
namespace wowlua {

protocol::Output explain_runs(const std::vector<PassRun>& runs);
protocol::Output measure(const Image& addon, const std::string& root);
void write_report_file(Build& build, const protocol::Request& request);

}  // namespace wowlua
