#pragma once

#include <csignal>
#include <cstdlib>
#include <string>

#include "tests/support/addons.h"

// What the tests of faults do to a daemon, and read of it.
namespace wowlua::test {

// How often a test repeats: `at_length` if WOWLUA_SOAK is set.
inline int rounds(int quick, int at_length) {
  return std::getenv("WOWLUA_SOAK") != nullptr ? at_length : quick;
}

// Starts the sandbox's daemon such that the system refuses it every file watch. Gives its id.
int start_without_watches(const Sandbox& box);
// Returns once it is dead.
void kill_daemon(int daemon, int signal = SIGKILL);

// While this lives, the daemon stands still and more events have come than its queue can hold.
class Overflow {
 public:
  Overflow(int daemon, const std::string& folder);
  Overflow(const Overflow&) = delete;
  ~Overflow();

 private:
  int daemon_;
};

size_t open_descriptors(int process);
size_t resident_bytes(int process);

// The same command after these words of `sh`, such as a `ulimit`.
Launch after_shell(const std::string& words, Launch launch);

// What a command with no daemon and no cache gives for a copy of the project without `dist`.
struct CleanBuild {
  Built built;
  Tree output;  // the profile's folder, maps and all
};
CleanBuild build_clean(const Sandbox& box, const std::string& profile);

// An installed folder without its ledger.
Tree installed(const Sandbox& box, const std::string& folder);

}  // namespace wowlua::test
