#include <algorithm>
#include "tests/support/addons.h"

using namespace wowlua::test;
namespace fs = std::filesystem;

TEST_CASE("a build with nothing changed runs no pass and writes nothing", "[e2e][incremental]") {
  const Sandbox box(tally());
  for (const std::string command : {"build", "build --release"}) {
    const Built first = box.json(command);
    REQUIRE(first.ok);
    CHECK(box.play(first.path + "/Tally.toc") == kTallyPrints);
    const auto time = fs::last_write_time(box.at(first.path + "/Tally.toc"));

    box.write("Core.lua", box.read("Core.lua"));
    box.write("notes.psd", "not shipped");
    const Built again = box.json(command);
    CHECK(again.ran == Counts{});
    CHECK(again.reused.at("scan") == 4);
    CHECK(again.written == 0);
    CHECK(again.id == first.id);
    CHECK(fs::last_write_time(box.at(first.path + "/Tally.toc")) == time);
    CHECK(box.equals_clean(again, command));
  }
}

TEST_CASE("editing a function redoes only what holds it", "[e2e][incremental]") {
  const Sandbox box(tally());
  const Built before = box.json("build --release");
  box.write("Core.lua", replaced(box.read("Core.lua"), "n * Coins", "n + Coins"));
  const Built after = box.json("build --release");
  CHECK(after.ran == Counts{{"scan", 1}, {"compile", 1}, {"verify", 1}, {"segment", 1}});
  CHECK(after.reused.at("compile") == 3);
  CHECK(after.reused.at("segment") == 1);
  CHECK(after.id != before.id);
  CHECK(contains(box.play("dist/release/Tally/Tally.toc"), "10002"));
  CHECK(box.equals_clean(after, "build --release"));

  box.write("Core.lua", tally().at("Core.lua"));
  const Built undone = box.json("build --release");
  CHECK(undone.ran == Counts{});
  CHECK(undone.id == before.id);
  CHECK(box.equals_clean(undone, "build --release"));
}

TEST_CASE("build --why names each pass and the input behind it", "[e2e][incremental]") {
  const Sandbox box(tally());
  CHECK(contains(box.wowlua("build --release --why").out, "scan     Core.lua: not in the cache"));
  box.write("Last.lua", "print(1)");
  CHECK(box.wowlua("build --release --why").out ==
        "scan     Last.lua: Last.lua changed\ncompile  Last.lua: Last.lua changed\n"
        "verify   Last.lua: Last.lua changed\nsegment  Tally.2.lua: Last.lua changed\n");
  CHECK(box.wowlua("build --release --why").out.empty());
}

TEST_CASE("a write elsewhere recompiles only the files that could hoist the name",
          "[e2e][incremental]") {
  const Sandbox box(
      {{"wowlua.json", R"({"package": {"name": "app", "version": "1.0.0"}, "addon": {"name": "A"},
                        "build": {"src": "."},
                        "profiles": {"release": {"optimize": {"cache-globals": "safe"}}}})"},
       {"a.lua", "function A(s) return strtrim(s), strtrim(s) end"},
       {"b.lua", "function B(t) return type(t), type(t) end"},
       {"c.lua", "C = 1"},
       {"d.xml", "<Ui/>"}});
  box.json("build --release");
  CHECK(contains(box.read("dist/release/A/A.lua"), "= strtrim"));
  box.write("c.lua", "D = 1");
  CHECK(box.json("build --release").ran.count("globals") == 0);
  box.write("d.xml", "<Ui><Script>strtrim = print</Script></Ui>");
  const Built built = box.json("build --release");
  CHECK(built.ran.at("compile") == 1);
  CHECK_FALSE(contains(box.read("dist/release/A/A.lua"), "= strtrim"));
  CHECK(box.equals_clean(built, "build --release"));
}

TEST_CASE("a new daemon on a copy of the checkout runs no pass", "[e2e][incremental]") {
  const Sandbox box(tally());
  const Built first = box.json("build --release");
  REQUIRE(box.wowlua("daemon stop").exit == 0);
  for (const auto& [path, bytes] : tally()) box.write("../elsewhere/" + path, bytes);
  const Built copy = box.json("build --release", "../elsewhere");
  CHECK(copy.ran == Counts{});
  CHECK(copy.id == first.id);
  CHECK(box.tree("../elsewhere/dist/release") == box.tree("dist/release"));
  CHECK(box.json("build --release").written == 0);
  CHECK(box.json("build --release --no-cache").ran.at("compile") == 4);
}

TEST_CASE("changes that keep size and time, or hide behind links, are seen",
          "[e2e][incremental][links]") {
  const Sandbox box({{"A.toc", kRetail + "a.lua\nhard.lua\nsoft.lua\nlinked/b.lua\n"},
                     {"a.lua", "x=1"},
                     {"../far/hard.lua", "x=1"},
                     {"../far/soft.lua", "x=1"},
                     {"../far/linked/b.lua", "x=1"}});
  fs::create_hard_link(box.at("../far/hard.lua"), box.at("hard.lua"));
  box.link("soft.lua", box.at("../far/soft.lua"));
  box.link("linked", box.at("../far/linked"));
  box.link("loop", "loop");
  REQUIRE(box.json("build").ok);
  for (const std::string path :
       {"a.lua", "../far/hard.lua", "../far/soft.lua", "../far/linked/b.lua"}) {
    const auto time = fs::last_write_time(box.at(path));
    box.write(path, "x=2");
    fs::last_write_time(box.at(path), time);
    CHECK(box.json("build").written == 2);
  }

  fs::rename(box.at("../far"), box.at("../away"));
  CHECK(box.json("build").codes == Words{"E5002", "E5002"});
  box.write("../far/soft.lua", "x=3");
  box.write("../far/linked/b.lua", "x=4");
  REQUIRE(box.json("build").ok);
  CHECK(box.read("dist/dev/A/soft.lua") + box.read("dist/dev/A/linked/b.lua") == "x=3x=4");
}
