#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "child.h"
#include "system.h"

extern "C" char** environ;

namespace wowlua::client {

void prepare_streams() {
  // Our socket would get the number of a closed stream, and with it all that we print. What takes
  // the place here cannot be written, just like a closed one.
  std::array<pollfd, 3> streams{{{STDIN_FILENO}, {STDOUT_FILENO}, {STDERR_FILENO}}};
  poll(streams.data(), streams.size(), 0);
  for (const pollfd& stream : streams) {
    if ((stream.revents & POLLNVAL) != 0 && fcntl(stream.fd, F_GETFD) < 0)
      open("/dev/null", O_RDONLY);
  }
}

std::error_code print(FILE* stream, std::string_view text) {
  pollfd room{fileno(stream), POLLOUT};
  while (!text.empty()) {
    const ssize_t count = write(room.fd, text.data(), text.size());
    if (count >= 0) {
      text.remove_prefix(static_cast<size_t>(count));
    } else if (errno == EAGAIN) {
      poll(&room, 1, -1);  // another program has made the shared pipe non-blocking
    } else if (errno != EINTR) {
      return {errno, std::generic_category()};
    }
  }
  return {};
}

bool errors_go_to_terminal() { return isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb"; }

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::vector<std::string> whole_environment() {
  std::vector<std::string> variables;
  for (char** each = environ; *each != nullptr; ++each) variables.emplace_back(*each);
  return variables;
}

std::string user_home() { return environment("HOME"); }

uint32_t current_umask() {
  const mode_t mask = umask(0);
  umask(mask);
  return mask;
}

std::string read_clipboard() {
  for (const std::vector<std::string>& reader :
       {std::vector<std::string>{"wl-paste"},
        {"xclip", "-o", "-selection", "clipboard"},
        {"pbpaste"},
        {"powershell.exe", "-NoProfile", "Get-Clipboard"}}) {
    system::ChildResult result = system::run_child({reader, ".", whole_environment()});
    if (result.ok) return std::move(result.out);
  }
  throw std::runtime_error("cannot read the clipboard; install wl-clipboard or xclip");
}

}  // namespace wowlua::client
