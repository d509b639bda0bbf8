// Programs that stall, and streams that take nothing.
#include <csignal>
#include <thread>

#include "tests/faults/faults.h"
#include "tests/support/repository.h"

using namespace wowlua::test;
namespace fs = std::filesystem;

namespace {

template <class Condition>
bool comes_true(const Condition& holds) {
  for (int tries = 0; tries < 2000 && !holds(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return holds();
}

// Runs `arguments` with a `program` that is this script.
Launch with_script(const Sandbox& box, const std::string& program, const std::string& script,
                   const std::string& arguments) {
  box.write("../bin/" + program, "#!/bin/sh\n" + script);
  fs::permissions(box.at("../bin/" + program), fs::perms::owner_all);
  return after_shell("PATH=" + box.at("../bin") + ":$PATH", box.launch(arguments));
}

// A command whose git or svn starts a child of its own, and waits for it for five minutes.
class Stalled {
 public:
  Stalled(const Sandbox& box, const std::string& program, const std::string& arguments,
          const std::string& first = "")
      : client(with_script(box, program,
                           first + "sleep 300 &\necho $! >" + box.at("../id") + "\nwait\n",
                           arguments)) {
    REQUIRE(comes_true([&] { return box.read("../id").ends_with('\n'); }));
    status_ = "/proc/" + std::to_string(std::stoi(box.read("../id"))) + "/stat";
  }

  bool ends() const {
    return comes_true([&] {
      const std::string status = get_file(status_);
      return status.empty() || status.contains(") Z");
    });
  }

  Process client;

 private:
  std::string status_;
};

Tree with_external(const std::string& type) {
  Tree files = tally();
  files[".pkgmeta"] = "externals:\n  Libs/Far:\n    url: file:///nowhere\n    type: " + type + "\n";
  return files;
}

}  // namespace

TEST_CASE("stopping the daemon ends a stalled fetch", "[e2e][interruption]") {
  const std::string program = GENERATE("git", "svn");
  const Sandbox box(with_external(program));
  // One that has closed its output is no less stalled.
  Stalled stalled(box, program, "build", program == "svn" ? "exec >&- 2>&-\n" : "");
  CHECK(box.wowlua("daemon stop").exit == 0);
  CHECK(stalled.ends());
  const Finished finished = stalled.client.wait();
  CHECK(finished.exit == 1);
  CHECK(contains(finished.err, "E4361"));
  CHECK(box.names("../home/cache").empty());
}

TEST_CASE("Ctrl-C ends a stalled fetch", "[e2e][interruption]") {
  const Sandbox box(with_external("git"));
  Stalled stalled(box, "git", GENERATE("build", "build --no-daemon"));
  kill(stalled.client.id(), SIGINT);
  CHECK(stalled.ends());
  CHECK(stalled.client.wait().exit == 128 + SIGINT);
  fs::remove(box.at(".pkgmeta"));
  CHECK(box.json("build").ok);
}

TEST_CASE("an answer of git that is cut short reaches no output", "[e2e][interruption]") {
  const Sandbox box;
  commit(box, ".", {{"A.toc", kRetail + "## Version: @project-version@\na.lua"}, {"a.lua", ""}},
         "v1.2");
  Stalled stalled(box, "git", "build --release");
  SECTION("the daemon is stopped") { box.wowlua("daemon stop"); }
  SECTION("the client leaves") { kill(stalled.client.id(), SIGINT); }
  CHECK(stalled.ends());
  CHECK(contains(box.wowlua("toc --release").out, "v1.2"));
  CHECK_FALSE(box.has("dist/release"));
}

TEST_CASE("ssh is kept from asking on a console", "[e2e][interruption]") {
  const Sandbox box(with_external("git"));
  const Finished finished = run(with_script(
      box, "git",
      "{ echo 'ssh_askpass: none'; echo \"denied, $SSH_ASKPASS_REQUIRE\"; } >&2; exit 1", "build"));
  CHECK(contains(finished.err, "denied, force"));
}

TEST_CASE("a result that cannot be written is an error", "[e2e][interruption]") {
  const Sandbox box(tally());
  for (const char* redirection : {"exec >/dev/full", "exec >&-"}) {
    for (const char* command :
         {"toc", "build --message-format json", "explain", "--help", "--version"}) {
      INFO(command << ", " << redirection);
      const Finished finished = run(after_shell(redirection, box.launch(command)));
      CHECK(finished.exit == 1);
      CHECK(contains(finished.err, "cannot write to standard output"));
    }
    CHECK(run(after_shell(redirection, box.launch("build"))).exit == 0);
  }
  CHECK(run(after_shell("exec <&- >&- 2>&-", box.launch("build --no-daemon"))).exit == 0);
}

TEST_CASE("a folder's name need not be UTF-8", "[e2e][interruption]") {
  const Sandbox box;
  const std::string folder = "../caf\xe9";
  for (const auto& [path, bytes] : tally()) box.write(folder + "/" + path, bytes);
  box.write("../jeu\xff/_retail_/Wow.exe", "");
  CHECK(box.json("build --release --out ../sorti\xe9", folder).ok);
  CHECK_FALSE(box.names("../sorti\xe9").empty());
  CHECK(box.json("install --wow ../jeu\xff", folder).ok);
  CHECK(box.play("../jeu\xff/_retail_/Interface/AddOns/Tally/Tally.toc") == kTallyPrints);
  CHECK(box.json("package", folder).exit == 0);
}

TEST_CASE("saves reach the game while nobody reads dev's output", "[e2e][interruption]") {
  const auto noisy = [](int number) {
    std::string text = "import f from './old'\nprint(" + std::to_string(number) + ")\n";
    for (int i = 0; i < 60; ++i) text += "f()\n";
    return text;
  };
  const Sandbox box({{"wowlua.json", manifest_with("")},
                     {"src/old.wowlua",
                      "@deprecated('" + std::string(20'000, 'x') + "') export function f() end"},
                     {"src/user.wowlua", noisy(0)},
                     {"../game/_retail_/Wow.exe", ""}});
  Watching dev(box, "dev");
  REQUIRE(dev.next().value().diagnostics.size() > 1'000'000);
  constexpr int kSaves = 20;
  for (int i = 1; i <= kSaves; ++i) {
    if (i == kSaves / 2) box.write(kInstalled + "/src/user.lua", "mine");
    box.write("src/user.wowlua", noisy(i));
    REQUIRE(comes_true([&] {
      return box.read(kInstalled + "/src/user.lua").contains("print(" + std::to_string(i) + ")");
    }));
  }
  int reports = 0;
  while (dev.next(1000)) ++reports;
  CHECK(reports < kSaves / 2);
  CHECK(contains(dev.process().errors(), "changed by someone else"));
}

TEST_CASE("a command whose daemon dies says so, and gets its answer", "[e2e][interruption]") {
  const Sandbox box(tally());
  Watching watch(box, "build --watch");
  REQUIRE(watch.next());
  kill_daemon(box.daemon_id());
  const Built again = watch.next().value();
  CHECK(again.ok);
  CHECK(again.codes == Words{"W4360"});
}
