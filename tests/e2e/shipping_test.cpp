#include "tests/support/repository.h"

namespace wowlua::test {
namespace {

const Tree kBareAddon{{"Tally.toc", kRetail + "Core.lua\n"}, {"Core.lua", "print(1)\n"}};

// Every file of every zip but the maps, after a new `package`.
Tree packaged(const Sandbox& box, Built* result = nullptr) {
  std::filesystem::remove_all(box.at("dist/packages"));
  std::filesystem::remove_all(box.at("../unzipped"));
  const Built built = box.json("package");
  INFO(built.diagnostics);
  REQUIRE(built.ok);
  if (result != nullptr) *result = built;
  for (const std::string& zip : box.names("dist/packages")) {
    if (!zip.ends_with("-maps.zip"))
      run_in(box, ".", {"unzip", "-q", "dist/packages/" + zip, "-d", "../unzipped"});
  }
  return box.tree("../unzipped");
}

Words holding(const Tree& files, const std::string& text) {
  Words paths;
  for (const auto& [path, bytes] : files) {
    if (bytes.contains(text)) paths.push_back(path);
  }
  return paths;
}

Words built_pictures(const Sandbox& box) {
  REQUIRE(box.json("build").ok);
  return holding(box.tree("dist/dev/Tally"), "pixels");
}

}  // namespace

TEST_CASE("an ignored licence is in no zip and no LICENSES.txt", "[e2e][shipping]") {
  const Sandbox box({{"Tally.toc", kRetail + "Libs/Q/Q.lua\n"},
                     {"Libs/Q/Q.lua", ""},
                     {"Libs/Q/LICENSE", "Free."},
                     {"Libs/Q/a.tga", "pixels"},
                     {"Libs/Q/license.key", "SECRET"},
                     {"Libs/Q/LICENSE-mine.txt", "SECRET"},
                     {"Libs/Q/COPYING", "SECRET"},
                     {"license.key", "SECRET"},
                     {"LICENSE.md", "SECRET"},
                     {"LICENSE.txt", "SECRET"},
                     {"CHANGELOG.md", "SECRET"},
                     {"LICENSE", "Ours."},
                     {"Options/Options.toc", kRetail},
                     {".gitignore", "/Libs\n*.key\n*.md\n*-mine.txt\n"},
                     {".pkgmeta",
                      "ignore:\n- LICENSE.txt\n- Libs/Q/COPYING\n"
                      "move-folders:\n  Tally/Options: Options\n"}});
  commit(box, ".");
  const Tree files = packaged(box);
  CHECK(holding(files, "SECRET").empty());
  CHECK(holding(files, "Ours.") == Words{"Options/LICENSE", "Tally/LICENSE"});
  CHECK(holding(files, "Free.") == Words{"Tally/LICENSES.txt", "Tally/Libs/Q/LICENSE"});
  CHECK(files.contains("Tally/Libs/Q/a.tga"));
}

TEST_CASE("a dependency's own repository says what of it is private", "[e2e][shipping]") {
  const Sandbox box(
      {{"src/main.lua", ""},
       {"LICENSE", "SECRET"},
       {"wowlua.json", manifest_with("'build': {'exclude': ['LICENSE']}, 'compat': "
                                     "{'packager-keywords': true}, 'dependencies': {'qq': {'path': "
                                     "'../q', 'kind': 'lua-library', 'files': ['Q.lua']}}")}});
  commit(box, "../q",
         {{"Q.lua", ""},
          {"LICENSE", "Free."},
          {"LICENSE.txt", "SECRET"},
          {"license.key", "SECRET"},
          {".gitignore", "*.txt"}});
  const Tree files = packaged(box);
  CHECK(holding(files, "SECRET").empty());
  CHECK(holding(files, "Free.").size() == 2);
}

TEST_CASE("nothing hidden or ignored ships through a link", "[e2e][shipping][links]") {
  const Sandbox box(kBareAddon);
  for (const char* path : {".env", "private/a.tga", ".art/a.tga", "notes.txt", "../.ssh/id"})
    box.write(path, "KEY=SECRET");
  for (const char* path : {"Media/a.tga", "../common/b.tga", ".release/Q/q.tga"})
    box.write(path, "pixels");
  box.write(".gitignore", "private\n.*\n");
  box.write(".pkgmeta", "ignore:\n- notes.txt\n");
  box.write("Libs/keep.txt", "");
  const Tree links{
      {"readme.txt", ".git/config"}, {"chain.tga", "changelog.md"}, {"changelog.md", ".env"},
      {"b.tga", "private/a.tga"},    {"Mine", "private"},           {"Art", ".art"},
      {"changes.txt", "notes.txt"},  {"id.tga", "../.ssh/id"},      {"same.tga", "Media/a.tga"},
      {"Shared", "../common"},       {"Libs/Q", "../.release/Q"}};
  for (const auto& [link, target] : links) box.link(link, target);
  commit(box, ".");
  run_in(box, ".", {"git", "config", "user.name", "SECRET"});
  Built built;
  const Tree files = packaged(box, &built);
  CHECK(holding(files, "SECRET").empty());
  CHECK(holding(files, "pixels") ==
        Words{"Tally/Libs/Q/q.tga", "Tally/Media/a.tga", "Tally/Shared/b.tga", "Tally/same.tga"});
  CHECK(std::ranges::count(built.codes, "W4370") == 8);
  CHECK(std::ranges::count(built.codes, "W4372") == 1);
  CHECK(contains(built.diagnostics, "`Shared` is a link to `../common`"));
  CHECK_FALSE(std::ranges::contains(box.json("build").codes, "W4372"));
  CHECK(holding(box.tree("dist"), "SECRET").empty());

  std::filesystem::remove(box.at("same.tga"));
  box.link("same.tga", ".env");
  CHECK(holding(packaged(box), "SECRET").empty());
  std::filesystem::remove(box.at("Core.lua"));
  box.link("Core.lua", ".env");
  CHECK(std::ranges::contains(box.json("build").codes, "E4371"));
}

TEST_CASE("what git ignores by any setting stays out, as the settings change", "[e2e][shipping]") {
  const Sandbox box(kBareAddon);
  commit(box, ".", {{"kept.tga", "pixels"}, {"was.tga", "pixels"}});
  for (const char* path : {"a.tga", "b.tga", "c.tga"}) box.write(path, "pixels");
  CHECK(built_pictures(box).size() == 5);
  box.write("../.config/git/ignore", "a.tga\nkept.tga\n");
  CHECK(built_pictures(box) == Words{"b.tga", "c.tga", "kept.tga", "was.tga"});
  box.write("../.gitconfig", "[include]\npath = more\n");
  CHECK(built_pictures(box).size() == 4);
  box.write("../more", "[core]\nexcludesFile = ~/mine\n");
  box.write("../mine", "b.tga\nC.TGA\n");
  box.write(".ignore", "!b.tga\n");
  run_in(box, ".", {"git", "config", "core.ignoreCase", "false"});
  CHECK(built_pictures(box) == Words{"a.tga", "c.tga", "kept.tga", "was.tga"});
  run_in(box, ".", {"git", "config", "core.ignoreCase", "true"});
  box.write(".git/info/exclude", "!b.tga\nwas.tga\n");
  run_in(box, ".", {"git", "config", "splitIndex.maxPercentChange", "100"});
  run_in(box, ".", {"git", "update-index", "--split-index"});
  run_in(box, ".", {"git", "rm", "-q", "--cached", "was.tga"});
  CHECK(built_pictures(box) == Words{"a.tga", "b.tga", "kept.tga"});
  CHECK(box.json("build").ran.empty());
}

TEST_CASE("a submodule has its own ignore rules", "[e2e][shipping]") {
  const Sandbox box(kBareAddon);
  commit(box, "Art", {{"a.tga", "pixels"}, {"b.png", "pixels"}, {".gitignore", "*.png"}});
  commit(box, ".", {{".gitignore", "*.tga"}});
  CHECK(holding(packaged(box), "pixels") == Words{"Tally/Art/a.tga"});
}

TEST_CASE("a zip has no untracked asset that was not asked for", "[e2e][shipping]") {
  const Sandbox box({{"Tally/Tally.toc", kRetail},
                     {"Tally/Media/a.tga", "pixels"},
                     {"Tally/Libs/Ours/a.tga", "pixels"},
                     {"logo.tga", "pixels"},
                     {".pkgmeta",
                      "package-as: Tally\nmove-folders:\n  Tally/Tally: Tally\n"
                      "plain-copy:\n- Tally/made.tga\n"}});
  commit(box, ".");
  for (const char* path : {"Tally/Media/shot.png", "Tally/made.tga", "Tally/Libs/Ours/shot.png",
                           "Tally/Libs/Placed/a.tga"})
    box.write(path, "pixels");
  const Words wanted{"Tally/Libs/Ours/a.tga", "Tally/Libs/Placed/a.tga", "Tally/Media/a.tga",
                     "Tally/logo.tga", "Tally/made.tga"};
  Built built;
  CHECK(holding(packaged(box, &built), "pixels") == wanted);
  CHECK(contains(built.diagnostics, "Libs/Ours/shot.png, Media/shot.png"));
  CHECK(built.codes.empty());
  CHECK(built_pictures(box).size() == 7);
  REQUIRE(box.wowlua("init").exit == 0);
  CHECK(holding(packaged(box), "pixels") == wanted);
  run_in(box, ".", {"git", "add", "Tally/Media"});
  CHECK(packaged(box).contains("Tally/Media/shot.png"));

  const Sandbox listed({{"src/main.lua", ""},
                        {"wowlua.json", manifest_with("'build': {'assets': ['*.png']}, 'compat': "
                                                      "{'packager-keywords': true}")}});
  commit(listed, ".");
  listed.write("made.png", "pixels");
  CHECK(packaged(listed).contains("Tally/made.png"));
}

TEST_CASE("a token in an address is neither stored nor shown", "[e2e][shipping]") {
  const Sandbox box({{"Tally.toc", kRetail + "Libs/Q/Q.lua\n"},
                     {".pkgmeta", "externals:\n  Libs/Q: https://ola:TOKEN@example.invalid/q\n"}});
  commit(box, "../q", {{"Q.lua", ""}});
  box.write("../.gitconfig", "[url \"file://" + box.at("../q") +
                                 "\"]\ninsteadOf = https://ola:TOKEN@example.invalid/q\n");
  const Finished done = box.wowlua("init --no-daemon");
  REQUIRE(done.exit == 0);
  CHECK(contains(box.read("wowlua.lock"), "git+https://example.invalid/q"));
  CHECK(box.json("build --frozen --no-daemon").ok);
  CHECK(holding(box.tree("."), "TOKEN") == Words{".pkgmeta"});
  CHECK(holding(box.tree("../home"), "TOKEN").empty());

  box.write(".pkgmeta", "externals:\n  ../Q: https://ola:TOKEN@example.invalid/q\n");
  const Finished failed = box.wowlua("build --no-daemon");
  CHECK(contains(failed.err, "***example.invalid"));
  CHECK_FALSE(contains(done.err + failed.err, "TOKEN"));
}

TEST_CASE("an addon ships what another's XML reaches, however it gets there", "[e2e][shipping]") {
  const Sandbox box({{"A/A.toc", kRetail + "ui/outer.xml\n"},
                     {"A/ui/outer.xml", R"(<Ui><Include file="ui\[Family].xml"/></Ui>)"},
                     {"A/ui/Mainline.xml", R"(<Ui><Script file="..\..\B\shared.lua"/>
          <!--@non-debug@ <Include file="..\..\B\more.xml"/> @end-non-debug@--></Ui>)"},
                     {"B/B.toc", kRetail},
                     {"B/shared.lua", ""},
                     {"B/more.xml", R"(<Ui><Script file="..\A\back.lua"/></Ui>)"},
                     {"A/back.lua", ""}});
  REQUIRE(box.json("build --release").ok);
  for (const char* path : {"B/shared.lua", "B/more.xml", "A/back.lua"})
    CHECK(box.has(std::string("dist/release/") + path));
}

TEST_CASE("a linked work tree with reftable has the version of its branch", "[e2e][shipping]") {
  const Sandbox box(Tree{{"../main/Tally.toc", kRetail + "## Version: @project-version@\n"}});
  if (run({{"git", "init", "-q", "-b", "main", "--ref-format=reftable"}, box.at("../main"), {}})
          .exit != 0) {
    WARN("not tested: reftable needs git 2.45");
    return;
  }
  commit(box, "../main", {}, "v1");
  run_in(box, "../main", {"git", "branch", "old"});
  commit(box, "../main", {}, "v2");
  run_in(box, "../main", {"git", "worktree", "add", "-q", "-b", "new", "../linked"});
  const auto toc = [&] {
    REQUIRE(box.json("build --release", "../linked").ok);
    return box.read("../linked/dist/release/Tally/Tally.toc");
  };
  CHECK(contains(toc(), "Version: v2"));
  run_in(box, "../linked", {"git", "switch", "-q", "old"});
  CHECK(contains(toc(), "Version: v1"));
}

}  // namespace wowlua::test
