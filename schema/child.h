#pragma once

#include <functional>
#include <string>
#include <vector>

// Other programs, started with no shell and no terminal. Thread-safe.
namespace wowlua {

struct ChildCommand {
  // The first is a program's name, which is looked for in the absolute folders of the `PATH` in
  // `environment`, and never in `directory`.
  std::vector<std::string> arguments;
  std::string directory;
  std::vector<std::string> environment;  // `NAME=value`; it gets no other
  // Asked now and then, if set. On false, the child is ended with all that it has started.
  std::function<bool()> is_wanted;
};

struct ChildResult {
  bool ok = false;  // it ran, and its exit status was 0
  std::string out;
  std::string err;  // or why it could not be started
};

ChildResult run_child(const ChildCommand& command);

}  // namespace wowlua
