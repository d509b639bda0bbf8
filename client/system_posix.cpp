#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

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

std::optional<std::string> command_output(const char* command) {
  // NOLINTNEXTLINE(bugprone-command-processor): every command is a literal of ours
  FILE* pipe = popen((std::string("{ ") + command + "; } 2>/dev/null").c_str(), "r");
  if (pipe == nullptr) return std::nullopt;
  std::string text;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) text += static_cast<char>(c);
  return pclose(pipe) == 0 ? std::optional(text) : std::nullopt;
}

std::string read_clipboard() {
  const std::optional<std::string> text = command_output(
      "wl-paste || xclip -o -selection clipboard || pbpaste || powershell.exe -NoProfile "
      "Get-Clipboard");
  if (!text) throw std::runtime_error("cannot read the clipboard; install wl-clipboard or xclip");
  return *text;
}

}  // namespace wowlua
