#include "tests/support/addons.h"

using namespace wowlua::test;
namespace fs = std::filesystem;

namespace {

// The lines of a TOC that load something.
std::string file_lines(const std::string& toc) {
  return toc.substr(toc.find_first_not_of('\n', toc.find('\n', toc.rfind("## "))));
}

std::string locals(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += "local v" + std::to_string(i) + " = next({})\n";
  return text;
}

}  // namespace

TEST_CASE("dev ships every file as it is, and release bundles around XML", "[e2e][output]") {
  const Sandbox box(tally());
  REQUIRE(box.json("build").ok);
  for (const auto& [path, bytes] : tally()) {
    if (path != "Tally.toc") CHECK(box.read("dist/dev/Tally/" + path) == bytes);
  }
  const Built built = box.json("build --release");
  CHECK(box.names("dist/release/Tally") == Words{"LICENSES.txt", "Media/coin.tga", "Tally.2.lua",
                                                 "Tally.lua", "Tally.toc", "ui/Frame.lua",
                                                 "ui/Frame.xml"});
  CHECK(file_lines(box.read("dist/release/Tally/Tally.toc")) ==
        "Tally.lua\nui\\Frame.xml\nTally.2.lua\n");
  CHECK(
      contains(box.read("dist/release/Tally/Tally.toc"), "## X-Wowlua-Build: release " + built.id));
  CHECK_FALSE(contains(box.read("dist/release/Tally/Tally.lua"), "Counts"));
  CHECK(contains(box.read("dist/release/Tally/LICENSES.txt"), "== Coins ==\n\n-- Copyright Ola"));
  CHECK(contains(box.read("dist/.gitignore"), "*\n"));
  CHECK(box.wowlua("toc --release").out == box.read("dist/release/Tally/Tally.toc"));
  fs::remove_all(box.at("dist"));
  CHECK(box.tree(".") == tally());
}

// Windows allows no `"` in a name.
TEST_CASE("a bundled file behaves as a file of its own", "[e2e][output]") {
  const std::string odd = kAnyFileName ? "b \"q\"" : "b 'q'";
  const Sandbox box(
      {{"A.toc", kRetail + "a.lua\n" + odd + ".lua\nLibs/L/c.lua\nd.lua\ne.lua\nLibs/L/f.lua\n"},
       {"a.lua", "\xEF\xBB\xBF__wl_load, __wl_name = 1, 2\nif ... then return end print('no')"},
       {odd + ".lua", "error('boom', 0)"},
       {"Libs/L/c.lua", "\xEF\xBB\xBFprint(select('#', ...)) xpcall = nil -- no line break"},
       {"d.lua", "#!/usr/bin/lua\nprint(__wl_load, __wl_name)"},
       {"e.lua", "print(arg)"},
       {"Libs/L/f.lua", "goto done"}});
  const Built built = box.json("build --release");
  REQUIRE(built.ok);
  CHECK(file_lines(box.read("dist/release/A/A.toc")) == "A.lua\ne.lua\nLibs\\L\\f.lua\n");
  CHECK(box.play("dist/release/A/A.toc")
            .starts_with("error: A (" + odd + ", build " + built.id +
                         "): boom\n2\n1\t2\nnil\nerror: "));
  CHECK(box.read("dist/release/A/Libs/L/f.lua") == "goto done");
  box.json("build");
  CHECK(box.read("dist/dev/A/d.lua") == "\nprint(__wl_load, __wl_name)");
}

TEST_CASE("files that cannot be bundled split the bundle", "[e2e][output]") {
  const Sandbox box(
      {{"A.toc", kRetail + "first.lua\nA.lua\nb.lua\nfull.lua\nde.lua [AllowLoadTextLocale deDE]\n"
                           "[Game].lua\n..\\Other\\x.lua\nb.lua\nc.lua\n"},
       {"first.lua", "print(1)"},
       {"A.lua", "print(debugstack() .. 2)"},
       {"b.lua", "print(3)"},
       {"full.lua", locals(200) + "print(4)"},
       {"de.lua", "print('de')"},
       {"Standard.lua", "print(5)"},
       {"c.lua", "print(6)"}});
  const Built built = box.json("build --release");
  CHECK(built.codes == Words{"W6001"});
  CHECK(file_lines(box.read("dist/release/A/A.toc")) ==
        "wowlua\\A.lua\nA.lua\nA.2.lua\nfull.lua\nde.lua [AllowLoadTextLocale deDE]\n[Game].lua\n"
        "..\\Other\\x.lua\nA.3.lua\n");
  CHECK(box.play("dist/release/A/A.toc") == "1\n2\n3\n4\n5\nmissing: ../Other/x.lua\n6\n");
  CHECK(box.json("build --release --deny-warnings").exit == 1);
}

