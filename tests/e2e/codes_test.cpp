#include "codes.h"
#include "support/text.h"
#include "tests/support/repository.h"

namespace wowlua::test {
namespace {

// The manifest of the addon or library `name`, with more members.
std::string named_manifest(const std::string& name, const std::string& more,
                           const std::string& kind = "addon") {
  return R"({"package": {"name": ")" + name + R"(", "version": "1.0.0", "kind": ")" + kind +
         R"("}, )" + more + "}";
}

void expect_code(const Sandbox& box, const std::string& command, const std::string& code) {
  const Built built = box.json(command);
  INFO(built.diagnostics);
  CHECK(built.codes == Words{code});
  CHECK(built.exit == (code[0] == 'E' ? 1 : 0));
}

}  // namespace

TEST_CASE("every code in the manual is in a test", "[docs][codes]") {
  std::string tests;
  for (const auto& [path, text] : get_tree(SOURCE_DIR "/tests")) {
    for (const std::string_view line : split(text, "\n")) {
      if (!trim(line).starts_with("//") && !line.contains("CHECK_FALSE")) tests += line;
    }
  }
  const std::string manual = get_file(SOURCE_DIR "/docs/diagnostics.md");
  Words documented;
  for (const std::string_view line : split(manual, "\n")) {
    if (line.starts_with("## ")) documented.emplace_back(line.substr(3, line.find(':') - 3));
  }
#define NAME(code) #code,
  CHECK(documented == Words{WOWLUA_CODES(NAME, NAME)});
#undef NAME
  for (const std::string& code : documented) {
    INFO(code);
    const bool is_tested = tests.contains(code);
    CHECK(is_tested);
  }
}

TEST_CASE("a setting may not be in both .pkgmeta and the manifest", "[e2e][codes]") {
  const Sandbox box(
      {{".pkgmeta", "package-as: Tally\n"},
       {"wowlua.json",
        named_manifest("tally", R"("addon": {"name": "Tally"}, "compat": {"pkgmeta": true})")},
       {"src/Core.lua", "print(1)\n"}});
  expect_code(box, "build", "E4005");
}

TEST_CASE("a dependency has one source and one version", "[e2e][codes]") {
  const Sandbox box(Tree{{"src/Core.lua", "print(1)\n"}});
  const auto depend = [&](const std::string& ours, const std::string& theirs) {
    const std::string queue = R"("queue": {"kind": "lua-library", "files": ["Q.lua"], )";
    box.write("wowlua.json", named_manifest("tally", R"("dependencies": {)" + queue + ours +
                                                         R"(}, "util": {"path": "../util"}})"));
    box.write("../util/wowlua.json",
              named_manifest("util", R"("dependencies": {)" + queue + theirs + "}}", "library"));
  };
  box.write("../util/src/main.wowlua", "export const one = 1\n");
  box.write("../other/Q.lua", "");
  commit(box, "../queue", {{"Q.lua", "Q = 1\n"}}, "v1");
  commit(box, "../queue", {{"Q.lua", "Q = 2\n"}}, "v2");
  depend(R"("path": "../queue")", R"("path": "../other")");
  expect_code(box, "build", "E4321");
  const std::string git = R"("git": ")" + box.at("../queue") + R"(", "tag": )";
  depend(git + R"("v1")", git + R"("v2")");
  expect_code(box, "build", "E4101");
}

TEST_CASE("a library's entry files must be known and there", "[e2e][codes]") {
  const Sandbox box({{"src/Core.lua", "print(1)\n"}, {"../queue/Q.lua", ""}});
  for (const std::string files : {"", R"(, "files": ["Gone.lua"])"}) {
    box.write("wowlua.json",
              named_manifest("tally", R"("dependencies": {"queue": {"path": "../queue", )"
                                      R"("kind": "lua-library")" +
                                          files + "}}"));
    expect_code(box, "build", "E4110");
  }
}

TEST_CASE("a library must support each flavor that embeds it", "[e2e][codes]") {
  const Sandbox box(
      {{"wowlua.json", named_manifest("tally", R"("flavors": {"retail": {}, "vanilla": {}},
                                     "dependencies": {"util": {"path": "../util"}})")},
       {"src/Core.lua", "print(1)\n"},
       {"../util/wowlua.json", named_manifest("util", R"("flavors": {"retail": {}})", "library")},
       {"../util/src/main.wowlua", "export const one = 1\n"}});
  expect_code(box, "build", "E4327");
}

TEST_CASE("the addons of a workspace may not require each other", "[e2e][codes]") {
  const Sandbox box(
      {{"wowlua.json", R"({"workspace": {"members": ["a", "b"]}})"},
       {"a/wowlua.json", named_manifest("one", R"("addon-dependencies": {"required": ["Two"]})")},
       {"b/wowlua.json", named_manifest("two", R"("addon-dependencies": {"required": ["One"]})")},
       {"a/src/Core.lua", "print(1)\n"},
       {"b/src/Core.lua", "print(2)\n"}});
  expect_code(box, "build", "E4324");
}

TEST_CASE("what .pkgmeta asks for and cannot be built is named", "[e2e][codes]") {
  const Sandbox box(
      {{"Tally.toc", kRetail + "Core.lua\n"}, {"Core.lua", "print(1)\n"}, {"Extra/Notes.lua", ""}});
  box.write(".pkgmeta", "package-as: Tally\nmove-folders:\n  Tally/Extra: Tally_Extra\n");
  expect_code(box, "build", "W4332");
  box.write(".pkgmeta", "externals:\n  Libs/Q:\n    url: ../queue\n    type: hg\n");
  expect_code(box, "build", "W4333");
}

TEST_CASE("a source over the size limit is refused", "[e2e][codes]") {
  const Sandbox box({{"Tally.toc", kRetail + "Core.lua\n"}, {"Core.lua", ""}});
  std::filesystem::resize_file(box.at("Core.lua"), (size_t{256} << 20) + 1);
  expect_code(box, "build", "E4341");
}

TEST_CASE("trace says when it has no map", "[e2e][codes]") {
  const Sandbox box(tally());
  const Finished traced = box.wowlua("trace", "Interface/AddOns/Tally/Core.lua:1: oops\n");
  CHECK(traced.exit == 1);
  CHECK(contains(traced.err, "E4343"));
}

}  // namespace wowlua::test
