// Times the real programs on a copy of one addon. Each round runs every measurement once, so that
// a busy moment of the machine falls on both sides of a ratio.

#include <fmt/core.h>
#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <functional>
#include <thread>

#include "support/path.h"
#include "support/text.h"
#include "tests/support/process.h"

namespace wowlua::test {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using Words = std::vector<std::string>;

constexpr int kQuickRuns = 20;  // for each round, of what takes a few milliseconds
constexpr size_t kSavedSize = 20'000;
constexpr const char* kParseAndCopy = "parse-and-copy";
constexpr const char* kNinja = "ninja, nothing changed";

double time_of(const std::function<void()>& work) {
  const Clock::time_point start = Clock::now();
  work();
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

Finished must(const Launch& launch) {
  Finished finished = run(launch);
  if (finished.exit != 0)
    throw std::runtime_error(join(launch.arguments, " ") + ":\n" + finished.err);
  return finished;
}

// The text between `before` and the next `end`.
std::string after(const std::string& text, const std::string& before, char end) {
  const size_t start = text.find(before) + before.size();
  return text.substr(start, text.find(end, start) - start);
}

// Lets the last step's background work end, and the disk's write-back with it.
void rest(int ms) { std::this_thread::sleep_for(std::chrono::milliseconds(ms)); }

class Bench {
 public:
  explicit Bench(const std::string& addon) : addon_(root_ + "/" + std::string(file_name(addon))) {
    fs::copy(addon, addon_, fs::copy_options::recursive);
    fs::remove_all(addon_ + "/dist");
    fs::remove_all(addon_ + "/.git");
    write_ninja_graph();
    gather_lua();
  }
  ~Bench() {
    run(wowlua("daemon stop"));
    fs::remove_all(root_);
  }

  void round() {
    fs::remove_all(root_ + "/copy");
    reset(true);
    record(kParseAndCopy, "", [&] {
      for (const Words& batch : luac_) run({batch});
      must({{"cp", "-r", addon_, root_ + "/copy"}});
    });
    time("cold dev build", kParseAndCopy, "build");
    reset(true);
    time("cold release build", kParseAndCopy, "build --release");
    rest(400);
    const std::string pid =
        after(must(wowlua("daemon status --message-format json")).out, "\"pid\":", ',');
    peak_kb_ =
        std::max(peak_kb_, std::stod(after(get_file("/proc/" + pid + "/status"), "VmHWM:", 'k')));
    reset(false);
    time("release, warm cache, new daemon", kParseAndCopy, "build --release");
    for (int i = 0; i < 3; ++i) {
      rest(200);
      put_file(addon_ + "/" + saved_, next_edit());
      time("release after one edit", kParseAndCopy, "build --release");
    }
    rest(200);
    for (int i = 0; i < kQuickRuns; ++i) {
      record(kNinja, "", [&] { must({{"ninja"}, root_ + "/ninja"}); });
      time("release, nothing changed", kNinja, "build --release");
    }
    time_saves();
  }

  void print() {
    fmt::print("{}: {} files; {} Lua files loaded, {:.1f} MB; {} cores\n\n", file_name(addon_),
               files_, lua_files_, lua_bytes_ / 1e6, std::thread::hardware_concurrency());
    fmt::print("{:<34}{:>10}{:>10}{:>9}\n", "", "median ms", "worst 1%", "ratio");
    for (Row& row : rows_) std::sort(row.times.begin(), row.times.end());
    for (const Row& row : rows_) {
      fmt::print("{:<34}{:>10.2f}{:>10.2f}", row.name, row.median(),
                 row.times[row.times.size() * 99 / 100]);
      if (!row.yardstick.empty()) {
        fmt::print("{:>8.2f}× {}", row.median() / find(row.yardstick).median(), row.yardstick);
      }
      fmt::print("\n");
    }
    fmt::print("\nThe saved file is {} ({} bytes).\n", saved_, original_.size());
    fmt::print("Peak memory of a cold release build: {:.0f} MB; 64 MB + 6× the Lua is {:.0f} MB.\n",
               peak_kb_ * 1024 / 1e6, 64 + 6 * lua_bytes_ / 1e6);
  }

 private:
  struct Row {
    std::string name;
    std::string yardstick;
    std::vector<double> times;
    double median() const { return times[times.size() / 2]; }
  };

  Launch wowlua(const std::string& arguments) const {
    Launch launch{{WOWLUA_PROGRAM},
                  addon_,
                  {"WOWLUA_HOME=" + root_ + "/home", "WOWLUA_WOW_PATH=" + root_ + "/game"}};
    for (const std::string_view word : split(arguments, " ")) launch.arguments.emplace_back(word);
    return launch;
  }

  void write_ninja_graph() {
    std::string graph = "rule copy\n  command = cp $in $out\n";
    for (const auto& entry : fs::recursive_directory_iterator(addon_)) {
      if (!entry.is_regular_file()) continue;
      std::string path;
      for (const char c : relative_path(entry.path().string(), root_)) {
        path += c == ' ' || c == ':' || c == '$' ? std::string{'$', c} : std::string{c};
      }
      graph += fmt::format("build {0}: copy ../{0}\n", path);
      ++files_;
    }
    put_file(root_ + "/ninja/build.ninja", graph);
    must({{"ninja"}, root_ + "/ninja"});
  }

  // A dev build ships just the Lua that the addon loads.
  void gather_lua() {
    constexpr size_t kBatch = 1000;
    const std::string summary = must(wowlua("build --no-cache --message-format json")).out;
    name_ = after(summary, R"("addon":")", '"');
    const auto distance = [](size_t size) {
      return std::max(size, kSavedSize) - std::min(size, kSavedSize);
    };
    for (const auto& [path, bytes] : get_tree(addon_ + "/dist/dev/" + name_)) {
      if (!has_extension(path, ".lua")) continue;
      // luac would stop at a BOM.
      put_file(root_ + "/lua/" + path, without_bom(bytes));
      if (lua_files_++ % kBatch == 0) luac_.push_back({"luac5.1", "-p"});
      luac_.back().push_back(root_ + "/lua/" + path);
      lua_bytes_ += static_cast<double>(bytes.size());
      const bool own = !starts_with_ignoring_case(path, "lib") && fs::exists(addon_ + "/" + path);
      if (own && (saved_.empty() || distance(bytes.size()) < distance(original_.size()))) {
        saved_ = path;
        original_ = without_bom(bytes);
      }
    }
    for (const char* client :
         {"_retail_", "_classic_era_", "_classic_", "_anniversary_", "_forever_"}) {
      client_ = root_ + "/game/" + client;
      fs::create_directories(client_);
      must(wowlua("install --no-cache"));
      if (fs::exists(client_ + "/Interface")) return;
    }
  }

  // Never the same bytes twice, and never only a comment: nothing of it can be in the cache.
  std::string next_edit() { return fmt::format("BENCH = {}\n{}", ++edits_, original_); }

  void reset(bool cache) {
    must(wowlua("daemon stop"));
    fs::remove_all(addon_ + "/dist");
    if (cache) fs::remove_all(root_ + "/home");
    rest(50);
  }

  // From before the file is opened for writing until it has been put in place in AddOns.
  void time_saves() {
    Process dev(wowlua("dev --message-format json"));
    dev.read_line();
    const std::string installed = fmt::format("{}/Interface/AddOns/{}/{}", client_, name_, saved_);
    const int events = inotify_init1(IN_CLOEXEC);
    inotify_add_watch(events, std::string(parent_path(installed)).c_str(), IN_MOVED_TO);
    for (int i = 0; i < kQuickRuns; ++i) {
      rest(30);
      const std::string text = next_edit();
      record("save to AddOns", kNinja, [&] {
        put_file(addon_ + "/" + saved_, text);
        std::array<char, 65536> buffer;
        for (pollfd wait{events, POLLIN}; poll(&wait, 1, 10'000) > 0;) {
          const auto size = static_cast<size_t>(read(events, buffer.data(), buffer.size()));
          if (std::string_view(buffer.data(), size).find(file_name(saved_)) != std::string::npos)
            return;
        }
      });
      if (!dev.read_line() || get_file(installed) != text)
        throw std::runtime_error("a save did not arrive");
      std::array<char, 65536> rest_of_it;
      for (pollfd wait{events, POLLIN};
           poll(&wait, 1, 0) > 0 && read(events, rest_of_it.data(), rest_of_it.size()) > 0;) {
      }
    }
    close(events);
  }

  Row& find(const std::string& name) {
    const auto found =
        std::find_if(rows_.begin(), rows_.end(), [&](const Row& row) { return row.name == name; });
    return found != rows_.end() ? *found : rows_.emplace_back(Row{name});
  }

  void record(const std::string& name, const std::string& yardstick,
              const std::function<void()>& work) {
    find(name).yardstick = yardstick;
    find(name).times.push_back(time_of(work));
  }

  void time(const std::string& name, const std::string& yardstick, const std::string& arguments) {
    const Launch launch = wowlua(arguments);
    record(name, yardstick, [&] { must(launch); });
  }

  const std::string root_ = make_temporary_folder();
  const std::string addon_;
  std::string name_;
  std::string client_;
  std::string saved_;
  std::string original_;
  std::vector<Words> luac_;
  std::vector<Row> rows_;
  size_t files_ = 0;
  size_t lua_files_ = 0;
  double lua_bytes_ = 0;
  double peak_kb_ = 0;
  int edits_ = 0;
};

}  // namespace
}  // namespace wowlua::test

int main(int count, char** values) try {
  if (count < 2) throw std::runtime_error("usage: bench ADDON [ROUNDS]");
  wowlua::test::Bench bench(values[1]);
  for (int rounds = count > 2 ? std::max(std::stoi(values[2]), 1) : 9; rounds > 0; --rounds)
    bench.round();
  bench.print();
  return 0;
} catch (const std::exception& failure) {
  fmt::print(stderr, "bench: {}\n", failure.what());
  return 1;
}
