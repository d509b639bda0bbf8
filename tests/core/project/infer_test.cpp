#include <random>

#include "init/init.h"
#include "tests/support/project.h"

using namespace wowlua;
using namespace wowlua::test;

namespace {

// `Name flavor=interfaces:first file …`
std::string outline(const Project& project) {
  std::string text = project.name;
  for (const project::FlavorPlan& flavor : project.flavors) {
    text += ' ' + std::string(flavor_name(flavor.id));
    for (const uint32_t number : flavor.interfaces) text += '=' + std::to_string(number);
    if (!flavor.entries.empty()) text += ':' + flavor.entries[0].path;
  }
  return project.fallback_toc.empty() ? text : text + " else " + project.fallback_toc;
}

// Returns the manifest that init writes.
std::string check_round_trip(const Files& files) {
  MemorySnapshot snapshot(files);
  const init::InitResult init = init::init_project(snapshot, with_membership(files, {"Folder"}));
  INFO(describe(init.diagnostics));
  REQUIRE_FALSE(init.files.empty());
  Files after = files;
  for (const auto& [path, text] : init.files) REQUIRE(after.emplace(path, text).second);
  INFO(after["wowlua.json"]);
  for (const char* profile : {"dev", "release"}) {
    const project::LoadedProject loaded =
        load(after, {.folder_name = "Folder", .profile = profile});
    Project before = project_of(load(files, {.folder_name = "Folder", .profile = profile}));
    const Project written = project_of(loaded);
    REQUIRE(written.flavors.size() == before.flavors.size());
    for (size_t i = 0; i < before.flavors.size(); ++i) {
      CHECK(fields_of(written.flavors[i]) == fields_of(before.flavors[i]));
      CHECK(entries_of(written.flavors[i]) == entries_of(before.flavors[i]));
    }
    // A manifest has a version, and says whether keywords matter.
    before.keywords = written.keywords;
    CHECK(written == before);
    for (const Diagnostic& each : loaded.diagnostics) CHECK(each.severity == Severity::Note);
  }
  CHECK_FALSE(workspace_of(after).new_lock);
  return after["wowlua.json"];
}

std::string git_index(int version, const Lines& paths) {
  const auto byte = [](size_t value) { return std::string(1, static_cast<char>(value)); };
  std::string bytes = "DIRC" + std::string(3, 0) + byte(static_cast<size_t>(version)) +
                      std::string(3, 0) + byte(paths.size());
  size_t previous = 0;
  for (const std::string& path : paths) {
    bytes += std::string(61, 0) + byte(path.size());
    bytes += version == 4 ? byte(previous) + path + byte(0)
                          : path + std::string(8 - (62 + path.size()) % 8, 0);
    previous = path.size();
  }
  return bytes + std::string(20, 'x');
}

}  // namespace

