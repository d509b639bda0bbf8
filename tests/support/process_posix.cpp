#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <utility>

#include "tests/support/process.h"

namespace wowlua::test {
namespace {

std::array<int, 2> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::runtime_error("no pipe");
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  return ends;
}

std::vector<char*> pointers(std::vector<std::string>& strings) {
  std::vector<char*> result;
  result.reserve(strings.size() + 1);
  for (std::string& each : strings) result.push_back(each.data());
  result.push_back(nullptr);
  return result;
}

}  // namespace

struct Process::State {
  int out;
  int err;
};

void Process::start(const Launch& launch) {
  const auto in = make_pipe();
  const auto out = make_pipe();
  const auto err = make_pipe();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err[1], STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, launch.directory.c_str());
  std::vector<std::string> arguments = launch.arguments;
  std::vector<std::string> environment = launch.environment;
  const int failure = posix_spawnp(&id_, arguments[0].c_str(), &actions, nullptr,
                                   pointers(arguments).data(), pointers(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  const bool fed = write(in[1], launch.input.data(), launch.input.size()) >= 0;
  for (const int end : {in[0], in[1], out[1], err[1]}) close(end);
  state_ = std::make_shared<State>(State{out[0], err[0]});
  if (failure != 0 || !fed) throw std::runtime_error("cannot run " + arguments[0]);
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  wait();
}

bool Process::pump(int timeout_ms) {
  std::array<pollfd, 2> waits = {{{state_->out, POLLIN}, {state_->err, POLLIN}}};
  if ((state_->out < 0 && state_->err < 0) || poll(waits.data(), waits.size(), timeout_ms) <= 0)
    return false;
  const auto take = [](const pollfd& wait, int& descriptor, std::string& text) {
    if (wait.revents == 0) return;
    std::array<char, 65536> part;
    const ssize_t count = read(descriptor, part.data(), part.size());
    if (count > 0) text.append(part.data(), static_cast<size_t>(count));
    if (count <= 0) close(std::exchange(descriptor, -1));
  };
  take(waits[1], state_->err, result_.err);
  take(waits[0], state_->out, result_.out);
  return true;
}

Finished Process::wait() {
  while (pump(kHungMs)) {
  }
  if (state_->out >= 0 || state_->err >= 0) kill(id_, SIGKILL);
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  result_.exit = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  count_lost_daemon();
  return result_;
}

void kill_process(int id) {
  ++daemon_deaths.intended;
  kill(id, SIGKILL);
}

}  // namespace wowlua::test
