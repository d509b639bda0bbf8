#include "tests/support/addons.h"
#include "tests/support/sections.h"

using namespace wowlua::test;
namespace fs = std::filesystem;

TEST_CASE("a new addon builds and loads at once", "[e2e][new]") {
  const Sandbox box;
  box.write("../.gitconfig", "[user]\n  name = Ola \\\"$name\\\" Berg\n");
  REQUIRE(box.wowlua("new Coin_Purse2Go --flavors retail,classic-era --ci github").exit == 0);
  CHECK(box.has("Coin_Purse2Go/.git"));
  CHECK_FALSE(box.has("Coin_Purse2Go/tests"));
  box.write("Coin_Purse2Go/src/main.test.wowlua", "import expect from \"wowlua:test\"");
  CHECK(box.has("Coin_Purse2Go/.github/workflows/ci.yml"));
  for (const std::string command : {"build", "build --release"}) {
    const Built built = box.json(command + " --deny-warnings", "Coin_Purse2Go");
    INFO(built.diagnostics);
    REQUIRE(built.ok);
    const std::string toc = "Coin_Purse2Go/" + built.path + "/CoinPurse2Go.toc";
    CHECK(contains(box.read(toc), "## Interface: 120100, 11509\n"));
    CHECK(contains(box.read(toc), "## Author: Ola \"$name\" Berg\n"));
    box.write("../play.lua", "play().type('/coin-purse2-go Ola')");
    CHECK(
        run({{"lua5.1", SOURCE_DIR "/tests/support/game.lua", box.at(toc), box.at("../play.lua")}})
            .out ==
        "chat: |cff33ff99CoinPurse2Go|r: Version 0.1.0 is loaded. Try /coin-purse2-go.\n"
        "chat: |cff33ff99CoinPurse2Go|r: Hello, Ola!\n");
  }
}

TEST_CASE("new makes each kind, and never in a folder that is in use", "[e2e][new]") {
  const Sandbox box(Tree{{"used/notes.txt", "mine"}});
  CHECK(box.wowlua("new used").exit == 1);
  CHECK(box.wowlua("new x").exit == 1);
  CHECK(box.wowlua("new fine --flavors classic").exit == 1);
  CHECK(box.wowlua("new fine --kind plugin").exit == 2);
  CHECK(box.tree(".") == Tree{{"used/notes.txt", "mine"}});
  for (const auto& [kind, file] : Tree{{"library", "src/init.wowlua"},
                                       {"lua-library", "LibQ.lua"},
                                       {"types", "types/index.d.wowlua"}}) {
    REQUIRE(box.wowlua("new " + kind + " --no-git --name lib-q --kind " + kind).exit == 0);
    CHECK(box.has(kind + "/" + file));
    CHECK_FALSE(box.has(kind + "/.git"));
    CHECK_FALSE(box.has(kind + "/tests"));
    CHECK(contains(box.json("build", kind).diagnostics, "does not build by itself"));
  }
}

TEST_CASE("the example addon builds and works", "[e2e][new]") {
  const Sandbox box(get_tree(SOURCE_DIR "/docs/example"));
  fs::remove_all(box.at("dist"));
  box.write("../play.lua", R"(local money = 5
local game = play({ locale = "deDE", before = function(G)
  G.GetMoney, G.Enum = function() return money end, { BankType = {} }
  G.C_Bank = { FetchDepositedMoney = function() return money end }
end })
money = 5155
game.fire("PLAYER_MONEY")
print(game.find("FontString").text)
game.type("/tally show off")
print(game.find("FontString"), game.logout()))");
  for (const std::string command : {"build", "build --release"}) {
    const Built built = box.json(command + " --deny-warnings");
    REQUIRE(built.ok);
    CHECK(run({{"lua5.1", SOURCE_DIR "/tests/support/game.lua", box.at(built.path + "/Tally.toc"),
                box.at("../play.lua")}})
              .out == "Verdient: 1g 3s 0c\nnil\tTallyDB={__version=1,shown=false}\n");
  }
  CHECK(box.names("dist/dev/Tally/wowlua/flavors") ==
        Words{"mists/src/purse.lua", "standard/src/purse.lua", "vanilla/src/purse.lua"});
}

TEST_CASE("the larger example builds and works on both of its flavors", "[e2e][new]") {
  const Sandbox box(get_tree(SOURCE_DIR "/docs/example-stock"));
  fs::remove_all(box.at("dist"));
  box.write("wowlua.json", replaced(box.read("wowlua.json"), "{",
                                    R"({"profiles": {"release": {"minify": "max"}},)"));
  const auto parts = sections(get_file(SOURCE_DIR "/tests/e2e/example-stock.case"), "--- ");
  box.write("../play.lua", parts.at(0).second);
  for (const std::string command : {"build", "build --release"}) {
    const Built built = box.json(command + " --deny-warnings");
    INFO(built.diagnostics);
    REQUIRE(built.ok);
    const Finished played = run({{"lua5.1", SOURCE_DIR "/tests/support/game.lua",
                                  box.at(built.path + "/Stock.toc"), box.at("../play.lua")}});
    CHECK(played.out + played.err == parts.at(1).second);
  }
}
