#include "workbench/compile.h"

#include <algorithm>
#include <charconv>

#include "support/text.h"

namespace wowlua::workbench {
namespace {

pipeline::Moment moment_of(const Selected& cell, const protocol::Request& request) {
  // A release is the same bytes whenever it is made.
  const bool fixed =
      request.compiling.time >= 0 || request.compiling.reproducible || cell.target != nullptr;
  return {fixed ? reproducible_time(cell, request) : std::time(nullptr), fixed};
}

// The findings of all cells. Most are found by each profile of an addon alike.
class Gathered {
 public:
  explicit Gathered(const Selection& selection)
      : names_cells_(selection.cells.size() > 1),
        is_release_(selection.purpose == Purpose::Release) {}

  // Says whether there is no error among them.
  bool add(const Selected& cell, const Findings& findings) {
    bool sound = true;
    for (size_t i = 0; i < findings.diagnostics.size(); ++i) {
      Diagnostic each = findings.diagnostics[i];
      each.place.file = cell.live->view->files.shown(each.place.file);
      // Players would get an addon without its texts.
      if (is_release_ && each.code == W4030) each.severity = Severity::Error;
      const bool is_error = each.severity == Severity::Error;
      const auto [position, added] = positions_.try_emplace(digest(each), all_.diagnostics.size());
      if (added) {
        all_.diagnostics.push_back(std::move(each));
        all_.excerpts.push_back(findings.excerpts[i]);
      }
      if (is_error && names_cells_) failing_[position->second].insert(cell.label());
      sound = sound && !is_error;
    }
    return sound;
  }

  const Findings& finish() {
    for (const auto& [position, labels] : failing_) {
      all_.diagnostics[position].notes.push_back("in " +
                                                 join({labels.begin(), labels.end()}, ", "));
    }
    return all_;
  }

 private:
  bool names_cells_;
  bool is_release_;
  Findings all_;
  std::unordered_map<Hash, size_t> positions_;
  std::map<size_t, std::set<std::string>> failing_;
};

bool has_warnings(const Diagnostics& diagnostics) {
  return std::ranges::count(diagnostics, Severity::Warning, &Diagnostic::severity) > 0;
}

Hashed<Findings> update(const Selected& cell, const protocol::Request& request) try {
  return cell.build().update(moment_of(cell, request));
} catch (const Failure& failure) {
  return hashed(Findings{{failure.diagnostic}, {{}}});
}

}  // namespace

int64_t reproducible_time(const Selected& cell, const protocol::Request& request) {
  if (request.compiling.time >= 0) return request.compiling.time;
  const std::string text = cell.live->view->inputs.repository().history({History::CommitTime});
  int64_t seconds = 0;
  std::from_chars(text.data(), text.data() + text.size(), seconds);
  return seconds;
}

// One cell at a time, each on all cores: side by side, they would mostly wait for each other's
// results.
std::set<const Selected*> compile_cells(const Selection& selection, Session& session) {
  const protocol::Request& request = session.request();
  Gathered gathered(selection);
  std::set<const Selected*> failed;
  for (const Selected& cell : selection.cells) {
    if (!gathered.add(cell, *update(cell, request))) failed.insert(&cell);
    if (cell.own_findings.empty()) continue;
    if (!gathered.add(cell, with_excerpts(cell.own_findings, cell.live->view->inputs)))
      failed.insert(&cell);
  }
  const Findings& findings = gathered.finish();
  session.report(findings);
  if (!failed.empty()) return failed;
  if (request.compiling.deny_warnings &&
      (has_warnings(findings.diagnostics) || has_warnings(selection.workspace->diagnostics))) {
    throw Failure{
        diagnose(NoCode, "nothing was written, as there are warnings and --deny-warnings is set")};
  }
  if (request.fetching.locked && selection.workspace->new_lock) throw Failure{lock_error()};
  return failed;
}

}  // namespace wowlua::workbench
