#include "support/git_ignore.h"
#include "support/glob.h"
#include "tests/support/project.h"

using namespace wowlua;
using namespace wowlua::test;

namespace {

// `keys` start the second line. They are written with `'` for `"`.
Files with_manifest(std::string keys, const Lines& paths = {"src/a.lua"}) {
  for (char& c : keys) c = c == '\'' ? '"' : c;
  Files files{
      {"wowlua.json",
       R"({"package": {"name": "my-addon", "version": "1.2.3", "authors": ["Ann <a@b>", "Bo"]})" +
           std::string(keys.empty() ? "" : ",") + "\n" + keys + "}"}};
  for (const std::string& path : paths) files[path] = "";
  return files;
}

}  // namespace

TEST_CASE("globs", "[project]") {
  const std::tuple<const char*, const char*, bool> cases[] = {
      {"*.lua", "a/b.lua", true}, {"a/**/b", "a/b", true},  {"a/**/b", "a/x/y/b", true},
      {"a/**/b", "a/xb", false},  {"**/b", "b", true},      {"a/**", "a", false},
      {"?.{a,b}", "x.b", true},   {"[!a-c]x", "bx", false}, {"[]]", "]", true},
      {"a\\*", "a/b", true},      {"a[*]", "ab", false},    {"a[{]", "a{", true},
      {"a*a", "a", false},        {"*!*^*", "a!b^", true},  {"*.LUA", "a.lua", false},
      {"{,x/}a", "a", true},
  };
  for (const auto& [pattern, path, expected] : cases) {
    INFO(pattern << " on " << path);
    CHECK(Glob(pattern).matches(path) == expected);
  }
  for (const char* pattern : {"[a", "{a", "a}", "{a,{b}}"}) {
    CHECK_FALSE(Glob(pattern).problem().empty());
  }
  CHECK_FALSE(Glob("*a*a*a*a*a*a*a*a*a*a*b*").matches(std::string(4000, 'a')));
  const IgnoreRules rules("x", "a/*.c\r\nb/\n\\#c \n");
  CHECK(rules.ignores("x/a/y.c", false) == true);
  CHECK(rules.ignores("x/a/z/y.c", false) == std::nullopt);
  CHECK(rules.ignores("x/z/b", true) == true);
  CHECK(rules.ignores("x/z/b", false) == std::nullopt);
  CHECK(rules.ignores("x/#c", false) == true);
}

