#include "tests/support/repository.h"

namespace wowlua::test {

TEST_CASE("no kind of input ships through a link to something private", "[e2e][shipping][links]") {
  const Tree files{
      {"wowlua.json",
       R"({"package": {"name": "tally", "version": "1.0.0"}, "flavors": {"retail": {}},
         "compat": {"packager-keywords": true, "localization": "phrases/{locale}.lua"}})"},
      {"src/Main.wowlua",
       "import L from \"wowlua:locale\"\nimport word from \"../extra/Word\"\n"
       "print(L.HELLO, word)\n"},
      {"src/Old.lua", "local L = {}\n--@localization(locale=\"enUS\")@\nprint(L.bye)\n"},
      {"extra/Word.wowlua", "export const word = \"word\"\n"},
      {"locales/enUS.json", R"({"HELLO": "Hello"})"},
      {"phrases/enUS.lua", "L[\"bye\"] = \"Bye\"\n"}};
  const Sandbox box(files);
  const Built sound = box.json("build --release");
  INFO(sound.diagnostics);
  REQUIRE(sound.ok);
  for (const std::string path :
       {"extra/Word.wowlua", "locales/enUS.json", "phrases/enUS.lua", "wowlua.json"}) {
    INFO(path);
    const auto build_linked_to = [&](const std::string& target) {
      box.write(target, files.at(path));
      std::filesystem::remove(box.at(path));
      box.link(path, (path.contains('/') ? "../" : "") + target);
      return box.json("build --release");
    };
    const Built hidden = build_linked_to(".private/" + path);
    CHECK(hidden.codes == Words{"E4371"});
    CHECK(build_linked_to("../elsewhere/" + path).codes == Words{"W4372"});
    CHECK(build_linked_to("open/" + path).codes.empty());
  }
  box.write(".gitignore", "open/\n");
  const Built ignored = box.json("build --release");
  CHECK(ignored.codes == Words{"E4371"});
  CHECK(contains(ignored.diagnostics, "locales/enUS.json"));
}

TEST_CASE("a TOC is not read through a link to something hidden", "[e2e][shipping][links]") {
  const Sandbox box({{".private/Tally.toc", kRetail + "## X-Key: SECRET\nCore.lua\n"},
                     {"Core.lua", "print(1)\n"}});
  box.link("Tally.toc", ".private/Tally.toc");
  CHECK(box.json("build").codes == Words{"E4371"});
}

}  // namespace wowlua::test