TEST_CASE("name and flavors come from the TOCs", "[project]") {
  const std::pair<Files, const char*> cases[] = {
      {{{"A.toc", "a.lua"}}, "A standard=120100:a.lua"},
      {{{"A.toc", "## Interface: 90002"}}, "A standard=90002"},
      {{{"A.toc", "## Interface: 0"}}, "A standard=120100"},
      {{{"A.TOC", "\xEF\xBB\xBF##interface:11509,50504 , 11508\r\n\r\n .\\b\\a.lua \r\n"}},
       "A mists=50504:b/a.lua vanilla=11509=11508:b/a.lua"},
      {{{"A.toc", "## Interface: @toc-version-bcc@"}}, "A tbc=20506"},
      {{{"A_Classic.toc", "## Interface: 11509, 20505"}}, "A tbc=20505 vanilla=11509"},
      {{{"A_Classic.toc", ""}}, "A vanilla=11509"},
      {{{"A_Standard.toc", "a.lua"}}, "A standard=120100:a.lua"},
      {{{"A_Standard.toc", "a.lua"}, {"A.toc", "## Interface: 120100\nb.lua"}},
       "A standard=120100:b.lua"},
      {{{"A-BCC.toc", "## Interface: 20501"}, {"a-wotlkc.toc", ""}}, "A wrath=38002 tbc=20501"},
      {{{"A.toc",
         "## Interface: 120100\n## Interface-Mists: 50504\n## Interface-TBC: 20506\na.lua"},
        {"A_TBC.toc", "## Interface: 20505\nb.lua"}},
       "A standard=120100:a.lua mists=50504:a.lua tbc=20505:b.lua"},
      {{{"A.toc", "## Interface: 120100, 11509\n## AllowLoadGameType: vanilla"}},
       "A vanilla=11509"},
      {{{"A.toc", "## Interface: 00000\nb.lua"}, {"A-Classic.toc", "a.lua"}},
       "A vanilla=11509:a.lua else A.toc"},
      {{{"A.toc", ""}, {"A_Old.toc", ""}, {"._A.toc", ""}}, "A standard=120100"},
      {{{"A.toc", ""}, {"Folder.toc", ""}}, "Folder standard=120100"},
      {{{"A.toc", ""}, {"A_TBC.toc", ""}, {"Folder.toc", ""}}, "A standard=120100 tbc=20506"},
      {{{"A.toc", ""}, {"B.toc", ""}, {".pkgmeta", "\xEF\xBB\xBFpackage-as: 'B' # name\r\n"}},
       "B standard=120100"},
      {{{"A.toc", "..\\a\\a.lua"}}, "A standard=120100:a.lua"},
      {{{"A.toc", "dist/a.lua"}, {"dist/a.lua", ""}}, "A standard=120100:dist/a.lua"},
  };
  for (auto [files, expected] : cases) {
    files.insert({{"a.lua", ""}, {"b.lua", ""}, {"b/a.lua", ""}});
    CHECK(outline(project_of(load(files))) == expected);
    check_round_trip(files);
  }
  CHECK(project_of(load({{"A_Classic.toc", ""}}, {"A_Classic"})).name == "A_Classic");
}

TEST_CASE("a folder that is no addon gets a reason", "[project]") {
  const auto said = [](Files files, const project::ProjectRequest& request = {}) {
    return describe(load(std::move(files), request).diagnostics);
  };
  CHECK(workspace_of({{"One/One.toc", ""}, {"Two/Two.toc", ""}}).members.size() == 2);
  CHECK(contains(said({{"A.toc", "\xFF\xFE#"}}), "E5002 A.toc:1:1 this file is saved as UTF-16"));
  CHECK(contains(said({{"A.toc", ""}, {"A_Old.toc", ""}}), "note A_Old.toc"));
  CHECK(contains(said({{"A.toc", ""}}, {.flavors = {"tbc"}}), "does not target `tbc`"));
  CHECK(contains(said({{"A.toc", ""}}, {.profile = "relaese"}), "did you mean `release`"));
}

TEST_CASE("each flavor reads its own lines", "[project]") {
  const Files files{
      {"A.toc",
       "## Interface: 120100, 11509\n## X-B: \xE9\n## Title: T [AllowLoadGameType: mainline]\n"
       "## [ExcludeLoadGameType: standard] Title: U\n## RequiredDeps: A,B\n## Dep2: C\n"
       "## OptionalDeps:\n## X-B: 2\n## Notes: n [AllowLoadTextLocale deDE]\n## Odd: 1\n"
       "## no colon\n## X-Wowlua-Build: dev 1\n  # comment\n"
       "a.lua [AllowLoadGameType tbc, vanilla][AllowLoadTextLocale deDE]\n"
       "[AllowLoadGameType plunderstorm] b c.lua\n[Family]\\d.lua\n..\\B\\e.lua\n"},
      {"a.lua", ""},
      {"b c.lua", ""}};
  const project::LoadedProject loaded = load(files);
  const Project project = project_of(loaded);
  CHECK(fields_of(project.flavors[0]) == Lines{"Title: T", "Notes: n [AllowLoadTextLocale deDE]",
                                               "Dependencies: A, B, C", "X-B: \xE9", "X-B: 2",
                                               "Odd: 1"});
  CHECK(fields_of(project.flavors[1])[0] == "Title: U");
  CHECK(entries_of(project.flavors[0]) ==
        Lines{"b c.lua [AllowLoadGameType plunderstorm]", "[Family]/d.lua", "../B/e.lua"});
  CHECK(entries_of(project.flavors[1])[0] == "a.lua [AllowLoadTextLocale deDE]");
  CHECK(loaded.entry_places[1][0].line == 14);
  check_round_trip(files);
}

