#include "workbench/round.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "support/path.h"
#include "workbench/compile.h"

namespace wowlua::workbench {
namespace {

using Clock = std::chrono::steady_clock;

void report_surroundings(Workbench& bench, Diagnostics& standing) {
  if (bench.watcher != nullptr && !bench.watcher->shortfall().empty()) {
    standing.push_back(note(bench.watcher->shortfall() + ", so files are polled instead"));
  }
  if (std::string trouble = bench.repositories.take_trouble(); !trouble.empty()) {
    standing.push_back(note(
        "version control gave no answer, so versions and keywords may lack a value: " + trouble));
  }
  Store* store = bench.shared.store.get();
  if (store == nullptr) return;
  // No later command could tell of a failure of this process's last write.
  if (!bench.shared.is_daemon && bench.watcher == nullptr) store->flush();
  if (auto trouble = store->take_trouble()) standing.push_back(note(std::move(*trouble)));
}

}  // namespace

bool Round::run(Purpose purpose, const std::function<void()>& then) {
  const Clock::time_point start = Clock::now();
  summary_.ok = session_.attempt([&] { return build(purpose, then); });
  summary_.ms = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  state_.stuck = session_.take_obstacle();
  if (session_.attempt([this] { return conclude(); })) return summary_.ok;
  session_.reply(protocol::Summary{});  // editors wait for one
  return false;
}

bool Round::conclude() {
  count_passes();

  // A watch is woken by much that changes nothing, such as an editor's swap file. It says nothing
  // of a round that saw no edit, wrote no file, and has the same to report as the last.
  const Hash outcome = digest(session_.pending(), summary_.outputs);
  const bool first = !std::exchange(state_.started, true);
  const uint64_t edits = bench_.trees.edits();
  const bool edited = std::exchange(state_.edits, edits) != edits;
  const bool wrote =
      delivered_.work.written + delivered_.work.removed + delivered_.work.notes.size() > 0;
  if (std::exchange(state_.outcome, outcome) == outcome && !edited && !wrote) {
    session_.discard();
  } else {
    tell(first);
  }
  return true;
}

bool Round::build(Purpose purpose, const std::function<void()>& then) {
  selection_ = select_builds(bench_, session_, purpose);
  if (!selection_.workspace) return false;
  const std::vector<Selected>& cells = selection_.cells;
  if (cells.empty()) {
    session_.report(Diagnostic{
        .severity = Severity::Note,
        .message = "there is nothing to package: `publish.targets` has no target for this",
        .help = "add one, or set `compat.packager-keywords` for one plain zip"});
    return true;
  }
  if (cells.size() > 1 && !(request_.writing.out.empty() && request_.insight.report.empty())) {
    state_.hopeless = !state_.started;
    throw Failure{diagnose(
        NoCode, "--out and --report are for one addon in one profile", {},
        cells[0].member == cells.back().member ? "name one profile" : "name an addon with -p")};
  }
  failed_ = compile_cells(selection_, session_);
  compiled_ = true;
  if (!failed_.empty()) return false;

  state_.hopeless = !state_.started;
  // Every check comes before the first write.
  if (!request_.insight.report.empty()) check_report_file(selection_, bench_, request_);
  then();
  if (!delivered_.folders.empty()) record_delivery();
  state_.hopeless = false;
  return true;
}

Written& Round::deliver(Installing installing) {
  delivered_.installing = installing;
  workbench::deliver(bench_, session_, selection_, delivered_);
  return delivered_.work;
}

void Round::record_delivery() {
  bench_.live_workspace.write_lock(*selection_.workspace, request_.umask);
  for (size_t i = 0; i < selection_.cells.size(); ++i) {
    const Selected& cell = selection_.cells[i];
    const std::string& folder = delivered_.folders[i];
    summary_.outputs.push_back(
        {cell.build().load()->project->name, cell.profile,
         cell.target != nullptr ? cell.target->name : "", cell.build().id(),
         is_within(folder, bench_.root()) ? relative_path(folder, bench_.root()) : folder});
  }
  if (!request_.insight.report.empty()) write_report_file(selection_.cells[0].build(), request_);
}

void Round::count_passes() {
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

void Round::tell(bool first) {
  session_.report(delivered_.work.notes);
  report_surroundings(bench_, delivered_.standing);
  for (const Diagnostic& each : delivered_.standing) {
    if (state_.said.insert(digest(each)).second) session_.report(each);
  }
  summary_.written = delivered_.work.written;
  summary_.removed = delivered_.work.removed;
  if (request_.insight.why && runs_.empty()) session_.status("Reused", "every result: no pass ran");
  if (request_.insight.why && !runs_.empty()) session_.reply(explain_runs(runs_));
  for (const Selected& cell : selection_.cells) {
    if (summary_.ok && request_.insight.stats)
      session_.reply(measure(cell, selection_.cells.size() > 1));
  }
  const char* reminder =
      delivered_.installing == Installing::Continually ? " (/reload in the game)" : "";
  for (const std::string& folder : delivered_.installed) {
    if (summary_.ok && (first || delivered_.renewed.contains(folder)))
      session_.status("Installed", folder + reminder);
  }
  // Sizes take time in proportion to the files, which a save in `dev` must not.
  if (compiled_ && work_.size() > 1 && (!request_.watch || request_.choice.matrix)) {
    for (const protocol::Status& row : cell_table(work_, summary_.ok)) session_.reply(row);
  }
  session_.reply(summary_);
}

}  // namespace wowlua::workbench