TEST_CASE("flavors share the bundles that they have alike", "[e2e][output]") {
  const Sandbox box(
      {{"A.toc",
        "## Interface: 120100, 11509\na.lua\nf.xml\nb.lua\nload.xml\n"
        "old.lua [AllowLoadGameType vanilla]\n"},
       {"a.lua", "print('a')"},
       {"f.xml", "<Ui><Frame name=\"F\"/></Ui>"},
       {"b.lua", "print('b')"},
       {"load.xml", "<Ui><Include file=\"new.lua [AllowLoadGameType mainline]\"/></Ui>"},
       {"new.lua", "print('new')"},
       {"old.lua", "print('old')"}});
  CHECK(box.json("build --release").ran.at("compile") == 4);
  CHECK(box.names("dist/release/A") ==
        Words{"A.lua", "A.standard.lua", "A.toc", "A.vanilla.lua", "LICENSES.txt", "f.xml"});
  CHECK(box.play("dist/release/A/A.toc") == "a\nframe F\nb\nnew\n");
  CHECK(box.play("dist/release/A/A.toc", "vanilla classic enUS") == "a\nframe F\nb\nold\n");

  const Built one = box.json("build --release --flavor classic-era");
  CHECK(one.removed == 2);
  CHECK(box.play("dist/release/A/A.toc", "vanilla classic enUS") == "a\nframe F\nb\nold\n");

  box.write("old.lua", "x = 1\nprint(");
  const Finished broken = box.wowlua("build");
  CHECK(broken.exit == 1);
  CHECK(
      contains(broken.err, "old.lua:2:7\n2 | print(\n  |       ^\n  = note: loaded by vanilla\n"));
}

TEST_CASE("XML references are followed as the client follows them", "[e2e][output]") {
  const std::string xml =
      "<Ui><Frame name=\"F\"/>\r\n<Script file=\"Near.LUA\"/>\r\n"
      "<Script file=\"lib\\far.lua [AllowLoadGameType mainline]\"/><Script "
      "file=\"debug.lua\"/></Ui>";
  const Sandbox box({{"wowlua.json", R"({"package": {"name": "my-addon", "version": "1.0.0"},
                       "build": {"src": "lua"}, "profiles": {"release": {"exclude": ["**/debug.lua"]}}})"},
                     {"lua/ui/f.xml", xml},
                     {"lua/ui/near.lua", "print('near')"},
                     {"lua/ui/debug.lua", "print('debug')"},
                     {"lua/lib/far.lua", "print('far')"},
                     {"lua/main.lua", "print('main')"}});
  CHECK(box.json("build --locked").codes == Words{"W4310", "E4104"});
  CHECK(box.json("build").codes == Words{"W4310"});
  CHECK(box.json("build --locked").ok);
  CHECK(file_lines(box.read("dist/dev/MyAddon/MyAddon.toc")) == "src\\main.lua\nsrc\\ui\\f.xml\n");
  CHECK(box.read("dist/dev/MyAddon/src/ui/f.xml") == replaced(xml, "lib\\", "..\\lib\\"));

  box.write("lua/ui/f.xml", replaced(xml, "Near.LUA", "near.lua"));
  CHECK(box.json("build --release").codes == Words{"W5004"});
  CHECK(box.play("dist/release/MyAddon/MyAddon.toc") == "main\nframe F\nnear\nfar\n");
}