TEST_CASE("a wrong manifest is told where and why", "[project]") {
  const std::pair<const char*, const char*> cases[] = {
      {"'biuld': {}", "E4002 wowlua.json:2:1 unknown key `biuld` (did you mean `build`?)"},
      {"'assets': []", "it belongs in `build`"},
      {"'build': {'toc-layout': 'singel'}",
       ":2:25 `singel` is not allowed in `build.toc-layout` (did"},
      {"'build': {'assets': 'a'}", ":2:21 `build.assets` must be an array, not a string"},
      {"'build': {'assets': ['[a']}", "`[` is not closed"},
      {"'build': {'load-order': ['{a']}", "`{` is not closed"},
      {"'build': {},", "E4001 wowlua.json:2:13"},
      {"'build': {}, 'build': {}", ":2:14 `build` is set twice"},
      {"'build': {'src': 'a\\b\\c'}", "double the backslash"},
      {"'build': {'out': '.'}", "`build.out` must be"},
      {"'build': {'out': 'SRC/x'}", "`build.out` must be"},
      {"'build': {'out': 'a/../../x'}", "not a path inside"},
      {"'build': {'src': '.', 'out': 'src', 'load-order': ['src/a.lua']}", "holds the source"},
      {"'build': {'load-order': ['a.lua']}", "W4337 wowlua.json:2:26"},
      {"'build': {'shared-files': ['b.lua']}", "E5002"},
      {"'build': {'variable-files': [{'path': 'a.lua'}]}", "a variable file needs"},
      {"'build': {'external-files': [{'path': '../A/../b.lua'}]}", "`../<AddOn>/<file>`"},
      {"'flavors': {}", "must not be empty"},
      {"'flavors': {'classic': {}}", "E4004"},
      {"'flavors': {'retail': {}, 'Mainline': {}}", "names `standard` twice"},
      {"'flavors': {'tbc': {'interface': []}}", "E4318"},
      {"'flavors': {'tbc': {'interface': [1.5]}}", "must be an integer, not 1.5"},
      {"'flavors': {'tbc': {'client-folders': ['../x']}}", "not a folder name"},
      {"'addon': {'name': 'a/b'}", "not a folder name"},
      {"'addon': {'title': 'a\\nevil.lua'}", "`a\\nevil.lua` in `addon.title` is not text"},
      {"'addon': {'title-localized': {'frfr': 'a'}}", "did you mean `frFR`"},
      {"'addon': {'saved-variables': ['end']}", "not a Lua name"},
      {"'addon': {'saved-variables': ['A'], 'saved-variables-per-character': ['A']}", "twice"},
      {"'addon': {'toc-extra': {'requireddeps': 'a'}}", "writes `## requireddeps` itself"},
      {"'addon': {'toc-extra': {'Foo': 'a'}}", "W4001"},
      {"'addon': {'toc-data': {'retail': ['no']}}", "E5002"},
      {"'addon': {'toc-data': {'retail': ['wowlua.json']}}",
       "E4002 wowlua.json:1:1 this is not a line"},
      {"'addon': {'flavor-overrides': {'tbc': {}}}", "does not target"},
      {"'addon': {'flavor-overrides': {'retail': {'load-on-demand': true}}}", "unknown key"},
      {"'addon': {'load-on-demand': false}, 'addon-dependencies': {'load-with': ['A']}", "E4312"},
      {"'addon-dependencies': {'required': ['A, B']}", "the name of one addon"},
      {"'profiles': {'x': {}}", "E4315"},
      {"'profiles': {'../x': {'inherits': 'dev'}}", "E4002"},
      {"'profiles': {'x': {'inherits': 'y'}}", "E4006"},
      {"'profiles': {'dev': {'inherits': 'y'}, 'y': {'inherits': 'dev'}}", "E4007"},
      {"'profiles': {'release': {'minify': 'maxx'}}", "did you mean `max`"},
      {"'profiles': {'dev': {'monitor': true}}", "note wowlua.json:2:22 `monitor` has no effect"},
      {"'config': {'a': {'b': 1}}, 'profiles': {'dev': {'config': {'a': {'b': ''}}}}", "E4012"},
      {"'minify-levels': {'x': {'passes': ['simplfy']}}", "E6003"},
      {"'minify-levels': {'x': {'extends': 'x'}}", "E4007"},
      {"'features': {'a': ['dep:b']}", "E4314"},
      {"'dependencies': {'lib': {'path': 'a', 'git': 'b'}}", "exactly one of"},
      {"'dependencies': {'lib': {'path': 'a'}}", "E4102"},
      {"'dependencies': {'Lib': '1'}", "E4003"},
      {"'publish': {'targets': {'cf': {'type': 'curseforge'}}}", "`project-id`"},
  };
  for (const auto& [keys, expected] : cases) {
    const project::LoadedProject loaded = load(with_manifest(keys));
    INFO(keys << "\n" << describe(loaded.diagnostics));
    CHECK(contains(describe(loaded.diagnostics), expected));
    CHECK(loaded.project.has_value() != has_errors(loaded.diagnostics));
  }
  const std::pair<std::string, const char*> texts[] = {
      {"", "E4001 wowlua.json:1:1"},
      {"[]", "must be an object"},
      {"\xEF\xBB\xBF\xEF\xBB\xBF{}", "two byte order marks"},
      {"\xEF\xBB\xBF{\r\n\r\n \"x\": 1}", "wowlua.json:3:2"},
      {"\xFF\xFE{", "UTF-16"},
      {std::string(100000, '['), "256 levels"},
      {R"({"later": 1, "package": {"wowlua": ">=0.14"}})", "E4300"},
      {R"({"package": {"name": "ab", "version": "1.0", "wowlua": "^0.9, <2"}})", "E4003"},
      {R"({"package": {"name": "ab", "version": "1.0.0", "kind": "types"}, "addon": {}})", "E4317"},
  };
  for (const auto& [text, expected] : texts) {
    CHECK(contains(describe(load({{"wowlua.json", text}}).diagnostics), expected));
  }
  CHECK(load(with_manifest("", {"src/a.wowlua"})).project);
}

