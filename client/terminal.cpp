#include "terminal.h"

#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "system.h"

namespace wowlua::client {
namespace {

using std::to_string;

constexpr const char* kClearLine = "\r\x1b[K";

std::string count_of(uint64_t count, const char* noun) {
  return to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string duration(double ms) {
  const long tenths = std::lround(ms * 10);
  return to_string(tenths / 10) + (tenths < 1000 ? "." + to_string(tenths % 10) : "") + " ms";
}

std::string work_done(const protocol::Summary& summary) {
  uint64_t ran = 0;
  uint64_t reused = 0;
  for (const protocol::Summary::PassCount& count : summary.passes) {
    ran += count.ran;
    reused += count.reused;
  }
  return count_of(summary.written, "file") + " written, " +
         (summary.removed == 0 ? "" : to_string(summary.removed) + " removed, ") +
         to_string(reused) + " of " + count_of(ran + reused, "result") + " reused";
}

}  // namespace

Terminal::Terminal(const Arguments& arguments)
    : format_(arguments.format),
      quiet_(arguments.quiet || format_ == MessageFormat::Json),
      verbose_(arguments.verbose),
      shows_progress_(!quiet_ && errors_go_to_terminal()),
      style_{arguments.color == "always" ||
             (arguments.color == "auto" && environment("NO_COLOR").empty() &&
              errors_go_to_terminal())},
      hides_notes_(arguments.quiet) {}

void Terminal::show(const protocol::Diagnostic& diagnostic) {
  if (diagnostic.severity == "error") ++errors_;
  if (diagnostic.severity == "warning") ++warnings_;
  if (diagnostic.severity != "note" || !hides_notes_)
    print_error(render(diagnostic, format_, style_));
}

void Terminal::show(const protocol::Status& status) {
  if (!quiet_) print_error(render(status, style_));
}

void Terminal::show(const protocol::Output& output) {
  print_result(format_ == MessageFormat::Json && !output.json.empty() ? output.json : output.text);
}

void Terminal::show(const protocol::Progress& progress) {
  std::string line =
      render(protocol::Status{"Building", progress.what + " " + to_string(progress.done) + "/" +
                                              to_string(progress.total)},
             style_);
  line.pop_back();
  print_error(line);
  progress_visible_ = true;
}

void Terminal::show(const protocol::Summary& summary) {
  if (format_ == MessageFormat::Json) return print_result(protocol::record(summary) + "\n");
  for (const protocol::Summary::PassCount& count :
       verbose_ ? summary.passes : decltype(summary.passes){}) {
    show(protocol::Status{count.pass,
                          to_string(count.ran) + " ran, " + to_string(count.reused) + " reused"});
  }
  const std::string counts = take_counts();
  if (!summary.ok) return show(protocol::Status{"Failed", "with " + counts});
  if (summary.outputs.empty()) return;
  const protocol::Summary::Addon& first = summary.outputs[0];
  const std::string what = summary.outputs.size() == 1 ? first.path + " (build " + first.build + ")"
                                                       : count_of(summary.outputs.size(), "folder");
  show(protocol::Status{"Built", what + " in " + duration(summary.ms) + ": " + work_done(summary) +
                                     (counts.empty() ? "" : "; " + counts)});
}

void Terminal::show(const protocol::Done& done) {
  const std::string counts = take_counts();
  if (counts.empty()) return;
  show(protocol::Status{done.exit == protocol::kSuccess ? "Finished" : "Failed", "with " + counts});
}

void Terminal::show_lost_daemon(const std::string& consequence) {
  show(protocol::Diagnostic{.severity = "warning",
                            .code = "W4360",
                            .message = "the daemon ended without warning; " + consequence,
                            .help = "unless it was killed or has just been updated, this is a "
                                    "fault in wowlua; please report it"});
  errors_ = warnings_ = 0;  // they belong to no build that will be summed up
  flush();
}

std::string Terminal::take_counts() {
  std::string text = errors_ == 0 ? "" : count_of(errors_, "error");
  if (warnings_ != 0) text += (text.empty() ? "" : " and ") + count_of(warnings_, "warning");
  errors_ = warnings_ = 0;
  return text;
}

void Terminal::print_error(const std::string& text) {
  if (std::exchange(progress_visible_, false)) pending_ += kClearLine;
  pending_ += text;
}

void Terminal::print_result(const std::string& text) {
  print_error("");
  flush();
  if (text.empty()) return;
  if (const std::error_code failure = print(stdout, text)) {
    throw std::runtime_error("cannot write to standard output: " + failure.message());
  }
}

void Terminal::flush() {
  // A failure to write here has nowhere to be reported.
  if (!pending_.empty()) std::ignore = print(stderr, pending_);
  pending_.clear();
}

}  // namespace wowlua::client
