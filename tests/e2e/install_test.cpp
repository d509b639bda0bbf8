#include <fstream>

#include "disk/disk.h"
#include "tests/support/addons.h"

using namespace wowlua::test;
namespace fs = std::filesystem;

namespace {

Tree with_game(Tree files) {
  files["../game/_retail_/Wow.exe"] = "";
  return files;
}

bool is_backed_up(const Sandbox& box, const std::string& path, const std::string& bytes) {
  for (const auto& [name, content] : box.tree("../home/backups")) {
    if (name.ends_with("/" + path) && content == bytes) return true;
  }
  return false;
}

Tree without_ledger(Tree tree) {
  tree.erase(".wowlua-install");
  return tree;
}

}  // namespace

TEST_CASE("dev follows edits, saves by rename, new folders and deletions", "[e2e][dev]") {
  const Sandbox box(with_game(tally()));
  const std::string mode = GENERATE("dev", "dev --no-daemon");
  Watching dev(box, mode);
  REQUIRE(dev.next());
  CHECK(box.play(kInstalled + "/Tally.toc") == kTallyPrints);

  box.write("Last.lua", "print('edited')");
  const Built edited = dev.next().value();
  CHECK(edited.ran == Counts{{"scan", 1}, {"compile", 1}, {"verify", 1}});
  CHECK(box.read(kInstalled + "/Last.lua") == "print('edited')");

  for (const std::string text : {"print(1)", "print(2)"}) {
    box.write("Last.lua.tmp", text);
    fs::rename(box.at("Last.lua.tmp"), box.at("Last.lua"));
    CHECK(dev.delivers(kInstalled + "/Last.lua", text));
  }

  box.write("new/deep/More.lua", "print(3)");
  box.write("Tally.toc", tally().at("Tally.toc") + "new\\deep\\More.lua\n");
  CHECK(dev.delivers(kInstalled + "/new/deep/More.lua", "print(3)"));
  box.write("new/deep/More.lua", "print(4)");
  CHECK(dev.delivers(kInstalled + "/new/deep/More.lua", "print(4)"));
  box.write("../art/deep/b.tga", "moved in");
  fs::rename(box.at("../art"), box.at("art"));
  CHECK(dev.delivers(kInstalled + "/art/deep/b.tga", "moved in"));

  box.write("Tally.toc", tally().at("Tally.toc"));
  fs::remove_all(box.at("new"));
  CHECK(dev.delivers(kInstalled + "/new/deep/More.lua", ""));
  CHECK_FALSE(box.has(kInstalled + "/new"));
  fs::remove(box.at("Media/coin.tga"));
  CHECK(dev.delivers(kInstalled + "/Media/coin.tga", ""));

  CHECK(without_ledger(box.tree(kInstalled)) == box.tree("dist/dev/Tally"));
  const Built again = box.json("build");
  CHECK(again.written == 0);
  CHECK(box.equals_clean(again, "build"));
}

TEST_CASE("a broken edit leaves the last good install in place", "[e2e][dev]") {
  const Sandbox box(with_game(tally()));
  Watching dev(box, "dev");
  REQUIRE(dev.next());
  const Tree good = box.tree(kInstalled);

  box.write(".Core.lua.swp", "swap");
  box.write("Core.lua~", "backup");
  box.write("Core.lua", box.read("Core.lua"));
  CHECK_FALSE(dev.next(300));

  box.write("Core.lua", "function (");
  CHECK(dev.next().value().codes == Words{"E0101"});
  box.write("Last.lua", "print('held back')");
  CHECK_FALSE(dev.next().value().ok);
  CHECK(box.tree(kInstalled) == good);

  {
    std::ofstream slow(box.at("Core.lua"));
    slow << "print(" << std::flush;
    dev.next(100);
    slow << "'mended')";
  }
  CHECK(dev.delivers(kInstalled + "/Core.lua", "print('mended')"));
  CHECK(box.read(kInstalled + "/Last.lua") == "print('held back')");
}

TEST_CASE("dev outlives a killed daemon, and ends with a stopped one", "[e2e][dev]") {
  const Sandbox box(with_game(tally()));
  Watching dev(box, "dev");
  REQUIRE(dev.next());
  kill_process(box.daemon_id());
  box.write("Last.lua", "print('back')");
  CHECK(dev.delivers(kInstalled + "/Last.lua", "print('back')"));
  box.wowlua("daemon stop");
  CHECK(dev.process().wait().exit == 0);
  CHECK(box.daemon_id() == 0);
}

