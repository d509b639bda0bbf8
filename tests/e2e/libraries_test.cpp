#include "disk/disk.h"
#include "tests/support/repository.h"

namespace wowlua::test {
namespace {

namespace fs = std::filesystem;

const std::string kToc = "dist/dev/Tally/Tally.toc";

Tree library(const std::string& says) {
  return {{"Q.lua", "print('" + says + "')\n"}, {"LICENSE", "Free."}};
}

void depend(const Sandbox& box, const std::string& source) {
  box.write("src/main.lua", "print('main')\n");
  box.write("wowlua.json", manifest_with("'dependencies': {'queue': {" + source +
                                         ", 'kind': 'lua-library', 'files': ['Q.lua']}}"));
}

}  // namespace

TEST_CASE("a git library is pinned until it is updated", "[e2e]") {
  const Sandbox box;
  const std::string first = commit(box, "../queue", library("one"));
  depend(box, "'git': 'file://" + box.at("../queue") + "'");
  CHECK(box.json("build --offline").codes == Words{"E4105"});
  CHECK(box.json("build --locked").codes == Words{"E4104"});
  CHECK_FALSE(box.has("wowlua.lock"));
  REQUIRE(box.json("build").ok);
  CHECK(box.play(kToc) == "one\nmain\n");
  CHECK(contains(box.read("dist/dev/Tally/LICENSES.txt"), "Free."));
  const std::string lock = replaced(box.read("wowlua.lock"), "\"dependencies\"",
                                    R"("checksum": "sha256-00", "dependencies")");
  CHECK(contains(lock, '#' + first));
  box.write("wowlua.lock", lock);

  const std::string second = commit(box, "../queue", library("two"));
  CHECK(box.json("build --frozen").ran.empty());
  wowlua::disk::remove_tree(box.at("../home/cache"));
  CHECK(box.json("build --frozen").codes == Words{"E4105"});
  CHECK(box.json("build --locked").ok);
  CHECK(box.play(kToc) == "one\nmain\n");
  CHECK(box.json("update --locked").codes == Words{"E4104"});
  CHECK(box.json("update nothing").codes == Words{"E4102"});
  CHECK(box.json("build").ok);
  CHECK(box.read("wowlua.lock") == lock);

  CHECK(contains(box.wowlua("update queue").err,
                 "queue from " + first.substr(0, 7) + " to " + second.substr(0, 7)));
  const Built built = box.json("build --frozen");
  CHECK(box.play(kToc) == "two\nmain\n");
  CHECK(box.equals_clean(built, "build"));
}

TEST_CASE("a git library is taken at its tag, branch, commit or subfolder", "[e2e]") {
  const Sandbox box;
  const std::string first = commit(box, "../queue", library("v1"), "v1");
  commit(box, "../queue", library("v2"), "v2");
  run_in(box, "../queue", {"git", "checkout", "-q", "-b", "side"});
  commit(box, "../queue", library("side"));
  run_in(box, "../queue", {"git", "checkout", "-q", "main"});
  commit(box, "../queue", {{"inner/Q.lua", "print('inner @project-revision@')"}});
  const std::pair<std::string, std::string> cases[] = {
      {"'tag': 'v1'", "v1"},
      {"'tag': 'latest'", "v2"},
      {"'branch': 'side'", "side"},
      {"'rev': 'side'", "side"},
      {"'rev': '" + first.substr(0, 9) + "'", "v1"},
      {"'subdir': 'inner'", "inner 3"}};
  for (const auto& [selector, says] : cases) {
    depend(box, "'git': '../queue', " + selector);
    CHECK(box.json("build").ok);
    CHECK(box.play(kToc) == says + "\nmain\n");
  }
}

TEST_CASE("a failed build's pins are kept, until a lock comes", "[e2e]") {
  const Sandbox box;
  commit(box, "../queue", library("one"));
  depend(box, "'git': '../queue'");
  REQUIRE(box.json("build").ok);
  const std::string lock = box.read("wowlua.lock");
  fs::remove(box.at("wowlua.lock"));
  commit(box, "../queue", library("two"));
  box.write("src/main.lua", "if");
  CHECK(contains(box.wowlua("build").err, "Fetching"));
  CHECK_FALSE(contains(box.wowlua("build").err, "Fetching"));
  box.write("wowlua.lock", lock);
  box.write("src/main.lua", "");
  CHECK(box.json("build --locked").ok);
  CHECK(box.play(kToc) == "one\n");
}

TEST_CASE("a failed fetch names the library and changes nothing", "[e2e][links]") {
  const Sandbox box;
  commit(box, "../queue", library("one"));
  depend(box, "'git': '../queue'");
  REQUIRE(box.json("build").ok);
  const Tree before = box.tree("dist");
  const std::string lock = box.read("wowlua.lock");
  box.write("../leaky/Q.lua", "");
  box.link("../leaky/LICENSE", "../../../queue/LICENSE");
  commit(box, "../leaky");
  const std::pair<std::string, std::string> cases[] = {
      {"'git': '../absent'", "E4102"},      {"'git': '../queue', 'tag': 'v9'", "E4102"},
      {"'svn': 'file:///absent'", "E4102"}, {"'git': '../queue', 'subdir': 'absent'", "E4102"},
      {"'git': '../leaky'", "E4323"},       {"'git': 'ext::true'", "E4002"},
      {"'git': '--version'", "E4002"},      {"'git': '../queue', 'rev': '--all'", "E4002"}};
  for (const auto& [source, code] : cases) {
    INFO(source);
    depend(box, source);
    const Built built = box.json("build");
    CHECK(built.codes == Words{code});
    CHECK(contains(built.diagnostics, "cannot fetch queue from "));
    CHECK(box.tree("dist") == before);
    CHECK(box.read("wowlua.lock") == lock);
  }
}

TEST_CASE("the externals of .pkgmeta are fetched, and nothing enters the checkout", "[e2e]") {
  const Sandbox box(
      {{"Tally.toc", kRetail + "Libs\\A\\A.lua\nLibs\\B\\Q.lua\nLibs\\C\\C.lua\nLibs\\D\\A.lua\n"},
       {"Libs/C/C.lua", "-- Copyright Ola.\nprint('in place')"}});
  const std::string svn = svn_import(
      box, "",
      {{"a/trunk/A/A.lua", "-- Copyright Ola.\nprint('@project-revision@ @project-author@')"},
       {"a/tags/r1/A/A.lua", "-- Copyright Ola.\nprint('@project-version@')"}});
  commit(box, "../queue", library("git"));
  box.write(".pkgmeta", "externals:\n  Libs/A: " + svn +
                            "/a/trunk/A\n  Libs/B:\n    url: " + box.at("../queue") +
                            "\n  Libs/C: file:///absent\n  Libs/D:\n    url: " + svn +
                            "/a/trunk/A\n    tag: latest\n");
  const Words files = box.names(".");
  CHECK(box.json("build").codes.empty());
  CHECK(box.play(kToc) == "1 ola\ngit\nin place\nr1\n");

  svn_import(box, "a/tags/r2", {{"A/A.lua", "-- Copyright Ola.\nprint('@project-version@')"}});
  CHECK(box.json("build --frozen --no-daemon").written == 0);
  CHECK(box.json("update").exit == 0);
  CHECK(box.json("build --frozen").ok);
  CHECK(box.play(kToc) == "1 ola\ngit\nin place\nr2\n");
  box.wowlua("clean");
  CHECK(box.names(".") == files);
}

TEST_CASE("a fetched library ships nothing from outside its files", "[e2e]") {
  const Sandbox box(Tree{{"../secret/Q.lua", "secret"}});
  depend(box, "'git': '../queue'");
  box.write("wowlua.json", replaced(box.read("wowlua.json"), "Q.lua", "Q.xml"));
  const std::pair<Tree, std::string> cases[] = {
      {{{"Q.xml", R"(<Ui><Script file=".git/config"/></Ui>)"}}, "E5002"},
      {{{"Q.xml", "<Ui/>"}, {"wowlua.json", manifest_with("'build': {'src': '../..'}")}}, "E4002"},
      {{{"wowlua.json",
         manifest_with("'dependencies': {'more': {'path': '" + box.at("../secret") + "'}}")}},
       "E4323"}};
  for (const auto& [files, code] : cases) {
    commit(box, "../queue", files);
    fs::remove(box.at("wowlua.lock"));
    box.wowlua("update");
    CHECK(box.json("build").codes == Words{code});
    CHECK_FALSE(box.has("dist"));
  }
}

TEST_CASE("a library from a server may name no repository on this computer", "[e2e][posix]") {
  const Sandbox box;
  commit(box, "../secret", library("secret"));
  const std::string secret = "file://" + box.at("../secret");
  const auto is_refused = [&](const std::string& source, const std::string& code) {
    depend(box, source);
    CHECK(box.json("build").codes == Words{code});
    CHECK_FALSE(box.has("dist"));
  };
  // The user's settings make a folder and a tunnel stand in for the two servers.
  box.write("../.gitconfig",
            "[url \"" + box.at("..") + "/\"]\ninsteadOf = https://example.test/\n");
  box.write("../.subversion/config", "[tunnels]\nmock = sh -c \"exec svnserve -t\"\n");

  commit(box, "../queue",
         {{"Q.lua", ""},
          {"wowlua.json", manifest_with("'dependencies': {'more': {'git': '" + secret + "'}}")}});
  is_refused("'git': 'https://example.test/queue'", "E4323");

  commit(box, "../nested", library("nested"));
  run_in(box, "../nested", {"git", "-c", "protocol.file.allow=always", "submodule", "add", secret});
  commit(box, "../nested");
  is_refused("'git': 'https://example.test/nested', 'submodules': true", "E4102");

  const std::string url = svn_import(box, "secret", library("secret"));
  svn_import(box, "queue", library("queue"));
  const std::string served = "'svn': '" + replaced(url, "file://", "svn+mock://host") + "/queue'";
  run_in(box, "..", {"svn", "checkout", "-q", url + "/queue", "working"});
  run_in(box, "../working", {"svn", "propset", "-q", "svn:externals", url + "/secret more", "."});
  run_in(box, "../working", {"svn", "commit", "-q", "-m", "work"});
  is_refused(served + ", 'submodules': true", "E4323");
  depend(box, served);
  CHECK(box.json("build").ok);
}

TEST_CASE("a path library is watched", "[e2e]") {
  const Sandbox box(Tree{{"../queue/Q.lua", "print(1)"}});
  depend(box, "'path': '../queue', 'bundle': false");
  Watching watch(box, "build --watch --release");
  CHECK(contains(watch.next().value_or(Built()).diagnostics, "W4306"));
  CHECK(box.read("dist/release/Tally/libs/queue/Q.lua") == "print(1)");
  box.write("../queue/Q.lua", "print(2)");
  CHECK(watch.delivers("dist/release/Tally/libs/queue/Q.lua", "print(2)"));
  CHECK(box.json("build --out ../queue --force").exit == 1);
  CHECK(box.read("../queue/Q.lua") == "print(2)");
}

TEST_CASE("a wowlua library is compiled in, with its features and dependencies", "[e2e]") {
  const Sandbox box(
      {{"wowlua.json",
        manifest_with(
            "'features': {'sums': ['dep:extra']}, 'dependencies': {'maths': {'path': '../maths', "
            "'features': ['fast'], 'config': {'base': 7}}, 'extra': {'path': '../extra', "
            "'optional': true}}")},
       {"src/main.wowlua", "import describe from \"maths\"\nprint(describe())\n"},
       {"../maths/wowlua.json",
        json_text("{'package': {'name': 'maths', 'version': '1.0.0', 'kind': 'library', 'license': "
                  "'MIT'},"
                  "'features': {'fast': []}, 'config': {'base': 1}, 'dependencies': {'queue': "
                  "{'path': '../queue', 'kind': 'lua-library', 'files': ['Q.lua']}}}")},
       {"../maths/src/init.wowlua",
        "import config, features from \"wowlua:meta\"\nexport function describe()\n"
        "  return config.base, features.fast\nend\n"},
       {"../maths/src/unused.wowlua", "print('unused')\n"},
       {"../extra/wowlua.json", json_text("{'package': {'name': 'extra', 'version': '1.0.0', "
                                          "'kind': 'lua-library', 'license': 'MIT'},"
                                          "'lua-library': {'files': ['E.lua']}}")},
       {"../extra/E.lua", "print('extra')"},
       {"../queue/Q.lua", "-- Copyright Ola.\nprint('queue')"}});
  CHECK(box.json("build").codes.empty());
  CHECK(box.play(kToc) == "queue\n7\ttrue\n");
  CHECK(box.json("build --features sums --locked").ok);
  CHECK(box.play(kToc) == "queue\nextra\n7\ttrue\n");
}

TEST_CASE("a build runs no program that the checkout's git settings name", "[e2e]") {
  const Sandbox box({{"wowlua.json", manifest_with("")},
                     {"src/a.lua", "print(1)"},
                     {".gitattributes", "*.lua filter=a=b\n"}});
  commit(box, ".", {}, "v1.2.0");
  const std::string mark = "touch " + box.at("../ran") + "; cat";
  for (const char* key :
       {"filter.a=b.clean", "filter.a=b.process", "core.fsmonitor", "core.pager"}) {
    run_in(box, ".", {"git", "config", key, mark});
  }
  run_in(box, ".", {"git", "config", "filter.a=b.required", "true"});
  box.write("src/a.lua", "print(1)");
  CHECK(contains(box.wowlua("toc --release").out, "## Version: 1.2.0\n"));
  CHECK_FALSE(box.has("../ran"));
}

}  // namespace wowlua::test
