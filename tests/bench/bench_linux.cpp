// Times the real programs. Each round runs every measurement of a table once, so that a busy moment
// of the machine falls on both sides of a ratio.

#include <algorithm>
#include <filesystem>
#include <format>
#include <print>
#include <thread>

#include "support/path.h"
#include "support/text.h"
#include "tests/bench/generate.h"
#include "tests/bench/subject.h"
#include "tests/bench/table.h"

namespace wowlua::test {
namespace {

namespace fs = std::filesystem;

constexpr int kQuickRuns = 25;  // for each round, of what takes a few milliseconds
const std::string kFloor = "parse-and-copy";
const std::string kNinja = "ninja, nothing changed";
const std::string kIdle = "release, nothing changed";
const std::string kMax = "build --manifest max.json --profile max";

struct Options {
  std::string addon;
  int rounds = 7;
};

// One round's measurements of one subject, whose rows start with `prefix`.
struct Round {
  Table& table;
  Subject& subject;
  std::string prefix;

  void time(const std::string& name, const std::string& yardstick, const std::string& arguments) {
    const Launch launch = subject.launch(arguments);
    table.time(prefix + name, yardstick, [&] { must(launch); });
  }
  void cold(const std::string& name, const std::string& yardstick, const std::string& arguments) {
    subject.make_cold();
    time(name, yardstick, arguments);
  }
  void floor() {
    // Its files are read less often than ours, and the system may have let go of them.
    subject.make_cold();
    subject.parse_and_copy();
    subject.make_cold();
    table.time(prefix + kFloor, "", [&] { subject.parse_and_copy(); });
  }
  void saves(const std::string& yardstick) {
    Process dev(subject.launch("dev --message-format json"));
    dev.read_line();
    rest(300);
    for (int i = 0; i < kQuickRuns; ++i) {
      rest(30);
      table.time(prefix + "save to AddOns", yardstick, [&] { subject.save(); });
      dev.read_line();
    }
  }
};

// What an author does all day. Gives the daemon's peak memory.
double time_builds(Round round) {
  Subject& subject = round.subject;
  round.floor();
  round.cold("cold dev", kFloor, "build");
  round.cold("cold release", kFloor, "build --release");
  subject.wowlua("cache stats");  // which waits for the cache to be written
  const double peak = subject.peak_bytes();
  subject.make_warm();
  round.time("release, warm cache, new daemon", kFloor, "build --release");
  for (int i = 0; i < 3; ++i) {
    rest(200);
    subject.edit();
    round.time("release after one edit", kFloor, "build --release");
  }
  rest(200);
  for (int i = 0; i < kQuickRuns; ++i) {
    round.table.time(kNinja, "", [&] { subject.ninja(); });
    round.time(kIdle, kNinja, "build --release");
  }
  round.saves(kNinja);
  return peak;
}

void time_branches(Round round) {
  round.subject.git("checkout --force main");
  round.subject.wowlua("build --release");
  for (const auto& [name, branch] : {std::pair{"release after a switch of branch", "other"},
                                     {"release after the switch back", "main"}}) {
    rest(200);
    round.subject.git(std::string("checkout ") + branch);
    round.time(name, kFloor, "build --release");
  }
}

void bench_builds(Subject& subject, const Options& options, bool git) {
  if (git) subject.put_under_git();
  Table table;
  double peak = 0;
  for (int i = 0; i < options.rounds; ++i) {
    peak = std::max(peak, time_builds({table, subject}));
    if (git) time_branches({table, subject});
  }
  table.remark(
      std::format("Peak memory of a cold release: {:.0f} MB; 64 MB + 6× the Lua is {:.0f} MB",
                  peak / 1e6, 64 + 6 * static_cast<double>(subject.lua_bytes()) / 1e6));
  table.print(subject.description() + (git ? "; in a git checkout" : ""));
}

Subject copy_of(const std::string& addon) {
  return {std::string(file_name(addon)),
          [&](const std::string& folder) { fs::copy(addon, folder, fs::copy_options::recursive); }};
}

Subject new_addon() {
  return {"tiny", [](const std::string& folder) {
            must({{wowlua_program(), "new", "tiny"}, std::string(parent_path(folder))});
          }};
}

Subject modules(int count) {
  return {"stocks", [=](const std::string& folder) { generate_modules(folder, count); }};
}

void bench_commands(const Options& options) {
  Subject subject = copy_of(options.addon);
  subject.put_under_git();
  Table table;
  Round round{table, subject};
  for (int i = 0; i < options.rounds; ++i) {
    round.floor();
    round.cold("cold package", kFloor, "package");
    round.cold("cold matrix", kFloor, "build --matrix");
    subject.wowlua("package");
    subject.wowlua("cache stats");
    for (int quick = 0; quick < kQuickRuns; ++quick) {
      round.time(kIdle, "", "build --release");
      round.time("matrix, nothing changed", kIdle, "build --matrix");
      round.time("package, nothing changed", kIdle, "package");
    }
    for (const char* command :
         {"toc", "explain E5001", "daemon status", "cache stats", "init --dry-run", "trace",
          "uninstall", "install", "clean", "daemon stop"}) {
      round.time(command, kFloor, command);
    }
  }
  table.print(subject.description() + "; the other commands");
}

// Of the JavaScript that comes with npm, as many bytes as the addon has of Lua.
Words gather_javascript(const Subject& subject) {
  Words sources;
  const std::string packages(trim(must({{"npm", "root", "--global"}}).out));
  for (const auto& entry : fs::recursive_directory_iterator(packages)) {
    if (entry.path().extension() != ".js" || !entry.is_regular_file()) continue;
    if (entry.file_size() > 8000 && run({{"esbuild", entry.path()}}).exit == 0) {
      sources.push_back(get_file(entry.path()));
    }
  }
  Words files;
  for (size_t bytes = 0; bytes < subject.lua_bytes() && !sources.empty();) {
    const std::string& text = sources[files.size() % sources.size()];
    put_file(files.emplace_back(std::format("{}/js/{}.js", subject.root(), files.size())), text);
    bytes += text.size();
  }
  return files;
}

void bench_max(const Options& options) {
  Subject subject = copy_of(options.addon);
  const std::string manifest = subject.folder() + "/wowlua.json";
  if (!fs::exists(manifest)) subject.wowlua("init");
  must({{"sed", "-i",
         R"(0,/{/s//{"profiles": {"max": {"inherits": "release", "minify": "max",)"
         R"( "minify-libraries": true}},/)",
         manifest}});
  fs::rename(manifest, subject.folder() + "/max.json");

  std::map<std::string, Launch> peers;
  const auto add_peer = [&](Words arguments, const std::function<Words()>& files) {
    if (run({{"which", arguments[0]}}).exit != 0) return;
    for (std::string& file : files()) arguments.push_back(std::move(file));
    peers[arguments[0]] = {arguments};
  };
  const Words& lua = subject.lua_files();
  add_peer({"luamin", "--file"}, [&] { return Words(lua.begin() + 1, lua.end()); });
  // With no terminal, it takes the first name from its input.
  if (peers.contains("luamin")) peers["luamin"].input = lua[0];
  add_peer({"esbuild", "--minify", "--sourcemap", "--outdir=" + subject.root() + "/copy"},
           [&] { return gather_javascript(subject); });
  Table table;
  Round round{table, subject};
  const std::string ours = "cold release at max, libraries too";
  for (int i = 0; i < options.rounds; ++i) {
    round.floor();
    round.cold(ours, kFloor, kMax);
    for (const auto& peer : peers) {
      subject.make_cold();
      table.time(peer.first, ours, [&] { must(peer.second); });
    }
  }
  table.print(subject.description() + "; beside the peers that are installed");
}

void bench_tenfold(const Options& options) {
  const Subject original = copy_of(options.addon);
  const auto copies = [&](int count) {
    return [&, count](const std::string& folder) {
      original.wowlua("build --no-cache --out " + original.root() + "/built");
      generate_copies(folder, original.root() + "/built", count);
    };
  };
  Subject once("Copies", copies(1));
  Subject tenfold("Copies", copies(10));
  Table table;
  for (int i = 0; i < (options.rounds + 1) / 2; ++i) {
    time_builds({table, once});
    Round round{table, tenfold, "ten times: "};
    round.cold("cold dev", "cold dev", "build");
    round.cold("cold release", "cold release", "build --release");
    for (int quick = 0; quick < kQuickRuns; ++quick) round.time(kIdle, kIdle, "build --release");
    round.saves("save to AddOns");
  }
  table.print(tenfold.description() + "; ten times the addon, beside once");
}

void bench_tiny(const Options& options) {
  Subject subject = new_addon();
  Table table;
  Round round{table, subject};
  for (int i = 0; i < options.rounds * 3; ++i) {
    round.cold("daemon start", "", "daemon start");
    round.cold("first build", "daemon start", "build");
    round.time("new", "daemon start", "new scratch");
    fs::remove_all(subject.folder() + "/scratch");
  }
  table.print("A new addon");
  bench_builds(subject, options, true);
}

void bench_modules(const Options& options) {
  Subject subject = modules(1000);
  Table table;
  Round round{table, subject};
  for (int i = 0; i < options.rounds; ++i) {
    round.cold("cold release, one flavor", "", "build --release --flavor retail");
    round.cold("cold release, seven flavors", "cold release, one flavor", "build --release");
  }
  table.print(subject.description() + "; flavors");
  bench_builds(subject, options, false);
}

const std::vector<std::pair<std::string, void (*)(const Options&)>> kSuites = {
    {"builds",
     [](const Options& options) {
       Subject subject = copy_of(options.addon);
       bench_builds(subject, options, false);
     }},
    {"git",
     [](const Options& options) {
       Subject subject = copy_of(options.addon);
       bench_builds(subject, options, true);
     }},
    {"commands", bench_commands},
    {"max", bench_max},
    {"tenfold", bench_tenfold},
    {"tiny", bench_tiny},
    {"modules", bench_modules},
    {"many-modules", [](const Options& options) {
       Subject subject = modules(10000);
       bench_builds(subject, {"", (options.rounds + 1) / 2}, true);
     }}};

}  // namespace
}  // namespace wowlua::test

int main(int count, char** values) try {
  using namespace wowlua::test;
  if (count < 2) throw std::runtime_error("usage: bench ADDON [ROUNDS [SUITE]...]");
  Options options{values[1]};
  if (count > 2) options.rounds = std::max(std::stoi(values[2]), 1);
  const Words wanted(values + std::min(count, 3), values + count);
  std::println("{} cores, {} rounds\n", std::thread::hardware_concurrency(), options.rounds);
  for (const auto& [name, suite] : kSuites) {
    if (wanted.empty() || std::ranges::count(wanted, name) > 0) suite(options);
  }
  return 0;
} catch (const std::exception& failure) {
  std::println(stderr, "bench: {}", failure.what());
  return 1;
}