TEST_CASE("metadata is written in order, for each flavor", "[project]") {
  Files files = with_manifest(R"(
    'flavors': {'tbc': {}, 'retail': {}}, 'check': {'mode': 1, 'lints': {'W4310': 'deny'}},
    'addon-dependencies': {'optional': ['A', {'name': 'B', 'flavors': ['tbc']}], 'load-with': ['C']},
    'addon': {'toc-extra': {'X-A': '1', 'X-B': '2'}, 'saved-variables': ['DB'], 'notes': 'N',
      'title-localized': {'frFR': 'F'}, 'toc-data': {'tbc': ['data']},
      'flavor-overrides': {'retail': {'notes': null, 'toc-extra': {'X-A': null, 'X-C': '3'}}}})");
  files["data"] = "# comment\r\n\r\n## X-D: 4\r\n";
  const project::LoadedProject loaded = load(files);
  const Project project = project_of(loaded);
  CHECK(fields_of(project.flavors[0]) ==
        Lines{"Title: MyAddon", "Title-frFR: F", "Notes: N", "Author: Ann, Bo",
              "Version: 1.2.3-dev", "LoadOnDemand: 1", "OptionalDeps: A, B", "LoadWith: C",
              "SavedVariables: DB", "X-A: 1", "X-B: 2", "X-D: 4"});
  CHECK(fields_of(project.flavors[1]) == Lines{"Title: MyAddon", "Title-frFR: F", "Author: Ann, Bo",
                                               "Version: 1.2.3-dev", "LoadOnDemand: 1",
                                               "OptionalDeps: A", "LoadWith: C",
                                               "SavedVariables: DB", "X-B: 2", "X-C: 3"});
  CHECK(loaded.lints.at("W4310") == manifest::LintLevel::Deny);
  CHECK(loaded.client_folders[0] == Lines{"_anniversary_", "_classic_era_ptr_"});
}

TEST_CASE("profiles inherit, and levels extend", "[project]") {
  const Files files = with_manifest(R"(
    'minify-levels': {'strip': {'passes': ['simplify']}, 'small': {'extends': 'compact', 'passes': ['dedupe-strings']}},
    'profiles': {'release': {'optimize': {'inline': false, 'cache-globals': 'safe'}},
      'flat': {'inherits': 'release', 'bundle': false, 'minify': 'small', 'optimize': {'dead-code': false}}})");
  const Project release = project_of(load(files, {.profile = "release"}));
  CHECK(release.profile.compile.minify == MinifyPasses{.simplify = true});
  CHECK(release.profile.compile.line_mode == LineMode::Statement);
  CHECK(fields_of(release.flavors[0])[2] == "Version: 1.2.3-alpha");
  const CompileSettings flat = project_of(load(files, {.profile = "flat"})).profile.compile;
  CHECK(flat == CompileSettings{{.cache_globals = true},
                                {true, true, true, true, true, false, true, false},
                                LineMode::Preserve});
  CHECK(project_of(load(files)).profile == project::Profile{"dev"});
}

