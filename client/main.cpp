#include <algorithm>
#include <stdexcept>
#include <thread>

#include "codes.h"
#include "connection.h"
#include "endpoint.h"
#include "retries.h"
#include "surroundings.h"
#include "system.h"
#include "terminal.h"

namespace wowlua {
namespace {

using protocol::Output;

int explain(std::string wanted, Terminal& terminal) {
  std::ranges::transform(wanted, wanted.begin(), ::toupper);
  std::string text;
  for (const Code& code : all_codes()) {
    if (!wanted.empty() && code.name != wanted) continue;
    text.append(code.name).append(": ").append(code.title).append("\n");
    if (!wanted.empty()) text.append("\n").append(code.text).append("\n");
  }
  if (text.empty())
    throw std::runtime_error("there is no code " + wanted + "; `wowlua explain` lists them");
  terminal.show(Output{text});
  return protocol::kSuccess;
}

struct Outcome {
  std::optional<int> exit;  // none if the daemon went away first
  bool crashed = false;     // it did so without a goodbye
  size_t builds = 0;        // that it got to the end of
};

Outcome converse(Connection& connection, const std::string& lines, Terminal& terminal) {
  connection.send(lines);
  Outcome outcome{.crashed = true};
  while (const std::optional<std::string> line = connection.read_line()) {
    const protocol::Reply reply = protocol::decode_reply(*line);
    std::visit([&](const auto& each) { terminal.show(each); }, reply);
    if (!connection.has_line()) terminal.flush();
    if (std::holds_alternative<protocol::Summary>(reply)) ++outcome.builds;
    if (std::holds_alternative<protocol::Goodbye>(reply)) outcome.crashed = false;
    if (const auto* done = std::get_if<protocol::Done>(&reply)) {
      return {.exit = static_cast<int>(done->exit)};
    }
  }
  return outcome;
}

// These two start no daemon and replace none, whatever its version.
int ask_running_daemon(const protocol::Request& request, const std::string& home,
                       Terminal& terminal) {
  const bool stops = request.command == "daemon/stop";
  const std::unique_ptr<Connection> connection = Connection::find(home);
  const Outcome outcome =
      connection ? converse(*connection, protocol::encode(request), terminal) : Outcome();
  if (outcome.crashed) terminal.show_lost_daemon("the next command starts another");
  const bool answered = outcome.exit.has_value();
  if (stops) {
    while (answered && connection->read_line()) {
    }
    terminal.show(
        protocol::Status{"Stopped", answered ? "the daemon" : "nothing: no daemon is running"});
  } else if (!answered) {
    terminal.show(
        Output{"no daemon is running\n",
               protocol::record({{"type", std::string("daemon")}, {"running", false}}) + "\n"});
  }
  return stops || answered ? protocol::kSuccess : protocol::kUserError;
}

std::unique_ptr<Connection> connect(const Arguments& arguments, const std::string& home) {
  const std::string& command = arguments.request.command;
  if (command.starts_with("cache/") || command == "doctor") {
    // A running daemon has part of the cache in its memory, but none is started for this.
    std::unique_ptr<Connection> running = Connection::find(home);
    return running ? std::move(running) : Connection::run_once(home, true);
  }
  if (arguments.no_daemon && command != "daemon/status") {
    return Connection::run_once(home, !arguments.no_cache);
  }
  return Connection::find_or_start(home);
}

int run(Arguments& arguments, Terminal& terminal) {
  protocol::Request& request = arguments.request;
  if (request.command == "explain") return explain(arguments.code, terminal);
  if (request.command == "completions") {
    terminal.show(Output{completion_script(outline_program(), arguments.shell)});
    return protocol::kSuccess;
  }
  if (request.command == "new") {
    terminal.show(protocol::Status{"Created", create_package(arguments.package)});
    return protocol::kSuccess;
  }
  const std::string home = add_surroundings(arguments);
  request.progress = terminal.shows_progress();
  if (request.command == "daemon/status" || request.command == "daemon/stop") {
    return ask_running_daemon(request, home, terminal);
  }
  if (request.command == "daemon/start") request.command = "daemon/status";

  const std::string line = protocol::encode(request);
  if (line.size() > protocol::kLargestMessage)
    throw std::runtime_error("the input is over the limit of 16 MiB");
  for (Retries retries;;) {
    const std::unique_ptr<Connection> connection = connect(arguments, home);
    const std::string hello = protocol::encode(protocol::Hello{program_identity(daemon_program())});
    const Outcome outcome = converse(*connection, hello + line, terminal);
    if (outcome.exit) return *outcome.exit;
    if (!retries.allow_another(request.watch ? outcome.builds : 0)) break;
    if (outcome.crashed) terminal.show_lost_daemon("asking a new one");
    // One that is dying may still take a connection.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  terminal.show(protocol::Diagnostic{.severity = "error",
                                     .message = "the daemon keeps ending without an answer",
                                     .help = "this is a fault in wowlua; please report it"});
  return protocol::kInternalError;
}

}  // namespace
}  // namespace wowlua

int main(int count, char** values) {
  wowlua::prepare_streams();
  wowlua::Arguments arguments;
  if (const std::optional<int> exit = parse_arguments(count, values, arguments)) return *exit;
  wowlua::Terminal terminal(arguments);
  try {
    return wowlua::run(arguments, terminal);
  } catch (const std::runtime_error& failure) {
    terminal.show(wowlua::protocol::Diagnostic{.severity = "error", .message = failure.what()});
    return wowlua::protocol::kUserError;
  }
}
