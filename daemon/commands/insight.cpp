#include "commands/insight.h"

#include <fmt/core.h>

#include <chrono>

#include "disk/disk.h"
#include "support/path.h"
#include "syntax/verify.h"

namespace wowlua {

protocol::Output explain_runs(const std::vector<PassRun>& runs) {
  protocol::Output output;
  for (const PassRun& run : runs) {
    const std::string pass(kPassNames[static_cast<size_t>(run.pass)]);
    output.text += fmt::format("{:<8} {}: {}\n", pass, run.subject,
                               run.cause.empty() ? "not in the cache" : run.cause + " changed");
    output.json += protocol::record({{"type", std::string("why")},
                                     {"pass", pass},
                                     {"subject", run.subject},
                                     {"changed", run.cause}}) +
                   "\n";
  }
  return output;
}

protocol::Output measure(const Image& addon, const std::string& root) {
  int64_t bytes = 0;
  int64_t lua_files = 0;
  int64_t lua_bytes = 0;
  std::chrono::nanoseconds compiling{};
  for (const auto& [path, content] : addon.files) {
    std::string text;
    for (const Piece& piece : content.pieces) text += piece.bytes();
    const size_t size =
        content.copy_of.empty() ? text.size() : disk::status(join_path(root, content.copy_of)).size;
    bytes += static_cast<int64_t>(size);
    if (!has_extension(path, ".lua") || !content.copy_of.empty()) continue;
    ++lua_files;
    lua_bytes += static_cast<int64_t>(size);
    const auto start = std::chrono::steady_clock::now();
    verify(text, false);
    compiling += std::chrono::steady_clock::now() - start;
  }
  const int64_t files = std::ssize(addon.files);
  const int64_t microseconds = compiling.count() / 1000;
  return {fmt::format("files:     {} ({} bytes)\nLua files: {} ({} bytes)\n"
                      "Lua 5.1 compiles them in {:.1f} ms\n",
                      files, bytes, lua_files, lua_bytes, static_cast<double>(microseconds) / 1000),
          protocol::record({{"type", std::string("stats")},
                            {"files", files},
                            {"bytes", bytes},
                            {"lua_files", lua_files},
                            {"lua_bytes", lua_bytes},
                            {"compile_us", microseconds}}) +
              "\n"};
}

void write_report_file(Build& build, const protocol::Request& request) {
  const std::string path = disk::real_path(disk::absolute(request.report, request.directory));
  // A slip of the shell's completion must not cost the author a source file.
  const std::optional<std::string> old = disk::read_file(path);
  if (old && !old->empty() && old->find(kReportMark) == std::string::npos) {
    throw Failure{error("E4331", path + " exists, and is not a report", {}, "choose another name")};
  }
  const Hashed<LoadedProject> loaded = build.load();
  const Project& project = *loaded->project;
  const std::string title = fmt::format("{} {} {}", project.name, project.profile.name, build.id());
  const std::string page = write_report(title, build.sizes());
  if (page != old) disk::write_file(path, page, request.umask);
}

}  // namespace wowlua