TEST_CASE("sources load by the list, then by path", "[project]") {
  Files files = with_manifest(
      R"('flavors': {'retail': {}, 'tbc': {}}, 'profiles': {'dev': {'exclude': ['src/slow*']}},
      'compat': {'plain-copy': ['Libs']},
      'build': {'load-order': ['src/z.lua', '../B/x.lua', 'src/ui/*', 'src/gen.lua', 'src/[Game].lua'],
        'flavor-load-order': {'tbc': ['src/B.lua']}, 'flavor-files': {'*old*': ['tbc']},
        'external-files': [{'path': '../B/x.lua', 'flavors': ['retail']}],
        'variable-files': [{'path': 'src/l/[TextLocale].lua', 'locales': ['itIT', 'koKR']}],
        'shared-files': ['src/shared.lua'], 'assets': ['Art\\**'], 'exclude': ['*.psd']})",
      {"src/z.lua",      "src/B.lua",        "src/a.XML",    "src/ui/b.lua",
       "src/ui/a.lua",   "src/gen.lua",      "src/gen2.lua", "src/old.lua",
       "src/slow.lua",   "src/Standard.lua", "src/Cata.lua", "src/l/itIT.lua",
       "src/shared.lua", "src/Libs/x.lua",   "src/.x.lua",   "src/x.test.wowlua",
       "other.lua",      "art/a.tga",        "art/a.psd",    "art/old.tga"});
  files[".gitignore"] = "gen*";
  const Project project = project_of(load(files));
  const std::string locales = "src/l/[TextLocale].lua [AllowLoadTextLocale itIT koKR]";
  CHECK(entries_of(project.flavors[0]) ==
        Lines{"src/z.lua", "../B/x.lua", "src/ui/a.lua", "src/ui/b.lua", "src/gen.lua",
              "src/[Game].lua", "src/B.lua", "src/Libs/x.lua", "src/a.XML", locales});
  CHECK(entries_of(project.flavors[1]) == Lines{"src/B.lua", "src/Libs/x.lua", "src/a.XML", locales,
                                                "src/old.lua", "src/ui/a.lua", "src/ui/b.lua",
                                                "src/z.lua"});
  CHECK_FALSE(project.flavors[0].entries[0].discovered);
  CHECK(project.flavors[0].entries[2].discovered);
  CHECK(project.shared_files == Lines{"src/shared.lua"});
  CHECK(project.libs_folder == "src/Libs");
  CHECK(project.plain_copies == Lines{"src/Libs/x.lua"});
  CHECK(project.assets == Lines{"art/a.tga", "art/old.tga"});
  const Project retail = project_of(load(files, {.flavors = {"retail"}}));
  CHECK(retail.assets == Lines{"art/a.tga"});
  CHECK(retail.left_out == Lines{"src/old.lua", "src/slow.lua"});

  const Project flat = project_of(load(with_manifest(
      "'build': {'src': '.'}", {"a.lua", "Bindings.xml", "tests/t.lua", "dist/dev/a.lua"})));
  CHECK(entries_of(flat.flavors[0]) == Lines{"a.lua"});
}

TEST_CASE("the lock pins interface numbers", "[project]") {
  Files files = with_manifest("'flavors': {'retail': {}, 'tbc': {}}");
  files["wowlua.lock"] = R"({"version": 1, "flavor-table": {"interfaces": {"tbc": [20504]}},
                             "packages": [{"name": "kept", "later": 1.50}]})";
  const project::LoadedProject first = load(files, {.flavors = {"tbc"}});
  CHECK(project_of(first).flavors[0].interfaces == std::vector<uint32_t>{20504});
  files["wowlua.lock"] = workspace_of(files).new_lock.value_or("");
  for (const char* part : {R"("standard": [120100])", R"("tbc": [20504])", R"("later": 1.50)"}) {
    CHECK(contains(files["wowlua.lock"], part));
  }
  CHECK_FALSE(workspace_of(files).new_lock);
  files["wowlua.lock"] = R"({"version": 2, "new": 1})";
  CHECK(contains(describe(load(files).diagnostics), "E4320 wowlua.lock:1:13"));
  CHECK_FALSE(workspace_of({{"A.toc", ""}}).new_lock);
}
