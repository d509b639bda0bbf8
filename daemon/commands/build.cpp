#include <fmt/core.h>

#include <algorithm>

#include "commands/commands.h"
#include "commands/delivery.h"
#include "commands/insight.h"
#include "store.h"
#include "support/path.h"

namespace wowlua {
namespace {

using Clock = std::chrono::steady_clock;

Moment moment_of(const protocol::Request& request) {
  if (request.time >= 0) return {request.time, true};
  return {request.reproducible ? 0 : std::time(nullptr), request.reproducible};
}

bool has_warnings(const Diagnostics& diagnostics) {
  return std::any_of(diagnostics.begin(), diagnostics.end(),
                     [](const Diagnostic& each) { return each.severity == Severity::Warning; });
}

// Reports the findings, and says whether the build may be written.
bool accept(const Findings& findings, Build& build, Session& session) {
  const protocol::Request& request = session.request();
  session.report(findings);
  if (has_errors(findings.diagnostics)) return false;
  if (request.deny_warnings && has_warnings(findings.diagnostics)) {
    throw Failure{
        error("", "nothing was written, as there are warnings and --deny-warnings is set")};
  }
  if (request.locked && build.load()->new_lock) {
    throw Failure{error("E4104", "the lockfile would have to change", {std::string(kLockFile)},
                        "build once without --locked, and commit it")};
  }
  return true;
}

void count_passes(const Passes& passes, const std::vector<PassRun>& runs,
                  protocol::Summary& summary) {
  for (size_t i = 0; i < kPassNames.size(); ++i) {
    const auto pass = static_cast<Pass>(i);
    const auto ran = static_cast<size_t>(std::count_if(
        runs.begin(), runs.end(), [&](const PassRun& run) { return run.pass == pass; }));
    const size_t all = std::max(ran, passes.results(pass));
    if (all > 0) summary.passes.push_back({std::string(kPassNames[i]), ran, all - ran});
  }
}

void report_surroundings(Workbench& bench, Diagnostics& standing) {
  if (bench.watcher() != nullptr && !bench.watcher()->shortfall().empty()) {
    standing.push_back(note(bench.watcher()->shortfall() + ", so files are polled instead"));
  }
  Store* store = bench.shared().store;
  if (store == nullptr) return;
  // No later command could tell of a failure of this process's last write.
  if (!bench.shared().is_daemon && bench.watcher() == nullptr) store->flush();
  if (auto trouble = store->take_trouble()) standing.push_back(note(std::move(*trouble)));
}

}  // namespace

uint32_t run_build(Workbench& bench, Session& session, WatchState& state) {
  const Clock::time_point start = Clock::now();
  const protocol::Request& request = session.request();
  Build& build = bench.build(request);
  Delivered delivered;
  protocol::Summary summary;
  const uint32_t exit = session.attempt([&] {
    if (!accept(*build.update(moment_of(session.request())), build, session)) return false;
    state.hopeless = !state.started;
    const Hashed<LoadedProject> loaded = build.load();
    const Project& project = *loaded->project;
    deliver(bench, request, build, delivered);
    const bool inside = is_within(delivered.folder, bench.root());
    summary.outputs.push_back(
        {project.name, project.profile.name, build.id(),
         inside ? relative_path(delivered.folder, bench.root()) : delivered.folder});
    if (!request.report.empty()) write_report_file(build, request);
    state.hopeless = false;
    return true;
  });
  summary.ms = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  const std::vector<PassRun> runs = build.passes().take_runs();

  // A watch is woken by much that changes nothing, such as an editor's swap file.
  const Hash outcome = digest(session.pending(), summary.outputs);
  const bool first = !std::exchange(state.started, true);
  const bool edited = std::exchange(state.edits, bench.inputs().edits()) != state.edits;
  const bool wrote = delivered.work.written + delivered.work.removed > 0;
  if (std::exchange(state.outcome, outcome) == outcome && !edited && !wrote) {
    session.discard();
    return exit;
  }

  session.report(delivered.work.notes);
  report_surroundings(bench, delivered.standing);
  for (const Diagnostic& each : delivered.standing) {
    if (state.said.insert(digest(each)).second) session.report(each);
  }
  summary.ok = exit == protocol::kSuccess;
  summary.written = delivered.work.written;
  summary.removed = delivered.work.removed;
  count_passes(build.passes(), runs, summary);
  if (request.why && runs.empty()) session.status("Reused", "every result: no pass ran");
  if (request.why && !runs.empty()) session.reply(explain_runs(runs));
  if (summary.ok && request.stats) session.reply(measure(build.addon(), bench.root()));
  if (summary.ok && (first || wrote)) {
    const char* reminder = request.command == "dev" ? " (/reload in the game)" : "";
    for (const std::string& folder : delivered.installed)
      session.status("Installed", folder + reminder);
  }
  session.reply(summary);
  return exit;
}

bool run_toc(Workbench& bench, Session& session) {
  Build& build = bench.build(session.request());
  const bool accepted = accept(*build.update(moment_of(session.request())), build, session);
  build.passes().take_runs();
  if (!accepted) return false;
  std::vector<std::pair<std::string, std::string>> tocs;
  for (const auto& [path, content] : build.addon().files) {
    if (!has_extension(path, ".toc") || !parent_path(path).empty()) continue;
    tocs.emplace_back(path, content.copy_of.empty() ? content.pieces[0].bytes()
                                                    : *bench.inputs().source(content.copy_of));
  }
  for (const auto& [name, text] : tocs) {
    const char* gap = name == tocs[0].first ? "" : "\n";
    session.reply(protocol::Output{
        tocs.size() == 1 ? text : fmt::format("{}==> {} <==\n{}", gap, name, text)});
  }
  return true;
}

}  // namespace wowlua
