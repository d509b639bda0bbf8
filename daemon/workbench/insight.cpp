#include "workbench/insight.h"

#include <chrono>
#include <format>

#include "disk/disk.h"
#include "support/path.h"
#include "support/text.h"
#include "syntax/verify.h"

namespace wowlua::workbench {
namespace {

uint64_t size_of(LiveBuild& live) {
  const pipeline::Image& addon = live.build.addon();
  auto& [version, bytes] = live.size;
  if (std::exchange(version, addon.version) == addon.version) return bytes;
  bytes = 0;
  for (const auto& [path, content] : addon.files) {
    for (const pipeline::Piece& piece : content.pieces) bytes += piece.bytes().size();
    if (!content.copy_of.empty())
      bytes += disk::status(live.view->files.absolute(content.copy_of)).size;
  }
  return bytes;
}

std::vector<std::string> cell_columns(const CellWork& work) {
  const Selected& cell = *work.cell;
  const Hashed<LoadedProject> loaded = cell.build().load();
  if (work.failed || !loaded->project) return {cell.label()};
  std::vector<std::string> flavors;
  for (const FlavorPlan& flavor : loaded->project->flavors)
    flavors.emplace_back(flavor_name(flavor.id));
  const size_t all = work.ran + work.reused;
  return {cell.label(), join(flavors, ","), std::to_string(cell.build().addon().files.size()),
          std::to_string(size_of(*cell.live)),
          std::format("{}%", all == 0 ? 100 : 100 * work.reused / all)};
}

std::string report_path(const protocol::Request& request) {
  return disk::real_path(disk::absolute(request.insight.report, request.directory));
}

Diagnostic no_report_error(const std::string& path, std::string_view what) {
  return diagnose(E4331, std::format("{} {}, and is not a report", path, what), {},
                  "choose another name");
}

// A slip of the shell's completion must not cost the author a file.
std::optional<std::string> read_old_report(const std::string& path) {
  std::optional<std::string> old = disk::read_file(path);
  if (old ? !old->empty() && !old->contains(link::kReportMark)
          : disk::link_status(path).kind != disk::Kind::Missing) {
    throw Failure{no_report_error(path, "exists")};
  }
  return old;
}

}  // namespace

std::vector<protocol::Status> cell_table(const std::vector<CellWork>& cells, bool written) {
  constexpr size_t kTextColumns = 2;
  std::vector<std::vector<std::string>> rows{{"cell", "flavors", "files", "bytes", "reuse"}};
  std::vector<protocol::Status> table(1);
  for (const CellWork& work : cells) {
    rows.push_back(cell_columns(work));
    table.push_back({work.failed ? "Failed" : written ? "Built" : "Checked"});
  }
  for (size_t column = 0; column < rows[0].size(); ++column) {
    size_t width = 0;
    for (const auto& row : rows)
      width = std::max(width, column < row.size() ? row[column].size() : 0);
    for (size_t i = 0; i < rows.size(); ++i) {
      if (column >= rows[i].size()) continue;
      const std::string& text = rows[i][column];
      const std::string padding(rows[i].size() == 1 ? 0 : width - text.size(), ' ');
      table[i]
          .text.append(column == 0 ? "" : "  ")
          .append(column < kTextColumns ? text + padding : padding + text);
    }
  }
  return table;
}

protocol::Output explain_runs(const std::vector<PassRun>& runs) {
  protocol::Output output;
  for (const PassRun& run : runs) {
    const std::string pass(kPassNames[static_cast<size_t>(run.pass)]);
    output.text += std::format("{:<8} {}: {}\n", pass, run.subject,
                               run.cause.empty() ? "not in the cache" : run.cause + " changed");
    output.json += protocol::record({{"type", std::string("why")},
                                     {"pass", pass},
                                     {"subject", run.subject},
                                     {"changed", run.cause}}) +
                   "\n";
  }
  return output;
}

protocol::Output measure(const Selected& cell, bool with_label) {
  const pipeline::Image& addon = cell.build().addon();
  const auto bytes = static_cast<int64_t>(size_of(*cell.live));
  int64_t lua_files = 0;
  int64_t lua_bytes = 0;
  std::chrono::nanoseconds compiling{};
  for (const auto& [path, content] : addon.files) {
    std::string text;
    for (const pipeline::Piece& piece : content.pieces) text += piece.bytes();
    if (!has_extension(path, ".lua") || !content.copy_of.empty()) continue;
    ++lua_files;
    lua_bytes += std::ssize(text);
    const auto start = std::chrono::steady_clock::now();
    syntax::verify(text, false);
    compiling += std::chrono::steady_clock::now() - start;
  }
  const int64_t files = std::ssize(addon.files);
  const int64_t microseconds = compiling.count() / 1000;
  return {
      (with_label ? cell.label() + "\n" : "") +
          std::format("files:     {} ({} bytes)\nLua files: {} ({} bytes)\n"
                      "Lua 5.1 compiles them in {:.1f} ms\n",
                      files, bytes, lua_files, lua_bytes, static_cast<double>(microseconds) / 1000),
      protocol::record({{"type", std::string("stats")},
                        {"addon", cell.member->name},
                        {"profile", cell.profile},
                        {"files", files},
                        {"bytes", bytes},
                        {"lua_files", lua_files},
                        {"lua_bytes", lua_bytes},
                        {"compile_us", microseconds}}) +
          "\n"};
}

void check_report_file(const Selection& selection, Workbench& bench,
                       const protocol::Request& request) {
  const std::string path = report_path(request);
  const Selected& cell = selection.cells[0];
  const Guard guard =
      bench.destinations.write_options(request, *selection.workspace, selection.builds()).guard;
  const std::optional<std::string> old = read_old_report(path);
  if (old && old->empty() && guard.is_protected(path)) {
    throw Failure{no_report_error(path, "is one of the project's files")};
  }
  const std::string own = disk::real_path(own_destination(cell, bench, request).folder());
  if (is_within(own, path) ||
      (is_within(path, own) && cell.build().addon().files.contains(relative_path(path, own)))) {
    throw Failure{no_report_error(path, "is where the addon goes")};
  }
  require_way_to(std::string(parent_path(path)));
}

void write_report_file(pipeline::Build& build, const protocol::Request& request) {
  const std::string path = report_path(request);
  const std::optional<std::string> old = read_old_report(path);
  const Hashed<LoadedProject> loaded = build.load();
  const Project& project = *loaded->project;
  const std::string title = std::format("{} {} {}", project.name, project.profile.name, build.id());
  const std::string page = link::write_report(title, build.sizes());
  if (page != old) disk::write_file(path, page, request.umask);
}

}  // namespace wowlua::workbench
