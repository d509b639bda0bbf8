#include "tests/support/addons.h"

using namespace wowlua::test;

namespace {

const std::string kTotals =
    "-- Totals.\r\n\r\nTotals = {}\r\nlocal formatGold\r\n\r\nfunction Totals:Redraw()\r\n"
    "  -- Not set yet.\r\n  return formatGold(1)\r\nend\r\n\r\nfunction Totals.Set(f) formatGold = "
    "f end\r\n";

Tree project(const std::string& release, const std::string& build = "") {
  return {{"wowlua.json", R"({"package": {"name": "tally", "version": "1.0.0"},
              "flavors": {"retail": {}, "vanilla": {}}, "build": {)" +
                              build + R"(},
              "profiles": {"release": {)" +
                              release + "}}}"},
          {"src/Libs/L/a.lua", "\xEF\xBB\xBF-- MIT license\r\r\nL = 1\n\r-- end"},
          {"src/panels/Totals.lua", kTotals},
          {"src/z.lua", "\n\nTotals:Redraw()\n"}};
}

}  // namespace

TEST_CASE("a real error leads back to its source line", "[e2e][trace]") {
  for (const std::string release :
       {"", R"("minify": "max")", R"("minify": "none")", R"("minify": "max", "bundle": false)",
        R"("line-mode": "pretty")", R"("minify": "rename", "minify-libraries": true)"}) {
    const Sandbox box(project(release));
    REQUIRE(box.json("build --release").ok);
    const std::string error = box.play("dist/release/Tally/Tally.toc");
    const Finished traced = box.wowlua("trace", error);
    INFO(release << "\n" << traced.out << traced.err);
    CHECK(traced.out.starts_with(error + "  → src/panels/Totals.lua:8 in Totals:Redraw"));
    CHECK(contains(traced.out, "is 'formatGold')") == !contains(error, "formatGold"));
  }
}

TEST_CASE("trace reads the game's and BugSack's forms, in any TOC layout", "[e2e][trace]") {
  const Sandbox box(project("", R"("toc-layout": "per-flavor")"));
  const Built release = box.json("build --release");
  const Built dev = box.json("build");
  REQUIRE(box.has("dist/dev/Tally/Tally_Mainline.toc"));
  const std::string place = "\n  → src/panels/Totals.lua:8 in Totals:Redraw\n";
  for (const std::string line : {
           "Message: Interface/AddOns/Tally/src/panels/Totals.lua:8: oops",
           "3x Tally/src/panels/Totals.lua:8: oops",
           R"([string "@Interface\Addons\tally\src\panels\Totals.lua"]:8: in function `Redraw')",
           "[Tally/src/panels/Totals.lua]:8: in function 'Redraw'",
           "...ns/Tally/src/panels/Totals.lua:8: oops",
       }) {
    CHECK(box.wowlua("trace", line + "\r\n").out == line + place);
  }
  const std::string others =
      "Interface/AddOns/NotTally/src/z.lua:3: x\nOther/Libs/Tally/src/z.lua:3: x\n";
  CHECK(box.wowlua("trace", others).out == others);

  const std::string bundled = "Tally/Tally.lua:1: x";
  CHECK(box.wowlua("trace --build " + release.id.substr(0, 6), bundled).out ==
        bundled + "\n  → a line that the build added\n");
  const Finished unknown = box.wowlua("trace", "Tally (src/z, build 00000000): " + bundled);
  CHECK(unknown.exit == 1);
  CHECK(unknown.out.ends_with("  → no map for build 00000000\n"));
}

TEST_CASE("maps are found in a zip, and their absence is said", "[e2e][trace]") {
  const Sandbox box(project(""));
  box.json("build --release");
  box.write("../error.txt", box.play("dist/release/Tally/Tally.toc"));
  REQUIRE(run({{"cmake", "-E", "tar", "cf", box.at("../maps.zip"), "--format=zip", "Tally"},
               box.at("dist/release/.maps")})
              .exit == 0);
  box.wowlua("clean");
  CHECK(box.wowlua("trace ../error.txt").exit == 1);
  CHECK(contains(box.wowlua("trace ../error.txt --maps ../maps.zip").out,
                 "Totals.lua:8 in Totals:Redraw"));

  box.write("wowlua.json", project(R"("source-maps": false)").at("wowlua.json"));
  box.json("build --release");
  CHECK(contains(box.wowlua("trace", box.play("dist/release/Tally/Tally.toc")).out,
                 "no map for Tally.lua"));
}

// Windows allows no `<` in a name.
TEST_CASE("build --stats and --report describe the output", "[e2e][trace]") {
  const std::string name = kAnyFileName ? "<b>.lua" : "b.lua";
  const Sandbox box({{"A.toc", kRetail + name}, {name, "x = 1 -- one\n"}});
  const Finished finished = box.wowlua("build --release --stats --report ../r.html");
  size_t bytes = 0;
  for (const auto& file : box.tree("dist/release/A")) bytes += file.second.size();
  CHECK(finished.out.starts_with(
      "files:     3 (" + std::to_string(bytes) + " bytes)\nLua files: 1 (" +
      std::to_string(box.read("dist/release/A/A.lua").size()) + " bytes)\n"));
  CHECK(contains(box.read("../r.html"), R"("before":13,"outputs":["A.lua"],"path":")" +
                                            std::string(kAnyFileName ? "\\u003cb>" : "b") +
                                            ".lua\""));
  CHECK(box.json("build --report ../r.html").ok);
  CHECK(box.json("build --report A.toc").codes == Words{"E4331"});
}
