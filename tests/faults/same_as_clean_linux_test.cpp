#include "tests/faults/clean_twin.h"
#include "tests/support/repository.h"

using namespace wowlua::test;

namespace {

const std::string kTwoTargets =
    "'publish': {'targets': {'one': {'type': 'github', 'repository': 'a/b'},"
    "'two': {'type': 'github', 'repository': 'a/c'}}}";

}  // namespace

TEST_CASE("a file that can no longer be read gives what a clean build gives",
          "[e2e][faults][same]") {
  const Sandbox box({{"wowlua.json", json_text("{'workspace': {'members': ['a', 'b']}}")},
                     {".gitignore", "*.tmp\n"},
                     {"a/wowlua.json", manifest_with("'build': {'assets': ['*.tga']}", "aa")},
                     {"a/.gitignore", "*.bak\n"},
                     {"a/src/a.lua", "print(1)"},
                     {"a/src/a.xml", "<Ui/>"},
                     {"b/wowlua.json", manifest_with("", "bb")},
                     {"b/src/b.wowlua", "print(2)"}});
  commit(box, ".");
  const CleanTwin twin(box);
  for (const std::string command : {"build -p aa", "build --profile dev,release"}) {
    for (const std::string path : {"b/wowlua.json", "a/wowlua.json", ".gitignore", "a/.gitignore",
                                   "a/src/a.xml", "b/src/b.wowlua"}) {
      INFO(command << " with " << path << " past the limit");
      const Built before = box.json(command);
      INFO(before.diagnostics);
      REQUIRE(before.ok);
      const size_t size = box.read(path).size();
      std::filesystem::resize_file(box.at(path), kPastTheLimit);
      const Built built = twin.expect_same(command);
      if (path == "b/wowlua.json") CHECK(built.ok == (command == "build -p aa"));
      std::filesystem::resize_file(box.at(path), size);
      CHECK(twin.expect_same(command).ok);
    }
  }
}

TEST_CASE("targets share a build only while no code can tell them apart", "[e2e][faults][same]") {
  const Sandbox box({{"wowlua.json", manifest_with(kTwoTargets)}, {"src/a.wowlua", "print(1)"}});
  const auto zips = [&] {
    std::filesystem::remove_all(box.at("dist"));
    const std::string id = box.json("package").id;
    CHECK(box.json("package --target two --no-daemon --no-cache").id == id);
    std::filesystem::remove_all(box.at("dist"));
    REQUIRE(box.json("package").ok);
    return std::ranges::count_if(box.names("dist/packages"), [](const std::string& name) {
      return !name.ends_with("-maps.zip");
    });
  };
  CHECK(zips() == 1);
  for (const std::string read : {"build.target", "build[tostring('target')]"}) {
    box.write("src/a.wowlua", "import build from 'wowlua:meta'\nprint(" + read + ")");
    CHECK(zips() == 2);
    CHECK(box.play("dist/targets/one/Tally/Tally.toc") == "one\n");
    CHECK(box.play("dist/targets/two/Tally/Tally.toc") == "two\n");
  }
  box.write("src/a.wowlua", "import build from 'wowlua:meta'\nprint(build.profile, build.minify)");
  CHECK(zips() == 1);
  box.write("wowlua.json", manifest_with("'meta': {'runtime': 'full'}, " + kTwoTargets));
  CHECK(zips() == 2);
}
