#include <algorithm>
#include <format>
#include <optional>

#include "commands/commands.h"
#include "commands/compile.h"
#include "commands/delivery.h"
#include "commands/insight.h"
#include "commands/package.h"
#include "store.h"
#include "support/path.h"

namespace wowlua {
namespace {

using Clock = std::chrono::steady_clock;

void report_surroundings(Workbench& bench, Diagnostics& standing) {
  if (bench.watcher() != nullptr && !bench.watcher()->shortfall().empty()) {
    standing.push_back(note(bench.watcher()->shortfall() + ", so files are polled instead"));
  }
  if (std::string trouble = bench.repositories().take_trouble(); !trouble.empty()) {
    standing.push_back(note(
        "version control gave no answer, so versions and keywords may lack a value: " + trouble));
  }
  Store* store = bench.shared().store;
  if (store == nullptr) return;
  // No later command could tell of a failure of this process's last write.
  if (!bench.shared().is_daemon && bench.watcher() == nullptr) store->flush();
  if (auto trouble = store->take_trouble()) standing.push_back(note(std::move(*trouble)));
}

// One build of a command, or one rebuild of a watch.
class Round {
 public:
  Round(Workbench& bench, Session& session, WatchState& state)
      : bench_(bench), session_(session), request_(session.request()), state_(state) {}

  uint32_t run() {
    const Clock::time_point start = Clock::now();
    const uint32_t exit = session_.attempt([this] { return build(); });
    summary_.ms = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
    summary_.ok = exit == protocol::kSuccess;
    state_.stuck = session_.take_obstacle();
    count_passes();

    // A watch is woken by much that changes nothing, such as an editor's swap file.
    const Hash outcome = digest(session_.pending(), summary_.outputs);
    const bool first = !std::exchange(state_.started, true);
    const uint64_t edits = bench_.trees().edits();
    const bool edited = std::exchange(state_.edits, edits) != edits;
    const bool wrote =
        delivered_.work.written + delivered_.work.removed + delivered_.work.notes.size() > 0;
    if (std::exchange(state_.outcome, outcome) == outcome && !edited && !wrote) {
      session_.discard();
    } else {
      tell(first);
    }
    return exit;
  }

 private:
  bool build() {
    selection_ = select_builds(bench_, session_);
    if (!selection_.workspace) return false;
    const std::vector<Selected>& cells = selection_.cells;
    if (cells.empty()) {
      session_.report(Diagnostic{
          .severity = Severity::Note,
          .message = "there is nothing to package: `publish.targets` has no target for this",
          .help = "add one, or set `compat.packager-keywords` for one plain zip"});
      return true;
    }
    if (cells.size() > 1 && !(request_.out.empty() && request_.report.empty())) {
      state_.hopeless = !state_.started;
      throw Failure{error(
          "", "--out and --report are for one addon in one profile", {},
          cells[0].member == cells.back().member ? "name one profile" : "name an addon with -p")};
    }
    failed_ = compile_cells(selection_, session_);
    compiled_ = true;
    if (!failed_.empty()) return false;

    state_.hopeless = !state_.started;
    // Every check comes before the first write.
    std::optional<Packages> packages;
    if (request_.command == "package") packages.emplace(selection_, bench_, session_);
    if (!request_.report.empty()) check_report_file(selection_, bench_, request_);
    deliver(bench_, request_, selection_, state_, delivered_);
    if (packages) packages->write(delivered_.work);
    bench_.libraries().write_lock(*selection_.workspace, request_.umask);
    for (size_t i = 0; i < cells.size(); ++i) add_output(cells[i], delivered_.folders[i]);
    if (!request_.report.empty()) write_report_file(cells[0].build(), request_);
    state_.hopeless = false;
    return true;
  }

  void add_output(const Selected& cell, const std::string& folder) {
    summary_.outputs.push_back(
        {cell.build().load()->project->name, cell.profile,
         cell.target != nullptr ? cell.target->name : "", cell.build().id(),
         is_within(folder, bench_.root()) ? relative_path(folder, bench_.root()) : folder});
  }

  void count_passes() {
    std::array<protocol::Summary::PassCount, kPassNames.size()> counts;
    for (const Selected& cell : selection_.cells) {
      CellWork& work = work_.emplace_back(CellWork{&cell, failed_.contains(&cell)});
      if (cell.shares) continue;
      std::array<size_t, kPassNames.size()> ran{};
      for (PassRun& run : cell.build().passes().take_runs()) {
        ++ran[static_cast<size_t>(run.pass)];
        runs_.push_back(std::move(run));
      }
      for (size_t i = 0; i < ran.size(); ++i) {
        const size_t reused =
            std::max(ran[i], cell.build().passes().results(static_cast<Pass>(i))) - ran[i];
        counts[i].ran += ran[i];
        counts[i].reused += reused;
        work.ran += ran[i];
        work.reused += reused;
      }
    }
    for (size_t i = 0; i < counts.size(); ++i) {
      counts[i].pass = kPassNames[i];
      if (counts[i].ran + counts[i].reused > 0) summary_.passes.push_back(counts[i]);
    }
  }

  void tell(bool first) {
    session_.report(delivered_.work.notes);
    report_surroundings(bench_, delivered_.standing);
    for (const Diagnostic& each : delivered_.standing) {
      if (state_.said.insert(digest(each)).second) session_.report(each);
    }
    summary_.written = delivered_.work.written;
    summary_.removed = delivered_.work.removed;
    if (request_.why && runs_.empty()) session_.status("Reused", "every result: no pass ran");
    if (request_.why && !runs_.empty()) session_.reply(explain_runs(runs_));
    for (const Selected& cell : selection_.cells) {
      if (summary_.ok && request_.stats) session_.reply(measure(cell, selection_.cells.size() > 1));
    }
    const char* reminder = request_.command == "dev" ? " (/reload in the game)" : "";
    for (const std::string& folder : delivered_.installed) {
      if (summary_.ok && (first || delivered_.renewed.contains(folder)))
        session_.status("Installed", folder + reminder);
    }
    // Sizes take time in proportion to the files, which a save in `dev` must not.
    if (compiled_ && work_.size() > 1 && request_.command != "dev" &&
        (!request_.watch || request_.matrix)) {
      for (const protocol::Status& row : cell_table(work_, summary_.ok)) session_.reply(row);
    }
    session_.reply(summary_);
  }

  Workbench& bench_;
  Session& session_;
  const protocol::Request& request_;
  WatchState& state_;
  Selection selection_;
  bool compiled_ = false;
  std::set<const Selected*> failed_;
  Delivered delivered_;
  protocol::Summary summary_;
  std::vector<PassRun> runs_;
  std::vector<CellWork> work_;
};

}  // namespace

uint32_t run_build(Workbench& bench, Session& session, WatchState& state) {
  return Round(bench, session, state).run();
}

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

}  // namespace wowlua
