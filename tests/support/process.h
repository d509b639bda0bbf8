#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "endpoint.h"

// Programs and files, for the tests and the benchmark.
namespace wowlua::test {

struct Launch {
  std::vector<std::string> arguments;  // the program is looked for on PATH
  std::string directory = "/";
  std::vector<std::string> environment;  // `NAME=value`; PATH is always passed on
  std::string input;
};

struct Finished {
  int exit = 0;  // 128 + the signal that killed it
  std::string out;
  std::string err;
};

class Process {
 public:
  explicit Process(Launch launch);
  Process(const Process&) = delete;
  ~Process();  // kills it

  // The next line of its standard output. Null at the end, or after `timeout_ms`.
  std::optional<std::string> read_line(int timeout_ms = 20000);
  // Its standard error so far.
  const std::string& errors() const { return result_.err; }
  int id() const { return id_; }
  Finished wait();

 private:
  static constexpr int kHungMs = 120000;

  // These, wait() and the destructor are written for each system.
  struct State;
  void start(const Launch& launch);
  bool pump(int timeout_ms);
  void count_lost_daemon() const;

  int id_ = 0;
  std::shared_ptr<State> state_;
  Finished result_;
};

inline Finished run(const Launch& launch) { return Process(launch).wait(); }

// Counted over the whole run. A Sandbox looks at what was added during its life.
struct DaemonDeaths {
  std::atomic<int> reported = 0;  // by a client that has ended
  std::atomic<int> intended = 0;
};
inline DaemonDeaths daemon_deaths;

// This is how a test says that a daemon's death is intended.
void kill_process(int id);
// The one beside the running program.
const std::string& wowlua_program();

using Tree = std::map<std::string, std::string>;

std::string make_temporary_folder();
void put_file(const std::string& path, std::string_view bytes);  // makes its folders
std::string get_file(const std::string& path);                   // empty if there is none
Tree get_tree(const std::string& folder);

}  // namespace wowlua::test
