#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

#include "tests/support/process.h"

namespace wowlua::test {
namespace {

namespace fs = std::filesystem;

std::array<int, 2> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("no pipe");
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

Process::Process(const Launch& launch) {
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
  for (const std::string name : {"PATH", "ASAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    if (const char* value = std::getenv(name.c_str())) environment.push_back(name + '=' + value);
  }
  const int failure = posix_spawnp(&id_, arguments[0].c_str(), &actions, nullptr,
                                   pointers(arguments).data(), pointers(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  const bool fed = write(in[1], launch.input.data(), launch.input.size()) >= 0;
  for (const int end : {in[0], in[1], out[1], err[1]}) close(end);
  out_ = out[0];
  err_ = err[0];
  if (failure != 0 || !fed) throw std::runtime_error("cannot run " + arguments[0]);
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  wait();
}

bool Process::pump(int timeout_ms) {
  std::array<pollfd, 2> waits = {{{out_, POLLIN}, {err_, POLLIN}}};
  if ((out_ < 0 && err_ < 0) || poll(waits.data(), waits.size(), timeout_ms) <= 0) return false;
  const auto take = [](const pollfd& wait, int& descriptor, std::string& text) {
    if (wait.revents == 0) return;
    std::array<char, 65536> part;
    const ssize_t count = read(descriptor, part.data(), part.size());
    if (count > 0) text.append(part.data(), static_cast<size_t>(count));
    if (count <= 0) close(std::exchange(descriptor, -1));
  };
  take(waits[1], err_, result_.err);
  take(waits[0], out_, result_.out);
  return true;
}

std::optional<std::string> Process::read_line(int timeout_ms) {
  while (result_.out.find('\n') == std::string::npos) {
    if (!pump(timeout_ms)) return std::nullopt;
  }
  std::string line = result_.out.substr(0, result_.out.find('\n'));
  result_.out.erase(0, line.size() + 1);
  return line;
}

Finished Process::wait() {
  constexpr int kHungMs = 120000;
  while (pump(kHungMs)) {
  }
  if (out_ >= 0 || err_ >= 0) kill(id_, SIGKILL);
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  result_.exit = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return result_;
}

std::string make_temporary_folder() {
  std::string path = fs::temp_directory_path() / "wowlua-test-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) throw std::runtime_error("no temporary folder");
  return fs::canonical(path);
}

void put_file(const std::string& path, std::string_view bytes) {
  fs::create_directories(fs::path(path).parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
}

std::string get_file(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

Tree get_tree(const std::string& folder) {
  Tree tree;
  if (!fs::exists(folder)) return tree;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file())
      tree[entry.path().lexically_relative(folder)] = get_file(entry.path());
  }
  return tree;
}

}  // namespace wowlua::test