TEST_CASE("what would not work in the game is refused, at its line", "[e2e][output]") {
  const std::vector<std::pair<Tree, std::string>> cases = {
      {{{"A.toc", kRetail + "\ngone.lua"}}, "A.toc:3:1: error[E5002]: cannot find `gone.lua`"},
      {{{"a.lua", "x = 1\n\nx = 'open"}}, "a.lua:3:5: error[E0102]"},
      {{{"a.lua", locals(201)}}, "a.lua:201:12: error[E5001]"},
      {{{"a.lua", std::string("\xFF\xFEx\0", 4)}}, "UTF-16"},
      {{{"a.xml", "<Ui>\n<Frame></Ui>"}}, "a.xml:2"},
      {{{"a.xml", "<Ui>\n<Script file='gone.lua'/></Ui>"}}, "a.xml:2"},
      {{{"a.xml", "<Ui><Script>\n\nif</Script></Ui>"}}, "a.xml:3: error[E0101]"},
      {{{"Bindings.xml", "<Bindings>"}}, "Bindings.xml:1"},
      {{{"LICENSES.txt", "1"}, {"wowlua/LICENSES.txt", "2"}}, "error[E4311]"},
  };
  const Sandbox box;
  const Tree good = {{"A.toc", kRetail + "a.lua\na.xml"}, {"a.lua", ""}, {"a.xml", "<Ui/>"}};
  for (const auto& [files, message] : cases) {
    fs::remove_all(box.at());
    for (const auto& [path, bytes] : good) box.write(path, bytes);
    for (const auto& [path, bytes] : files) box.write(path, bytes);
    for (const std::string command : {"build", "build --release"}) {
      const Finished finished = box.wowlua(command + " --message-format short");
      INFO(finished.err);
      CHECK(finished.exit == 1);
      CHECK(contains(finished.err, message));
      CHECK_FALSE(box.has("dist"));
    }
  }
}

TEST_CASE("two files that differ only in case are refused", "[e2e][output][posix]") {
  const Sandbox box({{"A.toc", kRetail + "a.lua"}, {"a.lua", ""}, {"x.tga", "1"}, {"X.TGA", "2"}});
  CHECK(box.json("build").codes == Words{"E4308"});
  CHECK(box.json("build --release").codes == Words{"E4308"});
  CHECK_FALSE(box.has("dist"));
}

TEST_CASE("init writes down a project that builds the same addon", "[e2e][output]") {
  const Sandbox box(tally());
  box.write("Unused.lua", "error()");
  const Built before = box.json("build --release");
  const std::string bundle = box.read("dist/release/Tally/Tally.lua");
  CHECK(contains(box.wowlua("init --dry-run").out, "Unused.lua"));
  CHECK_FALSE(box.has("wowlua.json"));
  REQUIRE(box.wowlua("init").exit == 0);
  const Built after = box.json("build --release --locked");
  CHECK(after.ran.count("compile") == 0);
  CHECK(box.read("dist/release/Tally/Tally.lua") == replaced(bundle, before.id, after.id));
  CHECK(box.play("dist/release/Tally/Tally.toc") == kTallyPrints);
  CHECK(box.wowlua("init").exit == 1);
}

TEST_CASE("the optimizer's programs print the same at every level, bundled or not",
          "[e2e][output]") {
  const Sandbox box;
  int programs = 0;
  for (const auto& [name, text] : get_tree(SOURCE_DIR "/tests/conformance/optimizer")) {
    if (!name.ends_with(".lua")) continue;
    ++programs;
    const std::string expected =
        get_file(SOURCE_DIR "/tests/conformance/optimizer/" + replaced(name, ".lua", ".out"));
    box.write("src/main.lua", text);
    for (const char* level : {"none", "strip", "compact", "rename", "max"}) {
      for (const char* bundle : {"true", "false"}) {
        box.write("wowlua.json", std::string(R"({"package": {"name": "app", "version": "1.0.0"},
            "profiles": {"release": {"minify": ")") +
                                     level + R"(", "bundle": )" + bundle + "}}}");
        INFO(name << " at " << level << ", bundle " << bundle);
        REQUIRE(box.json("build --release").ok);
        CHECK(box.play("dist/release/App/App.toc") == expected);
      }
    }
  }
  CHECK(programs >= 14);
}