TEST_CASE("install reaches every client of every flavor", "[e2e][install]") {
  const Sandbox box({{"A.toc", "## Interface: 120100, 50504, 11509\na.lua"},
                     {"a.lua", "x = 1"},
                     {"../game/_retail_/interface/Addons/Other/Other.toc", ""},
                     {"../game/_ptr_/Wow.exe", ""},
                     {"../game/_classic_era_/Wow.exe", ""},
                     {"../game/_anniversary_/Wow.exe", ""}});
  CHECK(box.json("install --client Classic_Era").ok);
  CHECK_FALSE(box.has("../game/_ptr_/Interface"));
  CHECK(contains(box.json("install --release").diagnostics, "no client for mists"));
  for (const std::string addons :
       {"_retail_/interface/Addons", "_ptr_/Interface/AddOns", "_classic_era_/Interface/AddOns"}) {
    CHECK(without_ledger(box.tree("../game/" + addons + "/A")) == box.tree("dist/release/A"));
  }
  CHECK_FALSE(box.has("../game/_anniversary_/Interface"));
  CHECK(box.wowlua("uninstall").exit == 0);
  CHECK(box.names("../game").size() == 4);
  CHECK(box.json("install --wow nowhere").codes == Words{"E4342"});
  CHECK(box.wowlua("dev --wow nowhere").exit == 1);
}

TEST_CASE("what others wrote in our folders is never lost", "[e2e][install]") {
  const Sandbox box(with_game(tally()));
  box.write(kInstalled + "/Tally.toc", "## X-Wowlua-Build: release 12345678");
  CHECK(box.json("install").codes == Words{"E4331"});
  CHECK_FALSE(box.has("dist"));
  CHECK(box.json("uninstall").codes == Words{"E4331"});
  REQUIRE(box.json("install --force").ok);
  CHECK(is_backed_up(box, "Tally/Tally.toc", "## X-Wowlua-Build: release 12345678"));

  box.write(kInstalled + "/notes.txt", "mine");
  box.write(kInstalled + "/Core.lua", "fixed in place");
  box.write(kInstalled + "/Last.lua", "edited, then bundled");
  fs::remove(box.at(kInstalled + "/Media/coin.tga"));
  CHECK(box.json("install").written == 3);
  CHECK(is_backed_up(box, "Core.lua", "fixed in place"));
  CHECK(box.play(kInstalled + "/Tally.toc") == kTallyPrints);

  box.write(kInstalled + "/Last.lua", "edited again");
  box.write(kInstalled + "/Tally.lua", "has a bundle's name");
  REQUIRE(box.json("install --release --no-daemon").ok);
  CHECK(is_backed_up(box, "Last.lua", "edited again"));
  CHECK(is_backed_up(box, "Tally.lua", "has a bundle's name"));
  REQUIRE(box.json("install").ok);
  CHECK_FALSE(box.has(kInstalled + "/Tally.lua"));

  box.write("dist/dev/Tally/keep.txt", "mine too");
  CHECK(box.wowlua("uninstall").exit == 0);
  CHECK(box.tree(kInstalled) == Tree{{"notes.txt", "mine"}});
  CHECK(box.wowlua("clean").exit == 0);
  CHECK(box.tree("dist/dev") == Tree{{"Tally/keep.txt", "mine too"}});
  CHECK(box.json("build").ok);
  fs::remove(box.at("dist/dev/Tally/keep.txt"));
  box.wowlua("clean");
  CHECK(box.tree(".") == tally());
  CHECK_FALSE(box.has("dist"));
}

TEST_CASE("the sources and repositories are never written, even by force", "[e2e][install]") {
  const Sandbox box(with_game(tally()));
  for (const std::string out : {".", "..", "ui", "Libs"}) {
    CHECK(box.json("build --force --out " + out).codes == Words{"E4331"});
  }
  box.write(kInstalled + "/deep/.git/HEAD", "ref");
  CHECK(box.json("install --force").codes == Words{"E4331"});
}