TEST_CASE("variables expand for a flavor", "[project]") {
  const FlavorId tbc = find_flavor("Anniversary").value_or(0);
  CHECK(toc::expand_variables({"[Family]/[Game].lua"}, tbc)[0].path == "Classic/TBC.lua");
  const auto all = toc::expand_variables({"[TextLocale].lua"}, tbc);
  CHECK(all.size() == 12);
  CHECK_FALSE(all[0].required);
  const auto some = toc::expand_variables({"[TextLocale].lua", "[AllowLoadTextLocale kokr]"}, tbc);
  REQUIRE(some.size() == 1);
  CHECK(some[0].path == "koKR.lua");
  CHECK(some[0].required);
}

TEST_CASE("assets are what the client can load, less what is ignored", "[project]") {
  Files files{{"A.toc", "## X-Category: Library\nraw/a.lua"},
              {".pkgmeta", "ignore:\n  - *.png\n  - docs/\nplain-copy:\n- raw\n"},
              {".gitignore", "Libs\n*.ogg\n!keep.ogg\n/build/\n"},
              {".git/info/exclude", "mine.tga"},
              {"art/.gitignore", "/local.tga"}};
  for (const char* path :
       {"art/a.TGA",       "art/a.psd",   "art/local.tga", "art/b.png",        "docs/a.tga",
        "raw/a.lua",       "raw/b.dat",   "raw/a.lua~",    "Libs/X/X/a.ogg",   "a.ogg",
        "keep.ogg",        "build/a.tga", "mine.tga",      "dist/dev/A/a.tga", ".hidden/a.tga",
        "LICENSE",         "ReadMe.md",   "ChangeLog.lua", "Bindings.xml",     "Bindings_TBC.xml",
        "Bindings_Old.xml"}) {
    files[path] = "";
  }
  const Project project = project_of(load(files, {.profile = "release"}));
  CHECK(project.assets == Lines{"LICENSE", "Libs/X/X/a.ogg", "ReadMe.md", "art/a.TGA", "keep.ogg",
                                "raw/a.lua", "raw/b.dat"});
  CHECK(project.plain_copies == Lines{"raw/a.lua"});
  CHECK(project.bindings == Lines{"Bindings.xml", "Bindings_TBC.xml"});
  CHECK(project.libs_folder == "Libs");
  CHECK_FALSE(project.profile.bundle);
  CHECK(contains(describe(load(files).diagnostics), "such as a.ogg: there is no .git/index"));
  check_round_trip(files);

  for (const int version : {2, 4}) {
    files[".git/index"] = git_index(version, {"a.ogg", "build/a.tga"});
    CHECK(project_of(load(files)).assets.size() == project.assets.size() + 2);
    for (std::string& index = files[".git/index"]; !index.empty(); index.pop_back()) {
      REQUIRE(load(files).project);
    }
  }
}

TEST_CASE("inference asks for little", "[project]") {
  MemorySnapshot snapshot({{"A.toc", "a.lua"},
                           {"a.lua", ""},
                           {"dist/x/a.tga", ""},
                           {".git/index", ""},
                           {".gitignore", "*.psd"},
                           {"a.psd", ""}});
  project_of(project::load_project(snapshot, {}));
  for (const std::string& path : snapshot.reads) CHECK((path != "a.lua" && path != ".git/index"));
  for (const auto& [folder, keep] : snapshot.listings) {
    CHECK(folder.empty());
    for (const char* name : {"b.lua", "a.lua.tmp", ".a.lua.swp", "a.tga~"})
      CHECK_FALSE(keep({name}));
    CHECK_FALSE(keep({"dist", true}));
  }
}

