#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <sstream>
#include <system_error>
#include <thread>

#include "child.h"

namespace wowlua::system {
namespace {

constexpr int kPollMs = 100;

class Pipe {
 public:
  Pipe() {
    if (pipe(ends_.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
    for (const int end : ends_) fcntl(end, F_SETFD, FD_CLOEXEC);
  }
  Pipe(const Pipe&) = delete;
  ~Pipe() {
    close(ends_[0]);
    if (ends_[1] >= 0) close(ends_[1]);
  }

  int reader() const { return ends_[0]; }
  int writer() const { return ends_[1]; }
  void close_writer() {
    close(ends_[1]);
    ends_[1] = -1;
  }

 private:
  std::array<int, 2> ends_{};
};

std::string find_program(const ChildCommand& command) {
  for (const std::string& variable : command.environment) {
    if (!variable.starts_with("PATH=")) continue;
    std::istringstream folders(variable.substr(variable.find('=') + 1));
    for (std::string path; std::getline(folders, path, ':');) {
      if (!path.starts_with('/')) continue;
      if (access(path.append("/" + command.arguments[0]).c_str(), X_OK) == 0) return path;
    }
  }
  return "";
}

std::vector<char*> pointers(const std::vector<std::string>& texts) {
  std::vector<char*> list;
  list.reserve(texts.size() + 1);
  for (const std::string& text : texts) list.push_back(const_cast<char*>(text.c_str()));
  list.push_back(nullptr);
  return list;
}

// Gives an error number.
int spawn(const std::string& program, const ChildCommand& command, const Pipe& out, const Pipe& err,
          pid_t& id) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out.writer(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.writer(), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  // An ssh or credential helper that outlives it must not keep our lock or a client's socket.
#ifdef __APPLE__
  constexpr short kFlags = POSIX_SPAWN_CLOEXEC_DEFAULT;
#else
  constexpr short kFlags = 0;
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
#endif
  const int session = command.is_wanted ? POSIX_SPAWN_SETSID : 0;
  posix_spawnattr_setflags(&attributes,
                           static_cast<short>(kFlags | session | POSIX_SPAWN_SETSIGDEF));
  const int failure =
      posix_spawn(&id, program.c_str(), &actions, &attributes, pointers(command.arguments).data(),
                  pointers(command.environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return failure;
}

void take_output(pollfd& from, std::string& text) {
  if (from.revents == 0) return;
  std::array<char, 16384> buffer{};
  const ssize_t size = read(from.fd, buffer.data(), buffer.size());
  if (size > 0) text.append(buffer.data(), static_cast<size_t>(size));
  if (size == 0 || (size < 0 && errno != EINTR)) from.fd = -1;
}

// The child is left unreaped, so that its id still names its process group.
bool has_exited(pid_t id) {
  siginfo_t state{};
  return waitid(P_PID, static_cast<id_t>(id), &state, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         state.si_pid != 0;
}

}  // namespace

ChildResult run_child(const ChildCommand& command) {
  const std::string program = find_program(command);
  if (program.empty())
    return {.err = command.arguments[0] + " is not installed, or not on the PATH"};
  Pipe out;
  Pipe err;
  pid_t id = 0;
  if (const int failure = spawn(program, command, out, err, id)) {
    return {.err = "cannot run " + program + ": " + std::generic_category().message(failure)};
  }
  out.close_writer();
  err.close_writer();

  ChildResult result;
  int status = -1;
  bool ended = false;
  std::array<pollfd, 2> pipes{{{out.reader(), POLLIN}, {err.reader(), POLLIN}}};
  for (std::chrono::microseconds pause(20); !ended;) {
    if (command.is_wanted && !command.is_wanted()) {
      kill(-id, SIGKILL);
      result.cancelled = true;
      break;
    }
    if (pipes[0].fd < 0 && pipes[1].fd < 0) {
      // Its exit usually follows at once, but a child may also close its output and go on.
      ended = has_exited(id);
      if (!ended) std::this_thread::sleep_for(pause);
      pause = std::min<std::chrono::microseconds>(pause * 2, std::chrono::milliseconds(kPollMs));
    } else if (poll(pipes.data(), pipes.size(), kPollMs) > 0) {
      take_output(pipes[0], result.out);
      take_output(pipes[1], result.err);
    } else {
      // A shared ssh connection holds the pipes long after git has gone.
      ended = has_exited(id) && poll(pipes.data(), pipes.size(), 0) == 0;
    }
  }
  while (waitpid(id, &status, 0) < 0 && errno == EINTR) {
  }
  result.ok = status == 0 && !result.cancelled;
  return result;
}

}  // namespace wowlua::system