TEST_CASE("nor are they written through a link", "[e2e][install][links]") {
  const Sandbox box(with_game(tally()));
  fs::create_directories(box.at(kInstalled + "/.."));
  box.link(kInstalled, box.at());
  CHECK(box.json("install --force").codes == Words{"E4331"});
  CHECK(box.json("uninstall").codes == Words{"E4331"});
  CHECK(box.tree(".") == tally());
  box.write("../game/_ptr_/Wow.exe", "");
  {
    Watching dev(box, "dev");
    const Built built = dev.next().value();
    CHECK((built.ok && contains(built.diagnostics, "not installing to")));
    CHECK(box.play("../game/_ptr_/Interface/AddOns/Tally/Tally.toc") == kTallyPrints);
  }
  fs::remove(box.at(kInstalled));

  REQUIRE(box.json("install").ok);
  fs::remove_all(box.at(kInstalled + "/ui"));
  box.link(kInstalled + "/ui", box.at("ui"));
  CHECK(box.json("install --release --force").codes == Words{"E4331"});
  box.wowlua("uninstall");
  box.wowlua("clean");
  CHECK(box.tree(".") == tally());
}

TEST_CASE("build --out makes that folder the addon, and never its own input", "[e2e][install]") {
  const Sandbox box(tally());
  const Built built = box.json("build --out out/Tally");
  CHECK(built.path == "out/Tally");
  CHECK(box.play("out/Tally/Tally.toc") == kTallyPrints);
  CHECK(box.json("build --out out/Tally").written == 0);
  CHECK(box.json("build --no-cache").id == built.id);
}

TEST_CASE("a path may change its case, or turn from a file into a folder", "[e2e][install]") {
  const Sandbox box({{"A.toc", kRetail}});
  std::string previous;
  for (const std::string path : {"x.tga", "X.tga", "X.tga/y.tga", "X.tga"}) {
    fs::remove_all(box.at(previous.empty() ? "none" : previous.substr(0, 5)));
    box.write(previous = path, "pixels");
    REQUIRE(box.json("build").ok);
    CHECK(box.names("dist/dev/A").size() == 3);
    CHECK(box.read("dist/dev/A/" + path) == "pixels");
  }
}

TEST_CASE("dev --link links to dist, and install copies again", "[e2e][install][links]") {
  const Sandbox box(with_game(tally()));
  box.json("install");
  REQUIRE(Watching(box, "dev --link").next().value().ok);
  CHECK(wowlua::disk::read_link(box.at(kInstalled)) == box.at("dist/dev/Tally"));
  REQUIRE(box.json("install --release").ok);
  CHECK(wowlua::disk::read_link(box.at(kInstalled)).empty());
  CHECK(box.has("dist/dev/Tally/Core.lua"));

  box.write(kInstalled + "/notes.txt", "mine");
  CHECK(Watching(box, "dev --link").next().value().codes == Words{"W4309"});
  CHECK(box.has(kInstalled + "/Core.lua"));
}

TEST_CASE("a folder with someone else's file does not turn into a file", "[e2e][install]") {
  const Sandbox box(tally());
  box.write("../game/_retail_/Wow.exe", "");
  box.write("art.tga/a.tga", "a");
  REQUIRE(box.json("install").ok);
  box.write(kInstalled + "/art.tga/sketch.psd", "theirs");
  const Tree before = box.tree(kInstalled);
  std::filesystem::remove_all(box.at("art.tga"));
  box.write("art.tga", "b");
  CHECK(box.json("install").codes == Words{"E4331"});
  CHECK(box.tree(kInstalled) == before);
  CHECK(box.json("install --force").ok);
  CHECK(box.read(kInstalled + "/art.tga") == "b");
}

TEST_CASE("another flavor's sources are not written either", "[e2e][install]") {
  const Sandbox box({{"A.toc", kRetail + "a.lua"},
                     {"a.lua", ""},
                     {"A_Vanilla.toc", "## Interface: 11509\nold/b.lua"},
                     {"old/b.lua", "b = 1"}});
  CHECK(box.json("build --flavor retail --out old --force").codes == Words{"E4331"});
  CHECK(box.read("old/b.lua") == "b = 1");
}

TEST_CASE("a library that was copied from an install is not passed over in silence",
          "[e2e][install]") {
  const Sandbox box(tally());
  box.write("Libs/Coins/.wowlua-install", "wowlua ledger 1\n");
  CHECK(box.json("build").codes == Words{"W4338", "E5002"});
}

TEST_CASE("a folder that someone has emptied turns into a file", "[e2e][install]") {
  const Sandbox box(tally());
  box.write("art.tga/deep/a.tga", "a");
  REQUIRE(box.json("build").ok);
  for (const char* folder : {"art.tga", "dist/dev/Tally/art.tga/deep"})
    std::filesystem::remove_all(box.at(folder));
  box.write("art.tga", "b");
  CHECK(box.json("build").ok);
  CHECK(box.read("dist/dev/Tally/art.tga") == "b");
}
