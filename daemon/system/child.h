#pragma once

#include <functional>
#include <string>
#include <vector>

// Other programs, started with no shell. Thread-safe.
namespace wowlua::system {

struct ChildCommand {
  // The first is a program's name, which is looked for in the absolute folders of the `PATH` in
  // `environment`, and never in `directory`.
  std::vector<std::string> arguments;
  std::string directory;
  std::vector<std::string> environment;  // `NAME=value`; it gets no other
  // Asked now and then. On false, the child is ended with all that it has started. Without this,
  // the child stays in our process group, so that the Ctrl-C that ends us ends it too.
  std::function<bool()> is_wanted;
};

struct ChildResult {
  bool ok = false;  // it ran, and its exit status was 0
  std::string out;
  std::string err;  // or why it could not be started
  bool cancelled = false;
};

ChildResult run_child(const ChildCommand& command);

}  // namespace wowlua::system
