// That a build's code means what its source says, where only the whole program can show it.
#include <nlohmann/json.hpp>

#include "support/source_map.h"
#include "tests/support/addons.h"

using namespace wowlua::test;

namespace {

std::string manifest_with_release(const std::string& release) {
  return R"({"package": {"name": "app", "version": "1.0.0"}, "profiles": {"release": {)" + release +
         "}}}";
}

}  // namespace

TEST_CASE("a release reads globals late unless its profile says otherwise", "[e2e][meaning]") {
  const Sandbox box(
      {{"src/main.wowlua", "function Go(t) wipe(t) wipe(t) C_Late?.Open(C_Late) end"}});
  for (const char* release :
       {"", R"("minify": "max")", R"("optimize": {"cache-globals": "safe"})"}) {
    box.write("wowlua.json", manifest_with_release(release));
    const std::string text = box.read(box.json("build --release").path + "/App.lua");
    INFO(text);
    REQUIRE(contains(text, "wipe("));
    CHECK(contains(text, "= wipe") == contains(release, "safe"));
    CHECK_FALSE(contains(text, "=wipe"));
    CHECK_FALSE(contains(text, "C_Late = C_Late"));
  }
}

TEST_CASE("XML that the game may refuse still builds, with a warning", "[e2e][meaning]") {
  const Sandbox box({{"App.toc", "## Interface: 120100\nframes.xml\n"},
                     {"frames.xml", "<Ui>\n<!-- a -- b -->\n<Frame/></Ui>"}});
  const Built built = box.json("build");
  CHECK(built.ok);
  CHECK(built.codes == Words{"W5005"});
  CHECK(contains(built.diagnostics, "\"line\":2"));
  box.write("frames.xml", "<Ui><Frame/></Ui>");
  box.write("Bindings.xml", "<Bindings><Binding name='A' name='B'/></Bindings>");
  CHECK(box.json("build").codes == Words{"W5005"});
}

TEST_CASE("columns do not count what lowering puts ahead of the first line", "[e2e][meaning]") {
  const Sandbox box({{"wowlua.json", manifest_with_release("")},
                     {"src/main.wowlua", "print(debugstack()) class A end"}});
  const Built built = box.json("build --release");
  REQUIRE(built.codes == Words{"W6001"});
  CHECK(contains(built.diagnostics, "\"column\":7,"));

  const std::string source = "local first = 1 print(first) class A end";
  box.write("src/main.wowlua", source);
  REQUIRE(box.json("build --release").ok);
  size_t checked = 0;
  for (const auto& [path, bytes] : box.tree("dist")) {
    if (!path.ends_with(".map")) continue;
    const nlohmann::json map = nlohmann::json::parse(bytes);
    const std::string mappings = map.at("mappings");
    wowlua::MappingReader reader(mappings);
    for (wowlua::Mapping each; reader.next(each);) {
      if (!contains(map.at("sources").at(each.source).get<std::string>(), "main")) continue;
      if (each.source_line == 0 && each.source_column == source.find("print")) ++checked;
    }
  }
  CHECK(checked > 0);
}
