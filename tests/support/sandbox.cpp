#include "tests/support/sandbox.h"

#include <nlohmann/json.hpp>

#include "connection.h"
#include "disk/disk.h"
#include "support/path.h"
#include "support/text.h"
#include "tests/support/test.h"
#include "utf8_path.h"

namespace wowlua::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

Built parse(const Finished& finished) {
  Built built{.exit = finished.exit, .diagnostics = finished.err};
  for (const std::string_view line : split(finished.err, "\n")) {
    const Json code = Json::parse(line).at("code");
    if (code.is_string()) built.codes.push_back(code);
  }
  for (const std::string_view line : split(finished.out, "\n")) {
    const Json record = Json::parse(line);
    if (record.at("type") != "summary") continue;
    built.ok = record.at("ok");
    built.written = record.at("written");
    built.removed = record.at("removed");
    for (const Json& output : record.at("outputs")) {
      built.id = output.at("build");
      built.path = output.at("path");
    }
    for (const auto& pass : record.at("passes").items()) {
      if (pass.value().at("ran") != 0) built.ran[pass.key()] = pass.value().at("ran");
      built.reused[pass.key()] = pass.value().at("reused");
    }
  }
  return built;
}

// The errors and warnings in full, with `folder` taken out of them. Notes are left aside, as they
// tell of the cache, the watcher and backups.
Words errors_and_warnings(const Built& built, const std::string& folder) {
  Words lines;
  for (const std::string_view line : split(built.diagnostics, "\n")) {
    if (Json::parse(line).at("severity") == "note") continue;
    std::string& kept = lines.emplace_back(line);
    for (size_t at = 0; (at = kept.find(folder, at)) != std::string::npos;) {
      kept.erase(at, folder.size());
    }
  }
  return lines;
}

}  // namespace

Sandbox::Sandbox(const Tree& files) : root_(make_temporary_folder()) {
  fs::create_directories(at());
  for (const auto& [path, bytes] : files) write(path, bytes);
}

Sandbox::~Sandbox() {
  fs::create_directories(at());
  wowlua("daemon stop");
  look_for_dead_daemon();
  const bool died = found_dead_daemon_ || daemon_deaths.reported != reported_before_;
  if (died && daemon_deaths.intended == intended_before_) FAIL_CHECK("a daemon died in this test");
  disk::remove_tree(root_);
}

// One that dies between two commands is replaced without a word, but it leaves its socket and its
// lock behind. Windows has neither file.
void Sandbox::look_for_dead_daemon() const {
  const std::string socket = system::endpoint(at("../home"), client::daemon_program());
  const auto is_there = [&] {
    std::error_code none;
    return fs::exists(socket + ".lock", none) && fs::exists(socket, none);
  };
  if (!kAnyFileName || !is_there()) return;
  // No daemon starts or ends while this is held.
  const disk::Handle turn = disk::lock_folder(std::string(parent_path(socket)));
  if (is_there() && !client::Connection::find(at("../home"))) found_dead_daemon_ = true;
}

std::string Sandbox::at(const std::string& path) const {
  return (system::utf8_path(root_) / "checkout" / system::utf8_path(path))
      .lexically_normal()
      .generic_string();
}

bool Sandbox::has(const std::string& path) const {
  return disk::link_status(at(path)).kind != disk::Kind::Missing;
}

void Sandbox::link(const std::string& path, const std::string& target) const {
  if (const std::error_code failure = disk::make_link(target, at(path)))
    throw std::system_error(failure, path);
}

Words Sandbox::names(const std::string& folder) const {
  Words names;
  for (const auto& file : tree(folder)) names.push_back(file.first);
  return names;
}

Launch Sandbox::launch(const std::string& arguments, const std::string& folder) const {
  look_for_dead_daemon();
  Launch launch{{wowlua_program()},
                at(folder),
                {"HOME=" + root_, "USERPROFILE=" + root_, "WOWLUA_HOME=" + at("../home"),
                 "WOWLUA_WOW_PATH=" + at("../game")}};
  for (const std::string_view word : split(arguments, " ")) launch.arguments.emplace_back(word);
  return launch;
}

Finished Sandbox::wowlua(const std::string& arguments, const std::string& input) const {
  Launch with_input = launch(arguments);
  with_input.input = input;
  return run(with_input);
}

Built Sandbox::json(const std::string& arguments, const std::string& folder) const {
  return parse(run(launch(arguments + " --message-format json", folder)));
}

int Sandbox::daemon_id() const {
  return Json::parse(wowlua("daemon status --message-format json").out).value("pid", 0);
}

bool Sandbox::equals_clean(const Built& built, const std::string& arguments,
                           Expect expected) const {
  fs::remove_all(at("../clean"));
  fs::copy(at("../checkout"), at("../clean"), fs::copy_options::recursive);
  fs::remove_all(at("../clean/dist"));
  const Built clean = json(arguments + " --no-daemon --no-cache", "../clean");
  const std::string profile = fs::path(built.path).parent_path().generic_string();
  UNSCOPED_INFO("this build said:\n" << built.diagnostics << "a clean one:\n" << clean.diagnostics);
  return built.ok == (expected == Expect::Success) && clean.exit == built.exit &&
         clean.id == built.id &&
         errors_and_warnings(clean, at("../clean")) ==
             errors_and_warnings(built, at("../checkout")) &&
         (!built.ok || tree("../clean/" + profile) == tree(profile));
}

std::string Sandbox::play(const std::string& toc, const std::string& client) const {
  const Finished finished =
      run({{"lua5.1", SOURCE_DIR "/tests/support/client.lua", at(toc), client}});
  return finished.out + finished.err;
}

Watching::Watching(const Sandbox& sandbox, const std::string& arguments)
    : sandbox_(sandbox), process_(sandbox.launch(arguments + " --message-format json")) {}

std::optional<Built> Watching::next(int timeout_ms) {
  const std::optional<std::string> line = process_.read_line(timeout_ms);
  if (!line) return std::nullopt;
  const std::string diagnostics = process_.errors().substr(diagnostics_read_);
  diagnostics_read_ += diagnostics.size();
  return parse({0, *line, diagnostics});
}

bool Watching::delivers(const std::string& path, const std::string& bytes) {
  while (next()) {
    if (sandbox_.read(path) == bytes && sandbox_.has(path) != bytes.empty()) return true;
  }
  return false;
}

}  // namespace wowlua::test
