#include "tests/support/addons.h"

using namespace wowlua::test;

TEST_CASE("an edit of the manifest reaches only its readers", "[e2e][incremental][project]") {
  const std::string manifest =
      R"({"package": {"name": "my-addon", "version": "1.0.0"}, "config": {"limit": 1}})";
  const Sandbox box({{"wowlua.json", manifest},
                     {"src/a.wowlua", "import config from \"wowlua:meta\"\nprint(config.limit)\n"},
                     {"src/b.wowlua", "print(\"b\")\n"}});
  const Built first = box.json("build --release");
  REQUIRE(first.ok);

  box.write("wowlua.json", "\n\n" + manifest);
  const Built moved = box.json("build --release");
  CHECK(moved.ran == Counts{});
  CHECK(moved.id == first.id);

  box.write("wowlua.json", replaced(manifest, "1}", "2}"));
  const Built changed = box.json("build --release");
  CHECK(changed.ran.at("compile") == 1);
  CHECK_FALSE(changed.ran.contains("scan"));
  CHECK(box.equals_clean(changed, "build --release"));
}
