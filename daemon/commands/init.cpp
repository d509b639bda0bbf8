#include "project/init.h"

#include "commands/commands.h"
#include "support/path.h"

namespace wowlua {

bool run_init(Workbench& bench, Session& session) {
  const InitResult result = init_project(bench.inputs(), {std::string(file_name(bench.root()))});
  session.report(with_excerpts(result.diagnostics, bench.inputs()));
  if (has_errors(result.diagnostics)) return false;
  if (session.request().dry_run) {
    session.reply(protocol::Output{result.summary});
    return true;
  }
  for (const auto& [path, text] : result.files) {
    disk::write_file(join_path(bench.root(), path), text, session.request().umask);
    session.status("Created", path);
  }
  return true;
}

}  // namespace wowlua
