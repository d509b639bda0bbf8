// What users have stored with earlier releases.
#include "tests/support/addons.h"
#include "tests/support/sections.h"

namespace wowlua::test {
namespace {

const std::string kPebble = "../game/_retail_/Interface/AddOns/Pebble";

Tree first_release() {
  Tree files;
  for (auto& [path, bytes] : sections(get_file(SOURCE_DIR "/tests/released/0.1.0.txt"), "==> ")) {
    if (!path.empty()) files["../" + path] = std::move(bytes);
  }
  return files;
}

}  // namespace

TEST_CASE("the manifest and the lock of 0.1.0 build as they are", "[e2e][released]") {
  const Sandbox box(first_release());
  const std::string lock = box.read("wowlua.lock");
  CHECK(box.json("build --locked").ok);
  CHECK(box.json("package").ok);
  CHECK(box.read("wowlua.lock") == lock);
  CHECK(box.read("dist/dev/Pebble/libs/dice/Dice.lua") == box.read("vendor/dice/Dice.lua"));
}

TEST_CASE("the ledgers of 0.1.0 tell its files from the author's", "[e2e][released]") {
  const Sandbox box(first_release());
  std::filesystem::remove(box.at("src/old.lua"));
  box.write("src/main.lua", "print('new')\n");
  box.write(kPebble + "/libs/dice/Dice.lua", "mended");
  REQUIRE(box.json("install").ok);
  for (const std::string& folder : {kPebble, std::string("dist/dev/Pebble")}) {
    CHECK_FALSE(box.has(folder + "/src/old.lua"));
    CHECK(box.read(folder + "/src/main.lua") == "print('new')\n");
  }
  const Tree backups = box.tree("../home/backups");
  REQUIRE(backups.size() == 1);
  CHECK(backups.begin()->second == "mended");
  CHECK_FALSE(contains(box.read("dist/.gitignore"), "\n*\n"));
}

TEST_CASE("what 0.1.0 wrote is uninstalled and cleaned whole", "[e2e][released]") {
  const Sandbox box(first_release());
  CHECK(box.wowlua("uninstall").exit == 0);
  CHECK(box.wowlua("clean").exit == 0);
  CHECK_FALSE(box.has(kPebble));
  CHECK_FALSE(box.has("dist"));
  CHECK_FALSE(box.has("../home/backups"));
}

TEST_CASE("an error is traced with the maps that 0.1.0 archived", "[e2e][released]") {
  const Sandbox box(first_release());
  const Finished traced =
      box.wowlua("trace --build 963b2114", "Interface/AddOns/Pebble/Pebble.lua:13: sank after 3\n");
  CHECK(contains(traced.out, "src/main.lua:2 in skip"));
}

}  // namespace wowlua::test
