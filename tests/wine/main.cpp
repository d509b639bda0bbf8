// Under Wine, this stands in for git.exe and the other tools that the tests run. It runs the Linux
// program of its own name, which Wine can start but neither wait for nor give a pipe.
#include <fcntl.h>
#include <io.h>

#include <cstdio>
#include <filesystem>
#include <span>

#include "native_windows.h"
#include "tests/support/process.h"

namespace {

namespace fs = std::filesystem;
using namespace wowlua;

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// Z: is the Linux root.
std::string shell_word(const std::string& text) {
  const std::string unix = replace_all(replace_all(text, "///Z:/", "///"), "Z:/", "/");
  return " '" + replace_all(unix, "'", R"('\'')") + "'";
}

void pass_on(const std::string& text, FILE* stream) {
  _setmode(_fileno(stream), _O_BINARY);
  std::fwrite(text.data(), 1, text.size(), stream);
}

}  // namespace

int main(int count, char** values) {
  const std::string folder = "Z:/tmp/wowlua-bridge-" + std::to_string(GetCurrentProcessId()) + "-" +
                             std::to_string(GetTickCount64());
  const std::string tool = fs::path(system::this_program()).stem().string();
  std::string script = "cd" + shell_word(fs::current_path().generic_string()) + "\nenv -i";
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (**variable != '=') script += shell_word(*variable);
  }
  script += " PATH=/usr/bin:/bin " + tool;
  for (const char* argument : std::span(values + 1, values + count)) script += shell_word(argument);
  script += " </dev/null >" + shell_word(folder + "/out") + " 2>" + shell_word(folder + "/err") +
            "\nstatus=$?\ncd" + shell_word(folder) + "\necho $status >new\n/bin/mv new status\n";
  test::put_file(folder + "/run", script);

  std::string line = "sh " + folder.substr(2) + "/run";
  STARTUPINFOA startup{.cb = sizeof startup};
  PROCESS_INFORMATION shell{};
  if (CreateProcessA(R"(Z:\bin\sh)", line.data(), nullptr, nullptr, FALSE, 0, nullptr, nullptr,
                     &startup, &shell) == 0) {
    return 127;
  }
  while (!fs::exists(folder + "/status")) Sleep(3);

  const std::string out = test::get_file(folder + "/out");
  pass_on(tool == "git" && out.starts_with("/tmp/") ? "Z:" + out : out, stdout);
  pass_on(test::get_file(folder + "/err"), stderr);
  const int status = std::stoi(test::get_file(folder + "/status"));
  fs::remove_all(folder);
  return status;
}
