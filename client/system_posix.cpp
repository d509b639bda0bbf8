#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "child.h"
#include "system.h"

extern "C" char** environ;

namespace wowlua {

void prepare_streams() {}

void print(FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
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
    ChildResult result = run_child({reader, ".", whole_environment()});
    if (result.ok) return std::move(result.out);
  }
  throw std::runtime_error("cannot read the clipboard; install wl-clipboard or xclip");
}

}  // namespace wowlua
