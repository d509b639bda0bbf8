// The client's side of the commands that involve a daemon.

#include <chrono>
#include <functional>
#include <stdexcept>
#include <thread>

#include "connection.h"
#include "handlers.h"
#include "retries.h"
#include "surroundings.h"

namespace wowlua::client {
namespace {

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

// Starts no daemon and replaces none, whatever its version. False if none has answered.
bool ask_running_daemon(const protocol::Request& request, Connection* connection,
                        Terminal& terminal) {
  if (connection == nullptr) return false;
  const Outcome outcome = converse(*connection, protocol::encode(request), terminal);
  if (outcome.crashed) terminal.show_lost_daemon("the next command starts another");
  return outcome.exit.has_value();
}

// Asks one daemon after another, until one answers or Retries says that it is of no use.
int ask_until_answered(const protocol::Request& request, Terminal& terminal,
                       const std::function<std::unique_ptr<Connection>()>& connect) {
  const std::string line = protocol::encode(request);
  if (line.size() > protocol::kLargestMessage)
    throw std::runtime_error("the input is over the limit of 16 MiB");
  for (Retries retries;;) {
    const std::unique_ptr<Connection> connection = connect();
    const std::string hello =
        protocol::encode(protocol::Hello{system::program_identity(daemon_program())});
    const Outcome outcome = converse(*connection, hello + line, terminal);
    if (outcome.exit) return *outcome.exit;
    // A daemon that says goodbye has answered all that it began, so only a crash leaves a doubt.
    if (outcome.crashed && !find_command(request.command)->has(Command::kRepeatable)) {
      terminal.show_lost_daemon("the command may have been carried out, so it is not sent again");
      return protocol::kInternalError;
    }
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

int run_in_daemon(const Command& command, Arguments& arguments, Terminal& terminal) {
  const std::string home = add_surroundings(arguments);
  arguments.request.progress = terminal.shows_progress();
  if (command.has(Command::kNeedsRunningDaemon)) {
    if (ask_running_daemon(arguments.request, Connection::find(home).get(), terminal))
      return protocol::kSuccess;
    terminal.show(protocol::Output{
        "no daemon is running\n",
        protocol::record({{"type", std::string("daemon")}, {"running", false}}) + "\n"});
    return protocol::kUserError;
  }
  return ask_until_answered(arguments.request, terminal, [&] {
    if (command.scope == Command::Scope::Service) {
      // A running daemon has part of the cache in its memory, so it is the one to ask.
      std::unique_ptr<Connection> running = Connection::find(home);
      return running ? std::move(running) : Connection::run_once(home, true);
    }
    return arguments.no_daemon ? Connection::run_once(home, !arguments.no_cache)
                               : Connection::find_or_start(home);
  });
}

int run_daemon_start(Arguments& arguments, Terminal& terminal) {
  const std::string home = add_surroundings(arguments);
  arguments.request.command = "daemon/status";
  return ask_until_answered(arguments.request, terminal,
                            [&] { return Connection::find_or_start(home); });
}

int run_daemon_stop(Arguments& arguments, Terminal& terminal) {
  const std::unique_ptr<Connection> connection = Connection::find(add_surroundings(arguments));
  arguments.request.command = protocol::kStopMethod;
  const bool answered = ask_running_daemon(arguments.request, connection.get(), terminal);
  // The connection closes when the process has ended.
  while (answered && connection->read_line()) {
  }
  terminal.show(
      protocol::Status{"Stopped", answered ? "the daemon" : "nothing: no daemon is running"});
  return protocol::kSuccess;
}

}  // namespace wowlua::client
