#include <format>

#include "commands/handlers.h"
#include "support/path.h"
#include "workbench/compile.h"

namespace wowlua::commands {

bool run_toc(Workbench& bench, Session& session) {
  const Selection selection = select_builds(bench, session);
  if (!selection.workspace) return false;
  const bool accepted = compile_cells(selection, session).empty();
  for (LiveBuild* live : selection.builds()) live->build.passes().take_runs();
  if (!accepted) return false;
  std::vector<std::pair<std::string, std::string>> tocs;
  for (LiveBuild* live : selection.builds()) {
    for (const auto& [path, content] : live->build.addon().files) {
      if (!has_extension(path, ".toc") || !parent_path(path).empty()) continue;
      tocs.emplace_back(path, content.copy_of.empty()
                                  ? std::string(content.pieces[0].bytes())
                                  : *live->view->inputs.source(content.copy_of));
    }
  }
  for (const auto& [name, text] : tocs) {
    const char* gap = name == tocs[0].first ? "" : "\n";
    session.reply(protocol::Output{
        tocs.size() == 1 ? text : std::format("{}==> {} <==\n{}", gap, name, text)});
  }
  return true;
}

}  // namespace wowlua::commands
