#include <list>
#include <set>

#include "support/text.h"
#include "tests/support/addons.h"

using namespace wowlua::test;
namespace fs = std::filesystem;

TEST_CASE("the daemon starts on demand, and only then", "[e2e][daemon]") {
  const Sandbox box(tally());
  CHECK(box.wowlua("daemon status").exit == 1);
  CHECK(box.json("build --no-cache").ok);
  CHECK_FALSE(box.has("../home/cache.db"));
  Launch in_ci = box.launch("build");
  in_ci.environment.emplace_back("CI=true");
  CHECK(run(in_ci).exit == 0);
  CHECK(contains(box.wowlua("cache stats").out, " entries"));
  CHECK(box.daemon_id() == 0);

  CHECK(box.json("build").ran == Counts{});
  const int first = box.daemon_id();
  CHECK(first != 0);
  CHECK(box.wowlua("daemon start").exit == 0);
  CHECK(box.daemon_id() == first);

  CHECK(box.wowlua("cache clear").exit == 0);
  CHECK(box.json("build").ran.at("scan") == 4);
  kill_process(first);
  CHECK(box.json("build").ok);
  CHECK(box.daemon_id() != first);
  CHECK(box.wowlua("daemon stop").exit == 0);
  CHECK(box.wowlua("daemon status").exit == 1);
}

TEST_CASE("clients that start together share one daemon and its work", "[e2e][daemon]") {
  const Sandbox box(tally());
  std::list<Process> clients;
  for (int i = 0; i < 8; ++i) clients.emplace_back(box.launch("build --release --why"));
  int workers = 0;
  for (Process& client : clients) {
    const Finished finished = client.wait();
    CHECK(finished.exit == 0);
    workers += finished.out.empty() ? 0 : 1;
  }
  CHECK(workers == 1);
}

TEST_CASE("a daemon whose program has changed is replaced", "[e2e][daemon]") {
  const Sandbox box(tally());
  fs::create_directories(box.at("../bin"));
  const auto installed = [&](const std::string& name) {
    return box.at("../bin/" + fs::path(wowlua::system::program_beside(name)).filename().string());
  };
  fs::copy(wowlua_program(), installed("wowlua"));
  const auto wowlua = [&](const std::string& arguments) {
    Launch launch = box.launch(arguments);
    launch.arguments[0] = installed("wowlua");
    return run(launch);
  };
  CHECK(contains(wowlua("build").err, "cannot start"));
  std::set<std::string> daemons;
  for (int i = 0; i < 2; ++i) {
    // Windows lets a running program be renamed, but not replaced.
    if (i > 0) fs::rename(installed("wowluad"), box.at("../bin/old"));
    fs::copy(::wowlua::system::program_beside("wowluad"), installed("wowluad"));
    CHECK(wowlua("build").exit == 0);
    daemons.insert(wowlua("daemon status").out);
  }
  CHECK(daemons.size() == 2);
  wowlua("daemon stop");
}

TEST_CASE("the four message formats, and exit statuses", "[e2e][client]") {
  const Sandbox box({{"A.toc", kRetail + "a,b.lua"}, {"a,b.lua", "x = 1\n\ty = 1..2\n"}});
  const auto errors = [&](const std::string& options) {
    return box.wowlua("build " + options).err;
  };
  CHECK(contains(errors(""), " --> a,b.lua:2:6\n2 |  y = 1..2\n  |      ^^^^\n"));
  CHECK(errors("").ends_with("Failed with 1 error\n"));
  CHECK(errors("--message-format short").starts_with("a,b.lua:2:6: error[E0103]: "));
  CHECK(
      errors("--message-format github")
          .starts_with("::error file=a%2Cb.lua,line=2,col=6,endLine=2,endColumn=10,title=E0103::"));
  CHECK(contains(errors("--message-format json"),
                 R"("file":"a,b.lua","line":2,"column":6,"end_line":2,"end_column":10)"));
  CHECK(contains(errors("--color always"), "\x1b[1;31m"));
  CHECK_FALSE(contains(errors("-q"), "Failed"));

  CHECK(box.wowlua("build").exit == 1);
  for (const char* bad :
       {"", "bild", "build --nope", "build --release --profile dev", "daemon", "-j 0 build"}) {
    CHECK(box.wowlua(bad).exit == 2);
  }
  CHECK(contains(box.wowlua("build --help").out, "--watch"));
  CHECK(box.wowlua("--version").out.starts_with("wowlua 0."));
  CHECK(box.json("build --profile nope").codes == Words{"E4006"});
}

TEST_CASE("every code in the source is explained, and no other", "[e2e][client]") {
  const Sandbox box;
  std::set<std::string> used;
  for (const char* folder : {"/client", "/core", "/daemon", "/schema"}) {
    for (const auto& [name, text] : get_tree(SOURCE_DIR + std::string(folder))) {
      if (name == "codes.h") continue;
      for (const std::string_view word : wowlua::split(text, " \n(){}\",;")) {
        if (word.size() == 5 && (word[0] == 'E' || word[0] == 'W') &&
            word.find_first_not_of("0123456789", 1) == std::string_view::npos) {
          used.emplace(word);
        }
      }
    }
  }
  std::set<std::string> listed;
  const std::string list = box.wowlua("explain").out;
  for (size_t at = 0; at < list.size(); at = list.find('\n', at) + 1)
    listed.insert(list.substr(at, 5));
  CHECK(listed == used);
  CHECK(box.wowlua("explain e5002").out.starts_with("E5002: "));
  CHECK(box.wowlua("explain E9999").exit == 1);
}