TEST_CASE("links are followed, but not in circles", "[project]") {
  MemorySnapshot snapshot({{"A.toc", ""}, {"art/a.tga", ""}, {".outside/b.tga", ""}});
  snapshot.links = {{"self", ""}, {"art/again", "art"}, {"art/up", ""}, {"libs", ".outside"}};
  CHECK(project_of(project::load_project(snapshot, {})).assets == Lines{"art/a.tga", "libs/b.tga"});
}

TEST_CASE("init uses the ordinary keys where they can say it", "[project]") {
  const std::string common = "## Title: T\n## Version: v3.08\n## SavedVariables: DB\n## X-A: 1\n";
  const Files files{{"MyAddon.toc", common + "## OptionalDeps: B, C\na.lua\nb.lua"},
                    {"MyAddon_TBC.toc", common + "## OptionalDeps: C\n## Notes: n\na.lua"},
                    {"a.lua", ""},
                    {"b.lua", ""},
                    {"old.lua", ""}};
  const std::string manifest = check_round_trip(files);
  for (const char* part : {R"("name": "my-addon")", R"("version": "3.8.0")", R"("src": ".")",
                           R"("b.lua": ["standard"])", "flavor-overrides"}) {
    CHECK(contains(manifest, part));
  }
  CHECK_FALSE(contains(manifest, "toc-lines"));
  MemorySnapshot snapshot(files);
  CHECK(init::init_project(snapshot, {}).summary.ends_with("0 files\nleft out   old.lua\n"));
  snapshot.files["wowlua.json"] = "";
  CHECK(init::init_project(snapshot, {}).files.empty());
}

TEST_CASE("init moves bulk metadata to a file that does not exist yet", "[project]") {
  std::string toc = "## Interface: 120100, 11509\n";
  for (int i = 0; i < 5000; ++i) toc += "## X-" + std::to_string(i) + ": data\n";
  CHECK(contains(check_round_trip({{"A.toc", toc}, {"tocdata/standard.tocdata", ""}}),
                 "tocdata/standard-2.tocdata"));
}

TEST_CASE("init keeps any mix of TOC lines", "[project]") {
  const Lines lines{"## Title: A",
                    "## title: B",
                    "## Title-frFR: C",
                    "## Title-deDE: D",
                    "## Notes-ptPT: E",
                    "## Notes:",
                    "## Author: \xE9",
                    "## Version: 1",
                    "## Version: 2",
                    "## LoadOnDemand: 0",
                    "## LoadOnDemand: 1",
                    "## LoadWith: X",
                    "## DefaultState: Enabled",
                    "## Dependencies: X, Y",
                    "## RequiredDeps: Y",
                    "## OptionalDeps: Z [AllowLoadTextLocale deDE]",
                    "## SavedVariables: A B",
                    "## SavedVariables: DB",
                    "## SavedVariablesPerCharacter: DB",
                    "## X-A: 1",
                    "## X-B: 2",
                    "## X-B:",
                    "## Two words: 3",
                    "## Category: Libraries",
                    "## X-Long: " + std::string(1100, 'x'),
                    "a.lua",
                    "A.LUA",
                    "b.lua",
                    "c[1].lua",
                    "a.lua [AllowLoadTextLocale deDE]",
                    "b.lua [AllowLoadGameType tbc]",
                    "[Game].lua",
                    "../B/x.lua",
                    "absent.lua"};
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    Files files{{"a.lua", ""}, {"b.lua", ""}, {"c[1].lua", ""}};
    for (const char* name : {"A.toc", "A_Classic.toc", "A_Mists.toc"}) {
      std::string& toc = files[name] = "## Interface: 120100, 20506, 11509\n";
      for (size_t left = random() % 12; left > 0; --left)
        toc += lines[random() % lines.size()] + '\n';
    }
    check_round_trip(files);
  }
}
