#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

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
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  ~Process();  // kills it

  // The next line of its standard output. Null at the end, or after `timeout_ms`.
  std::optional<std::string> read_line(int timeout_ms = 20000);
  // Its standard error so far.
  const std::string& errors() const { return result_.err; }
  Finished wait();

 private:
  bool pump(int timeout_ms);

  int id_ = 0;
  int out_ = -1;
  int err_ = -1;
  Finished result_;
};

inline Finished run(const Launch& launch) { return Process(launch).wait(); }

using Tree = std::map<std::string, std::string>;

std::string make_temporary_folder();
void put_file(const std::string& path, std::string_view bytes);  // makes its folders
std::string get_file(const std::string& path);                   // empty if there is none
Tree get_tree(const std::string& folder);

}  // namespace wowlua::test
