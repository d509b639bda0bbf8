#pragma once

#include <atomic>
#include <filesystem>
#include <memory>

#include "tests/support/process.h"

namespace wowlua::test {

// Windows allows no `"` or `<` in one.
constexpr bool kAnyFileName = std::filesystem::path::preferred_separator == '/';

using Words = std::vector<std::string>;
using Counts = std::map<std::string, int>;

// A summary record, and the diagnostics that came with it.
struct Built {
  int exit = 0;
  bool ok = false;
  int written = 0;
  int removed = 0;
  std::string id;
  std::string path;
  Counts ran;  // only the passes that did
  Counts reused;
  Words codes;  // of the errors and warnings
  std::string diagnostics;
};

enum class Expect : uint8_t { Success, Failure };

// A folder with a project, a home and a game of its own, for running the real programs. The test
// fails if a daemon dies meanwhile, unless it has called kill_process().
class Sandbox {
 public:
  explicit Sandbox(const Tree& files = {});
  Sandbox(const Sandbox&) = delete;
  ~Sandbox();

  // Paths start at the project, so `../game` and `../home` are the other two.
  std::string at(const std::string& path = ".") const;
  void write(const std::string& path, std::string_view bytes) const { put_file(at(path), bytes); }
  std::string read(const std::string& path) const { return get_file(at(path)); }
  bool has(const std::string& path) const;
  // A test that makes one is tagged [links].
  void link(const std::string& path, const std::string& target) const;
  Tree tree(const std::string& folder) const { return get_tree(at(folder)); }
  Words names(const std::string& folder) const;

  // `arguments` are split at spaces.
  Launch launch(const std::string& arguments, const std::string& folder = ".") const;
  Finished wowlua(const std::string& arguments, const std::string& input = "") const;
  Built json(const std::string& arguments, const std::string& folder = ".") const;
  int daemon_id() const;

  // Whether `built` ended as expected, with the output, the errors and the warnings of the same
  // command with no daemon, cache or `dist`.
  bool equals_clean(const Built& built, const std::string& arguments,
                    Expect expected = Expect::Success) const;
  // What the addon prints when a client with these game types and this locale loads it.
  std::string play(const std::string& toc,
                   const std::string& client = "standard mainline enUS") const;

 private:
  void look_for_dead_daemon() const;

  std::string root_;
  const int reported_before_ = daemon_deaths.reported;
  const int intended_before_ = daemon_deaths.intended;
  mutable std::atomic<bool> found_dead_daemon_ = false;
};

// A command that goes on watching.
class Watching {
 public:
  Watching(const Sandbox& sandbox, const std::string& arguments);

  // Null if no build ends within that time.
  std::optional<Built> next(int timeout_ms = 20000);
  // Takes builds until the file has these bytes; "" is for a file that has to go.
  bool delivers(const std::string& path, const std::string& bytes);
  Process& process() { return process_; }

 private:
  const Sandbox& sandbox_;
  Process process_;
  size_t diagnostics_read_ = 0;
};

}  // namespace wowlua::test
