#include "tests/support/repository.h"

namespace wowlua::test {
namespace {

Tree with_targets(const std::string& targets) {
  return {{"wowlua.json", manifest_with("'flavors': {'retail': {}, 'vanilla': {}}, 'profiles': "
                                        "{'loose': {'inherits': 'release', 'bundle': false}},"
                                        "'dependencies': {'queue': {'path': 'vendor/Queue', "
                                        "'kind': 'lua-library', 'files': ['Q.lua'],"
                                        "'addon-name': 'LibQueue'}}, 'publish': {'targets': {" +
                                        targets + "}}")},
          {"vendor/Queue/Q.lua", "-- Copyright Ola.\nprint('queue')\n"},
          {"LICENSE", "Ours."},
          {"src/main.lua",
           "-- Readable.\nlocal function fail()\n\n  error('here')\nend\nprint('main', fail ~= "
           "nil)\n"}};
}

const std::string kCurse = "'curse': {'type': 'curseforge', 'project-id': 12}";
const std::string kHub = "'hub': {'type': 'github', 'repository': 'a/b'";

Tree unzipped(const Sandbox& box, const std::string& zip) {
  std::filesystem::remove_all(box.at("../unzipped"));
  run_in(box, ".", {"unzip", "-q", "dist/packages/" + zip, "-d", "../unzipped"});
  return box.tree("../unzipped");
}

}  // namespace

TEST_CASE("a matrix shares its work, and names a failing cell", "[e2e]") {
  const Sandbox box(with_targets(kCurse + ',' + kHub + ", 'split-flavors': true}"));
  const Built built = box.json("build --matrix");
  CHECK(built.ran.at("scan") == 2);
  for (const char* cell : {"dev", "release", "loose", "targets/curse", "targets/hub-standard",
                           "targets/hub-vanilla"}) {
    CHECK(box.has(std::string("dist/") + cell + "/Tally/Tally.toc"));
  }
  CHECK(contains(box.wowlua("build --matrix --message-format json").out,
                 R"("profile":"release","target":"curse")"));
  const Built again = box.json("build --matrix");
  CHECK(again.ran.empty());
  CHECK(again.written == 0);
  CHECK(contains(box.wowlua("build --matrix").err, "Built Tally targets/hub-vanilla   vanilla"));
  CHECK(box.wowlua("build --matrix --release").exit == 2);

  box.write("src/b.lua", "--@debug@\nlocal = 1\n--@end-debug@\n");
  box.write("src/c.lua", "--[===[@non-retail@\nlocal = 2\n--@end-non-retail@]===]\n");
  const Finished failed = box.wowlua("build --matrix");
  for (const char* part :
       {"src/b.lua:2", "src/c.lua:2", "note: in Tally dev\n", "Failed Tally targets/hub-vanilla",
        "Checked Tally targets/hub-standard"}) {
    CHECK(contains(failed.err, part));
  }
}

TEST_CASE("flavors do not each store much the same code", "[e2e]") {
  const std::string large = "local _ = '" + std::string(40000, 'x') + "'\n";
  Tree files{{"a.lua", "--@retail@\nprint('retail')\n--@end-retail@\n"},
             {"c.lua", large + "--@retail@\nprint('retail')\n--@end-retail@\n_G.c = _"}};
  std::string toc = "## Interface: 120100, 50504, 11509\na.lua\n";
  std::string prints;
  for (int i = 0; i < 40; ++i) {
    files["b" + std::to_string(i) + ".lua"] = "print(" + std::to_string(i) + ")";
    toc += "b" + std::to_string(i) + ".lua\n";
    prints += std::to_string(i) + "\n";
  }
  files["Tally.toc"] = toc + "c.lua\n";
  const Sandbox box(files);
  REQUIRE(box.json("build --release").ok);
  CHECK(box.names("dist/release/Tally") ==
        Words{"LICENSES.txt", "Tally.lua", "Tally.mists.2.lua", "Tally.mists.lua",
              "Tally.standard.2.lua", "Tally.standard.lua", "Tally.toc", "Tally.vanilla.lua"});
  CHECK(box.play("dist/release/Tally/Tally.toc") == "retail\n" + prints + "retail\n");
  CHECK(box.play("dist/release/Tally/Tally.toc", "vanilla classic enUS") == prints);
  box.write("b7.lua", "print('seven')");
  const Built built = box.json("build --release");
  CHECK(built.ran.at("segment") == 1);
  CHECK(box.equals_clean(built, "build --release"));
}

TEST_CASE("a package is reproducible, and is not made twice", "[e2e]") {
  const Sandbox box(with_targets(kCurse + ", 'wago': {'type': 'wago', 'project-id': 'abcdefgh'}"));
  box.json("build");
  commit(box, ".", {}, "v1.2.0");
  const Built built = box.json("package");
  REQUIRE(built.ok);
  const Tree zips = box.tree("dist/packages");
  CHECK(box.names("dist/packages") == Words{"Tally-1.2.0-maps.zip", "Tally-1.2.0.zip"});
  Tree files = unzipped(box, "Tally-1.2.0.zip");
  CHECK(files.extract("Tally/LICENSE").mapped() == "Ours.");
  for (const auto& [path, bytes] : files) CHECK(box.read("dist/targets/curse/" + path) == bytes);
  CHECK(contains(files["Tally/Tally.toc"], "## X-Curse-Project-ID: 12\n## X-Wago-ID: abcdefgh\n"));
  CHECK(contains(files["Tally/Tally.lua"], "-- Readable."));
  const std::string listing =
      run_in(box, ".", {"unzip", "-Z", "-T", "dist/packages/Tally-1.2.0.zip"});
  CHECK(contains(listing, "drwxr-xr-x"));
  CHECK(contains(listing, "20231114.221320 Tally/Tally.toc"));

  CHECK(box.json("package --no-daemon").written == 0);
  box.wowlua("clean");
  CHECK_FALSE(box.has("dist"));
  Launch elsewhere = box.launch("package --no-cache -j1");
  elsewhere.environment.emplace_back("TZ=XXX-9");
  run(elsewhere);
  CHECK(box.tree("dist/packages") == zips);

  box.write("dist/packages/Tally-1.2.0.zip", "mine");
  CHECK(box.json("package").written == 1);
  CHECK(box.tree("../home/backups").begin()->second == "mine");
}

TEST_CASE("a release's errors are traced from the archive and from the maps zip", "[e2e]") {
  const Sandbox box(with_targets(kHub + ", 'bundle': false}"));
  const Built built = box.json("package");
  const std::string shipped = box.read(built.path + "/src/main.lua");
  const auto line =
      1 + std::count(shipped.begin(),
                     shipped.begin() + static_cast<ptrdiff_t>(shipped.find("error")), '\n');
  const std::string report = "Tally/src/main.lua:" + std::to_string(line) + ": here\n";
  CHECK(contains(box.wowlua("trace", report).out, "src/main.lua:4"));
  CHECK(contains(box.wowlua("trace --maps dist/packages/Tally-1.2.0-alpha-maps.zip", report).out,
                 "src/main.lua:4"));
  box.wowlua("clean");
  CHECK(contains(box.wowlua("trace --build " + built.id, report).out, "src/main.lua:4"));
}

TEST_CASE("targets decide a zip's name, flavors, libraries and level", "[e2e]") {
  const Sandbox box(with_targets(
      "'curse': {'type': 'curseforge', 'project-id': 12, 'minify': 'strip', 'flavors': "
      "['vanilla']}," +
      kHub +
      ", 'nolib': true, 'split-flavors': true}, 'up': {'type': 'github', 'repository': 'a/b'}"));
  CHECK(box.json("package --deny-warnings").exit == 1);
  CHECK_FALSE(box.has("dist"));
  CHECK(box.json("package --target other").codes == Words{"E4006"});
  CHECK(box.json("package").codes == Words{"W6010"});
  CHECK(contains(unzipped(box, "Tally-1.2.0-alpha-curse.zip")["Tally/Tally.toc"],
                 "## Interface: 11509\n"));
  CHECK(contains(unzipped(box, "Tally-1.2.0-alpha-hub-standard-nolib.zip")["Tally/Tally.toc"],
                 "## OptionalDeps: LibQueue\n"));
  CHECK(box.play("../unzipped/Tally/Tally.toc") == "main\ttrue\n");
  box.write(
      "wowlua.json",
      manifest_with("'publish': {'targets': {'../up': {'type': 'github', 'repository': 'a/b'}}}"));
  CHECK(box.json("package").codes == Words{"E4002"});
  box.write("wowlua.json", manifest_with(""));
  CHECK(contains(box.wowlua("package").err, "nothing to package"));
}

TEST_CASE("a repository with no manifest is packaged as the packager does it", "[e2e]") {
  const Sandbox box({{".pkgmeta",
                      "package-as: Tally\nmove-folders:\n  Tally/Options: "
                      "Tally_Options\nlicense-output: LICENSE.txt\n"},
                     {"Tally.toc", "## Interface: 11509\nCore.lua\n"},
                     {"Core.lua", "-- Readable.\n--@localization(locale=\"deDE\")@\n"},
                     {"Options/Tally_Options.toc", "## Interface: 11509\n"}});
  commit(box, ".", {}, "v2/beta");
  CHECK(box.json("build --release").ok);
  const Built refused = box.json("package");
  CHECK(refused.exit == 1);
  CHECK(refused.codes == Words{"W4030"});
  CHECK(contains(refused.diagnostics, "does not act on license-output"));
  box.write("Core.lua", "-- Readable.\n");
  CHECK(box.json("package").ok);
  Tree files = unzipped(box, "Tally-v2_beta-classic.zip");
  CHECK(files.contains("Tally_Options/Tally_Options.toc"));
  CHECK(contains(files["Tally/Tally.lua"], "-- Readable."));
}

}  // namespace wowlua::test
