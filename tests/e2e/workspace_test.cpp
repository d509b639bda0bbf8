#include "tests/support/repository.h"

namespace wowlua::test {
namespace {

Tree repository() {
  return {{".pkgmeta",
           "package-as: Tally\nmove-folders:\n  Tally/Options: Tally_Options\nignore:\n  - "
           "Art/draft.tga\n"},
          {"Tally.toc", "## Interface: 120100, 11509\nCore.lua\n"},
          {"Core.lua", "print('core')\n"},
          {"Shared.lua", "print('shared')\n"},
          {"Art/draft.tga", "a"},
          {"Options/Tally_Options.toc", kRetail + "..\\Tally\\Shared.lua\nPanel.lua\n"},
          {"Options/Panel.lua", "print('panel')\n"},
          {"Options/icon.tga", "b"}};
}

}  // namespace

TEST_CASE("move-folders makes several addons of one repository", "[e2e]") {
  const Sandbox box(repository());
  const Built built = box.json("build");
  CHECK(box.names("dist/dev/Tally") ==
        Words{"Core.lua", "LICENSES.txt", "Shared.lua", "Tally.toc"});
  CHECK(box.names("dist/dev/Tally_Options") ==
        Words{"LICENSES.txt", "Panel.lua", "Tally_Options.toc", "icon.tga"});
  CHECK(box.equals_clean(built, "build"));
  CHECK(box.json("build", "Options").path == "dist/dev/Tally_Options");
  CHECK(box.json("build -p tally").path == "dist/dev/Tally");
  CHECK(box.json("build --flavor vanilla").path == "dist/dev/Tally");
  CHECK(box.json("build -p other").codes == Words{"E4006"});
  CHECK(box.json("build --out ../x").exit == 1);
  CHECK(box.json("build -p Tally --out Options --force").codes == Words{"E4331"});

  box.json("build");
  const Tree before = box.tree("dist");
  box.write("Core.lua", "print('new')\n");
  box.write("Options/Panel.lua", "if\n");
  const Finished failed = box.wowlua("build");
  CHECK(contains(failed.err, "--> Options/Panel.lua:"));
  CHECK(box.tree("dist") == before);
  box.write("Options/Panel.lua", "print('panel')\n");

  const Tree inferred = (box.json("build"), box.tree("dist/dev/Tally_Options"));
  REQUIRE(box.wowlua("init").exit == 0);
  CHECK(box.json("build").ok);
  CHECK(box.tree("dist/dev/Tally_Options").size() == inferred.size());
  CHECK(box.has("dist/dev/Tally/Shared.lua"));
  box.wowlua("clean");
  CHECK_FALSE(box.has("dist"));
}

TEST_CASE("dev keeps every addon of a repository installed", "[e2e]") {
  const Sandbox box(repository());
  box.write("../game/_retail_/Wow.exe", "");
  {
    Watching watch(box, "dev");
    REQUIRE(watch.next());
    box.write("Options/Panel.lua", "print(2)\n");
    CHECK(watch.delivers(kInstalled + "_Options/Panel.lua", "print(2)\n"));
    box.write("Core.lua", "print(3)\n");
    CHECK(watch.delivers(kInstalled + "/Core.lua", "print(3)\n"));
  }
  CHECK(box.wowlua("uninstall").exit == 0);
  CHECK(box.names("../game") == Words{"_retail_/Wow.exe"});
}

TEST_CASE("a workspace hands down its settings, and has one lock", "[e2e]") {
  const Sandbox box(
      {{"wowlua.json",
        json_text(
            "{'workspace': {'members': ['addons/*', 'common'], 'default-members': ['addons/one']},"
            "'build': {'out': 'out'}, 'profiles': {'tiny': {'inherits': 'release', 'bundle': "
            "false}}}")},
       {"common/wowlua.json", json_text("{'package': {'name': 'common', 'version': '1.0.0', "
                                        "'kind': 'library', 'license': 'MIT'}}")},
       {"common/src/init.wowlua", "export function hello() return 'hello' end\n"},
       {"addons/one/wowlua.json",
        manifest_with("'addon': {'saved-variables': ['DB']}, 'dependencies': {'common': {}}",
                      "one")},
       {"addons/one/src/main.wowlua", "import hello from \"common\"\nprint(hello())\n"},
       {"addons/two/wowlua.json", manifest_with("", "two")},
       {"addons/two/src/main.lua", "print( 2 ) -- two\n"}});
  CHECK(box.json("build --profile tiny").path == "out/tiny/One");
  CHECK(box.play("out/tiny/One/One.toc") == "hello\n");
  CHECK_FALSE(box.has("out/tiny/Two"));
  CHECK(box.json("build --locked --profile tiny", "addons/two/src").path == "out/tiny/Two");
  CHECK(box.json("build --manifest addons/two/wowlua.json").path == "out/dev/Two");
  CHECK(contains(box.read("wowlua.lock"), "path+common"));
  CHECK_FALSE(box.has("addons/two/wowlua.lock"));

  const std::pair<std::string, std::string> cases[] = {
      {"'addon': {'name': 'ONE'}", "E4325"},
      {"'addon': {'saved-variables': ['DB']}", "E4120"},
      {"'build': {'out': 'x'}", "E4316"}};
  for (const auto& [more, code] : cases) {
    box.write("addons/two/wowlua.json", manifest_with(more, "two"));
    CHECK(box.json("build").codes == Words{code});
  }
  box.write("addons/two/wowlua.json", manifest_with("", "two"));
  box.write("wowlua.json", replaced(box.read("wowlua.json"), "\"out\"}", "\"addons/two/src\"}"));
  CHECK(box.json("build").codes == Words{"E4002"});
}

TEST_CASE("keywords follow the profile, the flavor and the commit", "[e2e]") {
  const Sandbox box({{"Tally.toc",
                      "## Interface: 120100, 11509\n## Version: "
                      "@project-version@\nA.lua\nB.lua\n#@debug@\nMine.lua\n#@end-debug@\n"},
                     {"A.lua",
                      "print('@project-version@', \"@project-author@\", "
                      "@file-revision@)\n--@debug@\nprint('debug')\n--@end-debug@\n"
                      "--@retail@\nprint('retail')\n--@end-retail@\n"},
                     {"B.lua", "print('b')\n"}});
  const std::string toc = "dist/release/Tally/Tally.toc";
  box.write("A.lua", replaced(box.read("A.lua"), "@file-revision@", "'@file-revision@'"));
  commit(box, ".", {}, "v3");
  CHECK(box.json("build --profile dev,release").codes == Words{"W5003"});
  CHECK(box.play("dist/dev/Tally/Tally.toc") ==
        "@project-version@\t@project-author@\t@file-revision@\ndebug\nretail\nb\n");
  CHECK(box.play(toc) == "v3\tOla \"O\" Berg\t1\nretail\nb\n");
  CHECK(box.play(toc, "vanilla classic enUS") == "v3\tOla \"O\" Berg\t1\nb\n");

  const std::string next = "v3-1-g" + commit(box, ".").substr(0, 7);
  const Built built = box.json("build --release");
  CHECK(contains(box.read(toc), "## Version: " + next + "\n"));
  CHECK(built.ran.at("keywords") == 2);
  CHECK(box.equals_clean(built, "build --release"));
}

TEST_CASE("a save starts no process", "[e2e]") {
  const Sandbox box({{"wowlua.json", manifest_with("")}, {"src/a.wowlua", "print(1)\n"}});
  const std::string first = commit(box, ".").substr(0, 7);
  const auto build = [&] {
    Launch launch = box.launch("build --profile dev,release");
    launch.environment.push_back("GIT_TRACE=" + box.at("../trace"));
    return run(launch).exit;
  };
  REQUIRE(build() == 0);
  CHECK(contains(box.read("dist/dev/Tally/Tally.toc"), "1.2.0-dev+" + first));
  const std::string trace = box.read("../trace");
  CHECK_FALSE(trace.empty());
  box.write("src/a.wowlua", "print(2)\n");
  box.write("src/b.lua", "print(3)\n");
  REQUIRE(build() == 0);
  CHECK(box.read("../trace") == trace);
}

TEST_CASE("a release's version follows tags and edits", "[e2e]") {
  const Sandbox box(
      {{"wowlua.json", manifest_with("")}, {"src/a.lua", ""}, {"notes/todo.txt", "a"}});
  const auto has_version = [&](const std::string& version) {
    return contains(box.wowlua("toc --release").out, "## Version: " + version + "\n");
  };
  CHECK(has_version("1.2.0-alpha"));
  const std::string alpha = "1.2.0-alpha+" + commit(box, ".").substr(0, 7);
  CHECK(has_version(alpha));
  run_in(box, ".", {"git", "tag", "v1.2.0"});
  CHECK(has_version("1.2.0"));
  box.write("notes/todo.txt", "b");
  CHECK(has_version(alpha));
  commit(box, ".", {}, "v9");
  CHECK(box.json("build --release").codes == Words{"E4319"});
}

TEST_CASE("each member that cannot be read gets its own error", "[e2e]") {
  const Sandbox box({{"wowlua.json", R"({"workspace": {"members": ["a", "b"]}})"},
                     {"a/wowlua.json", "{"},
                     {"b/wowlua.json", "{"}});
  CHECK(box.json("build").codes == Words{"E4001", "E4001"});
}

TEST_CASE("init keeps what a TOC's keyword blocks do", "[e2e]") {
  const Sandbox box;
  Tree files{{".pkgmeta", "enable-nolib-creation: yes\n"},
             {"Tally.toc", kRetail + R"(## SavedVariables: Data
#@debug@
## Version: dev
## SavedVariables: Log
debug.lua
absent.lua
#@alpha@
both.lua
#@end-alpha@
#@end-debug@
#@non-debug@
# ## Version: @project-version@
# plain.lua
#@end-non-debug@
#@no-lib-strip@
embed.lua
#@end-no-lib-strip@
#@non-alpha@
# final.lua
#@end-non-alpha@
#@do-not-package@
tool.lua
#@end-do-not-package@
)"}};
  for (const std::string name : {"debug", "both", "plain", "embed", "final", "tool"})
    files[name + ".lua"] = "print('" + name + "')";
  commit(box, ".", files, "v1.4.0");
  const auto outcome = [&] {
    const Built built = box.json("build --matrix");
    REQUIRE(box.json("package").ok);
    Words seen = built.codes;
    for (const std::string cell : {"dev", "release", "targets/default", "targets/default-nolib"}) {
      const std::string toc = "dist/" + cell + "/Tally/Tally.toc";
      const std::string text = box.read(toc);
      seen.push_back(text.substr(0, text.find("## X-Wowlua")) + box.play(toc));
    }
    std::filesystem::remove_all(box.at("dist"));
    return seen;
  };
  const Words before = outcome();
  CHECK(before[1].ends_with("debug\nboth\nembed\ntool\n"));
  CHECK(before.back().ends_with("\nplain\nfinal\n"));
  REQUIRE(box.wowlua("init").exit == 0);
  CHECK(contains(box.read("wowlua.json"), R"("version": "1.4.0")"));
  CHECK(outcome() == before);

  box.write("wowlua.json", replaced(box.read("wowlua.json"), "non-alpha", "non-beta"));
  CHECK(box.json("build --release").codes == Words{"E4002"});
}

TEST_CASE("init keeps what a release leaves out, and its zip", "[e2e]") {
  for (const char* ignored : {"Unused.lua", "ui/Frame.lua"}) {
    const Sandbox box(tally());
    commit(box, ".", {{".pkgmeta", std::string("ignore:\n  - ") + ignored}}, "v3.1.0");
    const auto outcome = [&] {
      const Built built = box.json("package");
      REQUIRE(box.has("dist/packages/Tally-v3.1.0.zip"));
      const std::string prints = box.play(built.path + "/Tally.toc");
      std::filesystem::remove_all(box.at("dist"));
      return prints;
    };
    const std::string before = outcome();
    REQUIRE(box.wowlua("init").exit == 0);
    CHECK(outcome() == before);
  }
}

}  // namespace wowlua::test
