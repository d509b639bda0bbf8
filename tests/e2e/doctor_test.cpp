#include "tests/support/addons.h"

using namespace wowlua::test;

TEST_CASE("doctor shows the daemon, the cache, the watcher and the clients", "[e2e][client]") {
  const Sandbox box(tally());
  const Finished before = box.wowlua("doctor");
  CHECK(before.exit == 0);
  CHECK(contains(before.out, "daemon:  not running"));
  CHECK(contains(before.out, "game does not exist"));
  CHECK(box.daemon_id() == 0);

  box.write("../game/_retail_/Wow.exe", "");
  box.write("../game/_classic_era_/Wow.exe", "");
  box.write("../game/Data/data.000", "");
  REQUIRE(box.json("build").ok);
  const std::string after = box.wowlua("doctor").out;
  CHECK(contains(after, "daemon:  running as process " + std::to_string(box.daemon_id())));
  CHECK(contains(after, "cache:   " + box.at("../home/cache.db")));
  CHECK(contains(after, "\nwatcher: "));
  CHECK(after.ends_with("clients: _classic_era_, _retail_\n"));
  CHECK(box.wowlua("doctor --message-format json").out.starts_with(R"({"type":"doctor")"));
}

TEST_CASE("help and completions come from one definition", "[e2e][client]") {
  const Sandbox box;
  const std::string help = box.wowlua("--help").out + box.wowlua("build --help").out;
  CHECK(contains(help, "--color auto|always|never"));
  CHECK_FALSE(contains(help, "Excludes"));
  for (const std::string shell : {"bash", "zsh", "fish", "powershell"}) {
    const std::string script = box.wowlua("completions " + shell).out;
    for (const char* word : {"'wowlua daemon stop'", "'--release", "'github"}) {
      CHECK(contains(script, word));
    }
  }
  CHECK(box.wowlua("completions csh").exit == 2);
}

TEST_CASE("bash completes commands, options and choices", "[e2e][client]") {
  const Sandbox box;
  box.write("script", box.wowlua("completions bash").out);
  const auto complete = [&](const std::string& words) {
    return run({{"bash", "-c",
                 ". ./script; COMP_WORDS=(" + words +
                     "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _wowlua; echo ${COMPREPLY[*]}"},
                box.at()})
        .out;
  };
  CHECK(complete("wowlua d") == "daemon dev doctor\n");
  CHECK(complete("wowlua -q daemon ''") == "start status stop\n");
  CHECK(complete("wowlua build --rel") == "--release\n");
  CHECK(complete("wowlua clean --rel") == "\n");
  CHECK(complete("wowlua build --color a") == "always auto\n");
  CHECK(complete("wowlua build --out ''") == "\n");
}
