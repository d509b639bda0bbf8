// What stays in the game and in the output folder, and what goes.
#include "disk/disk.h"
#include "tests/support/repository.h"

namespace wowlua::test {
namespace {

const std::string kRetailAddons = "../game/_retail_/Interface/AddOns";
const std::string kEraAddons = "../game/_classic_era_/Interface/AddOns";

Tree in_two_clients(Tree files) {
  files["../game/_retail_/Wow.exe"] = files["../game/_classic_era_/Wow.exe"] = "";
  return files;
}

Tree two_addons() {
  return in_two_clients({{"A/A.toc", "## Interface: 120100, 11509\na.lua\n"},
                         {"A/a.lua", "x = 1"},
                         {"B/B.toc", "## Interface: 11509\nb.lua\n"},
                         {"B/b.lua", "x = 2"}});
}

void rename_b_to_c(const Sandbox& box) {
  std::filesystem::rename(box.at("B"), box.at("C"));
  std::filesystem::rename(box.at("C/B.toc"), box.at("C/C.toc"));
}

}  // namespace

TEST_CASE("an addon that is renamed or dropped leaves the game", "[e2e][install]") {
  const Sandbox box(two_addons());
  REQUIRE(box.json("install").ok);
  box.wowlua("clean");
  rename_b_to_c(box);
  REQUIRE(box.json("install --client retail").ok);
  CHECK(box.has(kEraAddons + "/B/b.lua"));
  CHECK(contains(box.json("install --no-daemon").diagnostics, "no longer builds"));
  CHECK_FALSE(box.has(kEraAddons + "/B"));
  REQUIRE(box.json("install -p A").ok);
  CHECK(box.has(kEraAddons + "/C/b.lua"));

  Watching dev(box, "dev");
  REQUIRE(dev.next());
  box.write(kEraAddons + "/C/notes.txt", "mine");
  std::filesystem::rename(box.at("C"), box.at("../C"));
  CHECK(dev.delivers(kEraAddons + "/C/b.lua", ""));
  CHECK(box.tree(kEraAddons + "/C") == Tree{{"notes.txt", "mine"}});
  box.write("A/A.toc", kRetail + "a.lua\n");
  CHECK(dev.delivers(kEraAddons + "/A/a.lua", ""));
  CHECK(box.has(kRetailAddons + "/A/a.lua"));
}

TEST_CASE("uninstall takes what the project used to have, unless another has taken it over",
          "[e2e][install]") {
  for (const bool taken_over : {false, true}) {
    const Sandbox box(two_addons());
    REQUIRE(box.json("install").ok);
    box.write("../other/B.toc", "## Interface: 11509\n");
    if (taken_over) REQUIRE(box.json("install", "../other").ok);
    rename_b_to_c(box);
    CHECK(box.wowlua("uninstall").exit == 0);
    CHECK(box.has(kEraAddons + "/B") == taken_over);
    CHECK_FALSE(box.has(kEraAddons + "/A"));
  }
}

TEST_CASE("a TOC that the game would read instead of ours is in the way", "[e2e][install]") {
  const Sandbox box(in_two_clients(tally()));
  REQUIRE(box.json("install").ok);
  box.write(kInstalled + "/Tally_Vanilla.toc", "for another client");
  REQUIRE(box.json("install").ok);
  box.write(kInstalled + "/tally_mainline.toc", "theirs");
  const Built refused = box.json("install");
  CHECK(refused.codes == Words{"E4331"});
  CHECK(contains(refused.diagnostics, "tally_mainline.toc"));
  CHECK(box.json("install --force").ok);
  CHECK_FALSE(box.has(kInstalled + "/tally_mainline.toc"));
  CHECK(box.tree("../home/backups").size() == 1);
  CHECK(box.has(kInstalled + "/Tally_Vanilla.toc"));
}

TEST_CASE("what Finder and Explorer leave behind is in nobody's way", "[e2e][install]") {
  const Sandbox box(in_two_clients(tally()));
  box.write(kInstalled + "/Media/.DS_Store", "");
  REQUIRE(box.json("install").ok);
  for (const std::string& path :
       {kInstalled + "/desktop.ini", kInstalled + "/ui/._Frame.lua", std::string("dist/.DS_Store"),
        std::string("dist/dev/.DS_Store"), std::string("dist/dev/Tally/Media/Thumbs.db")}) {
    box.write(path, "");
  }
  CHECK(box.json("uninstall").codes.empty());
  CHECK_FALSE(box.has(kInstalled));
  box.wowlua("clean");
  CHECK_FALSE(box.has("dist"));
}

TEST_CASE("an install that reaches no client fails, and dev warns", "[e2e][install]") {
  const Sandbox box(in_two_clients({{"A.toc", "## Interface: 38002\n"}}));
  const Built refused = box.json("install");
  CHECK((refused.exit == 1 && refused.codes == Words{"E4342"}));
  CHECK(contains(refused.diagnostics, "no client for wrath"));
  CHECK_FALSE(box.has("dist"));
  CHECK(Watching(box, "dev").next().value().codes == Words{"W4350"});

  box.write("../game/_classic_titan_/Wow.exe", "");
  CHECK(box.json("install --client retail").codes == Words{"E4342"});
  CHECK(box.json("install").ok);
  CHECK(box.has("../game/_classic_titan_/Interface/AddOns/A"));
}

TEST_CASE("a build for another flavor does not reach a client through its link",
          "[e2e][install][links]") {
  const Sandbox box(
      in_two_clients({{"A.toc", "## Interface: 120100, 11509\na.lua\n"}, {"a.lua", "x = 1"}}));
  Watching dev(box, "dev --link");
  REQUIRE(dev.next().value().ok);
  const std::string toc = box.read(kRetailAddons + "/A/A.toc");
  REQUIRE(box.json("build --flavor vanilla").ok);
  CHECK(box.read(kRetailAddons + "/A/A.toc") == toc);
  CHECK(disk::read_link(box.at(kEraAddons + "/A")) == box.at("dist/dev/A"));

  box.write("a.lua", "x = 2");
  CHECK(dev.delivers(kRetailAddons + "/A/a.lua", "x = 2"));
  CHECK(contains(box.read(kRetailAddons + "/A/A.toc"), "120100"));
  REQUIRE(Watching(box, "dev --link").next().value().ok);
  CHECK(disk::read_link(box.at(kRetailAddons + "/A")) == box.at("dist/dev/A"));
  CHECK_FALSE(box.has("../home/backups"));
}

TEST_CASE("git ignores what wowlua wrote in the output folder, and nothing else", "[e2e][output]") {
  const Sandbox box;
  commit(box, ".", tally(), "v1");
  box.write("dist/notes.txt", "mine");
  for (const char* command : {"build", "package", "build --release"}) REQUIRE(box.json(command).ok);
  box.write("dist/packages/old.zip", "mine too");
  CHECK(run_in(box, ".", {"git", "status", "--porcelain", "-uall"}) ==
        "?? dist/notes.txt\n?? dist/packages/old.zip\n");

  const std::string edited = box.read("dist/.gitignore") + "/notes.txt\n";
  box.write("dist/.gitignore", edited);
  box.wowlua("clean");
  REQUIRE(box.json("build --matrix").ok);
  CHECK(box.read("dist/.gitignore") == edited);
}

TEST_CASE("a command that is refused has written nothing", "[e2e][output]") {
  const Sandbox box(in_two_clients(tally()));
  box.write("ui/Frame.lua", "");
  box.write("page.html", "mine");
  for (const std::string report :
       {"page.html", "ui", "ui/Frame.lua", "dist", "dist/dev/Tally/Core.lua", "page.html/x.html"}) {
    INFO(report);
    CHECK(box.json("build --report " + report).exit == 1);
    CHECK_FALSE(box.has("dist"));
  }
  box.write("dist", "a file");
  CHECK(box.json("install").codes == Words{"E4340"});
  CHECK_FALSE(box.has(kInstalled));
  std::filesystem::remove(box.at("dist"));

  REQUIRE(box.json("package").ok);
  const std::string zip = box.names("dist/packages").at(0);
  std::filesystem::remove_all(box.at("dist"));
  for (const std::string& path : {std::string("packages"), std::string("packages/.git/HEAD"),
                                  "packages/" + zip + "/mine.txt"}) {
    box.write("dist/" + path, "mine");
    CHECK(box.json("package").exit == 1);
    CHECK(box.names("dist") == Words{path});
    std::filesystem::remove_all(box.at("dist"));
  }
}

}  // namespace wowlua::test
