#include <spawn.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <system_error>
#include <thread>

#include "connection.h"
#include "endpoint.h"

namespace wowlua {
namespace {

using namespace std::chrono_literals;

// `input` becomes its standard input, unless it is negative.
pid_t spawn_daemon(std::string home, std::string mode, int input) {
  std::string program = daemon_program();
  std::array<char*, 4> arguments = {program.data(), home.data(), mode.data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (input >= 0) posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  pid_t child = 0;
  const int failure =
      posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    throw std::system_error(failure, std::generic_category(), "cannot start " + program);
  return child;
}

bool succeeds(pid_t child) {
  int status = 0;
  return waitpid(child, &status, 0) != child || status == 0;
}

}  // namespace

const std::string& daemon_program() {
  static const std::string path = [] {
    const std::string self = this_program();
    return self.substr(0, self.rfind('/')) + "/wowluad";
  }();
  return path;
}

std::unique_ptr<Connection> Connection::find(const std::string& home) {
  sockaddr_un address{.sun_family = AF_UNIX};
  endpoint(home, daemon_program()).copy(address.sun_path, sizeof address.sun_path - 1);
  auto connection = std::make_unique<Connection>(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), 0);
  if (connect(connection->socket_, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    return nullptr;
  }
  return connection;
}

std::unique_ptr<Connection> Connection::find_or_start(const std::string& home) {
  if (auto connection = find(home)) return connection;
  // A new one gives way to one that holds the lock, which is either starting or still flushing.
  for (auto pause = 1ms; pause < 2s; pause += pause / 4 + 1ms) {
    if (!succeeds(spawn_daemon(home, "daemon", -1))) break;
    if (auto connection = find(home)) return connection;
    std::this_thread::sleep_for(pause);
  }
  throw std::runtime_error("the daemon does not start; --no-daemon builds without it");
}

std::unique_ptr<Connection> Connection::run_once(const std::string& home, bool use_cache) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "socketpair");
  }
  const pid_t child = spawn_daemon(home, use_cache ? "once" : "once-uncached", ends[1]);
  close(ends[1]);
  return std::make_unique<Connection>(ends[0], child);
}

Connection::~Connection() {
  close(socket_);
  if (child_ != 0) succeeds(child_);
}

void Connection::send(std::string_view bytes) const {
  for (ssize_t sent = 0; !bytes.empty(); bytes.remove_prefix(static_cast<size_t>(sent))) {
    sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0) return;
  }
}

std::optional<std::string> Connection::read_line() {
  size_t end = buffer_.find('\n', taken_);
  while (end == std::string::npos) {
    buffer_.erase(0, taken_);
    taken_ = 0;
    std::array<char, 16384> part;
    const ssize_t count = read(socket_, part.data(), part.size());
    if (count <= 0) return std::nullopt;
    const size_t searched = buffer_.size();
    end = buffer_.append(part.data(), static_cast<size_t>(count)).find('\n', searched);
  }
  std::string line = buffer_.substr(taken_, end - taken_);
  taken_ = end + 1;
  return line;
}

}  // namespace wowlua
