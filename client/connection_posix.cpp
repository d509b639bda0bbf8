#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "connection.h"

extern "C" char** environ;

namespace wowlua::client {
namespace {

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

std::unique_ptr<Connection> Connection::open(const std::string& endpoint) {
  sockaddr_un address{.sun_family = AF_UNIX};
  endpoint.copy(address.sun_path, sizeof address.sun_path - 1);
  const int stream = socket(AF_UNIX, SOCK_STREAM, 0);
  auto connection = std::make_unique<Connection>(stream);
  if (connect(stream, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) return nullptr;
  return connection;
}

bool Connection::start_daemon(const std::string& home) {
  return succeeds(spawn_daemon(home, "daemon", -1));
}

std::unique_ptr<Connection> Connection::start_child(const std::string& home, const char* mode) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "socketpair");
  }
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  const pid_t child = spawn_daemon(home, mode, ends[1]);
  close(ends[1]);
  return std::make_unique<Connection>(ends[0], child);
}

Connection::~Connection() {
  close(static_cast<int>(stream_));
  if (child_ != -1) succeeds(static_cast<pid_t>(child_));
}

void Connection::send(std::string_view bytes) const {
  for (ssize_t sent = 0; !bytes.empty(); bytes.remove_prefix(static_cast<size_t>(sent))) {
    sent = ::send(static_cast<int>(stream_), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0) return;
  }
}

std::string Connection::receive() const {
  std::array<char, 16384> part;
  const ssize_t count = read(static_cast<int>(stream_), part.data(), part.size());
  return {part.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))};
}

}  // namespace wowlua::client
