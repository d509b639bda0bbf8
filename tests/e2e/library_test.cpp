// The standard library, through built addons that run in tests/support/game.lua.
#include <nlohmann/json.hpp>

#include "stdlib/stdlib.h"
#include "tests/support/addons.h"
#include "tests/support/sections.h"

using namespace wowlua::test;
namespace fs = std::filesystem;

namespace {

std::string purse_manifest(const std::string& changes = "{}") {
  nlohmann::json all = nlohmann::json::parse(R"({
    "package": {"name": "coin-purse", "version": "1.0.0"},
    "addon": {"name": "Coin-Purse"},
    "profiles": {"release": {"minify": "max", "optimize": {"cache-globals": "safe"}}}})");
  all.merge_patch(nlohmann::json::parse(changes));
  return all.dump();
}

std::string play_script(const Sandbox& box, const std::string& profile, const std::string& script) {
  const Built built = box.json("build --deny-warnings --profile " + profile);
  if (!built.ok) return built.diagnostics;
  box.write("../play.lua", script);
  const Finished finished = run({{"lua5.1", SOURCE_DIR "/tests/support/game.lua",
                                  box.at(built.path + "/Coin-Purse.toc"), box.at("../play.lua")}});
  return finished.out + finished.err;
}

const std::string kDev = "dist/dev/Coin-Purse/";
const std::string kRelease = "dist/release/Coin-Purse/";

Tree translated(const std::string& changes = "{}") {
  return {{"wowlua.json", purse_manifest(changes)},
          {"locales/enUS.json", "\xEF\xBB\xBF{\"HI\": \"Hi {who}\",\r\n\"BYE\": \"Bye\"}"},
          {"locales/deDE.json", R"({"HI": "Hallo {who}", "BYE": "Tschüss"})"},
          {"locales/notes.txt", "for translators"},
          {"src/main.wowlua", "import L from \"wowlua:locale\"\nprint(L.HI({ who = 1 }), L.BYE)"}};
}

// The names that a module exports, less its types.
Words exported_values(const std::string& module) {
  Words names;
  for (const auto& [line, below] :
       sections(wowlua::stdlib::standard_module(module).value_or(""), "export ")) {
    const std::vector<std::string_view> words = wowlua::split(line, " (<:");
    if (!words.empty() && words[0] != "type" && words[0] != "interface")
      names.emplace_back(words[1]);
  }
  return names;
}

bool has_name(const std::string& text, const std::string& name) {
  return std::ranges::contains(wowlua::split(text, " \t\r\n.,:;(){}[]<>@\"'`=#"), name);
}

const std::string kBothLanguages = "play() play({ locale = 'deDE' })";

}  // namespace

// A case has parts that start with `--- `: `manifest`, files by their path, the script to `play`,
// and its `output` in the profiles named, or else in dev and release.
TEST_CASE("each module of the library behaves as its case says", "[e2e][library]") {
  const Tree cases = get_tree(SOURCE_DIR "/tests/library");
  CHECK(cases.size() >= 19);
  for (const auto& [name, text] : cases) {
    const Sandbox box(Tree{{"wowlua.json", purse_manifest()}});
    std::string script;
    size_t runs = 0;
    for (const auto& [title, body] : sections(text, "--- ")) {
      if (title == "play") {
        script = body;
      } else if (!title.starts_with("output")) {
        box.write(title == "manifest" ? "wowlua.json" : title,
                  title == "manifest" ? purse_manifest(body) : body);
      } else {
        const std::string profiles = title == "output" ? "dev release" : title.substr(7);
        for (const std::string_view profile : wowlua::split(profiles, " ")) {
          INFO(name << " in " << profile);
          CHECK(play_script(box, std::string(profile), script) == body);
          ++runs;
        }
      }
    }
    CHECK(runs >= 2);
  }
}

TEST_CASE("each export is used by a case that runs in a release, and is in the manual",
          "[library]") {
  const Tree cases = get_tree(SOURCE_DIR "/tests/library");
  std::string manual = get_file(SOURCE_DIR "/docs/debugging.md");
  for (const auto& [page, text] : get_tree(SOURCE_DIR "/docs")) {
    if (page.starts_with("library")) manual += text;
  }
  for (const std::string& module : wowlua::stdlib::public_standard_modules()) {
    std::string used;
    for (const auto& [name, text] : cases) {
      const bool released = contains(text, "--- output\n") || contains(text, "release\n");
      if (!released || !contains(text, "\"wowlua:" + module + '"')) continue;
      for (const auto& [title, body] : sections(text, "--- ")) {
        for (const std::string_view line : wowlua::split(body, "\n")) {
          if (!title.starts_with("output") && !line.starts_with("import "))
            used.append(line) += '\n';
        }
      }
    }
    const Words names = exported_values(module);
    CHECK_FALSE(names.empty());
    for (const std::string& name : names) {
      INFO(module << "." << name);
      CHECK(has_name(used, name));
      CHECK(has_name(manual, name));
    }
  }
}

TEST_CASE("an addon ships only the modules that it needs, with their license", "[e2e][library]") {
  const Sandbox box({{"wowlua.json", purse_manifest()},
                     {"src/main.wowlua", "import after from \"wowlua:timer\"\nafter(1, print)"}});
  REQUIRE(box.json("build").ok);
  CHECK(box.names(kDev + "wowlua") == Words{"runtime.lua", "std/internal/isolate.lua",
                                            "std/internal/values.lua", "std/secret.lua",
                                            "std/timer.lua"});
  const std::string licenses = box.read(kDev + "LICENSES.txt");
  CHECK(contains(licenses, "== wowlua runtime ==\n\nMIT License"));
  CHECK(contains(licenses, "Modules: wowlua:secret, wowlua:timer\n\nMIT License"));

  box.write("src/main.wowlua", "import flag from \"wowlua:secret\"\nprint(flag(1))");
  REQUIRE(box.json("build").ok);
  CHECK(box.names(kDev + "wowlua") == Words{"runtime.lua", "std/secret.lua"});
}

TEST_CASE("a module that the library lacks is told apart from a misspelled one", "[e2e][library]") {
  const Sandbox box(Tree{{"wowlua.json", purse_manifest()}});
  for (const auto& [name, message] : Tree{{"menu", "is part of the language, but"},
                                          {"test", "only in `*.test.wowlua` files"},
                                          {"wallet", "launcher, lifecycle, locale, log, meta"},
                                          {"frame", "did you mean `frames`?"},
                                          {"internal/skin", "there is no module"}}) {
    box.write("src/main.wowlua", "import x from \"wowlua:" + name + '"');
    const Built built = box.json("build");
    CHECK(built.codes == Words{"E1015"});
    CHECK(contains(built.diagnostics, message));
  }
  box.write("src/main.wowlua", "import type Entry from \"wowlua:menu\"\nprint(1 :: Entry)");
  CHECK(play_script(box, "dev", "play()") == "1\n");
}

TEST_CASE("an addon may import the types of another in its workspace, and no values",
          "[e2e][library]") {
  const Sandbox box(
      {{"wowlua.json", purse_manifest(R"({"workspace": {"members": ["plugin"]}})")},
       {"src/ui/bar.wowlua", "export class Bar end print('host')"},
       {"plugin/wowlua.json", R"({"package": {"name": "plugin", "version": "1.0.0"}})"},
       {"plugin/src/main.wowlua", R"(import type Bar from "coin-purse/ui/bar"
export function show(bar: Bar) print(bar) end
show("plugin"))"}});
  for (const std::string profile : {"dev", "release"}) {
    REQUIRE(box.json("build --deny-warnings --profile " + profile).ok);
    CHECK(box.play("dist/" + profile + "/Plugin/Plugin.toc") == "plugin\n");
  }
  for (const auto& [text, code] : Tree{{"import Bar from \"coin-purse/ui/bar\"", "E1041"},
                                       {"import * as host from \"coin-purse\"", "E1041"},
                                       {"import _ from \"coin-purse/ui/bar\"", "E1041"},
                                       {"import type Bar from \"stranger/ui/bar\"", "E1015"}}) {
    box.write("plugin/src/main.wowlua", text);
    CHECK(box.json("build", "plugin").codes == Words{code});
  }
}

TEST_CASE("the build checks literal colors and conditionals", "[e2e][library]") {
  const Sandbox box(Tree{{"wowlua.json", purse_manifest()}});
  const std::string imports = R"(import hex, colorize from "wowlua:color"
import outOfCombat from "wowlua:combat"
import * as secure from "wowlua:secure"
)";
  for (const auto& [text, code] : Tree{{R"(hex("ff80"))", "E8390"},
                                       {R"(hex(""))", "E8390"},
                                       {R"(colorize("#ff00zz", "a"))", "E8390"},
                                       {R"(secure.evaluate("[combat a; b"))", "E8440"},
                                       {R"(secure.state(f, "s", "[a][[b]] c"))", "E8440"},
                                       {R"(secure.visibility(f, "combat] show"))", "E8440"},
                                       {R"(secure.visibility(f, "[combat] hid; show"))", "E8441"},
                                       {"@outOfCombat function f() return 1 end", "E8030"}}) {
    box.write("src/main.wowlua", imports + text);
    INFO(text);
    CHECK(box.json("build").codes == Words{code});
  }
  box.write("src/main.wowlua",
            imports + R"(secure.visibility(f, "[@pet,exists][mod:alt] show; hide;")
secure.visibility(f) secure.state(f, "s", "[combat] 1; 2") secure.evaluate(text) hex(text)
print(hex("#FF0000")))");
  REQUIRE(box.json("build --deny-warnings").ok);
  CHECK(contains(box.read(kDev + "src/main.lua"), "print(CreateColor(1, 0, 0, 1))"));
}

TEST_CASE("a release holds no trace of stripped calls", "[e2e][library]") {
  const Sandbox box(
      {{"wowlua.json", purse_manifest(R"({"profiles": {"release": {"minify": "none"}}})")},
       {"src/main.wowlua", R"(import log from "wowlua:log"
import assert, dump, time, measure, stats from "wowlua:debug"
@debugOnly function check(...) print("GONE") end
@trace @profile
export function run(n: number)
  log.info("GONE") assert(n, "GONE") dump(GONE) time("GONE") check(GONE)
  return measure("GONE", print, n), stats()
end
run(1))"}});
  CHECK(play_script(box, "release", "play()") == "1\n");
  for (const char* word : {"GONE", "wowlua:", "assert", "prof", "trace", "bad argument"}) {
    CHECK_FALSE(contains(box.read(kRelease + "Coin-Purse.lua"), word));
  }
  CHECK(box.json("build").ok);
  CHECK(contains(box.read(kDev + "src/main.lua"), "GONE"));

  box.write("src/main.wowlua", "import todo from \"wowlua:debug\"\ntodo()");
  CHECK(box.json("build").codes.empty());
  CHECK(box.json("build --release").codes == Words{"W7001"});
  box.write("wowlua.json", purse_manifest(R"({"profiles": {"dev": {"reflection": "none"}}})"));
  box.write("src/main.wowlua",
            "import fields, classOf from \"wowlua:reflect\"\n@reflect class A end");
  CHECK(box.json("build").codes == Words{"W7010", "W7010"});
}

TEST_CASE("a check that would pass one of Lua's limits is left out", "[e2e][library]") {
  std::string locals;
  std::string sum = "n";
  for (int i = 0; i < 60; ++i) {
    locals += "local v" + std::to_string(i) + " = 1\n";
    sum += " + v" + std::to_string(i);
  }
  const Sandbox box({{"wowlua.json", purse_manifest()},
                     {"src/main.wowlua",
                      locals + "export function f(n: number) return " + sum + " end print(f(1))"}});
  CHECK(play_script(box, "dev", "play()") == "61\n");
}

TEST_CASE("locales head the TOC, and an edit to one compiles nothing", "[e2e][library]") {
  const Sandbox box(translated());
  for (const std::string profile : {"dev", "release"}) {
    box.write("locales/deDE.json", translated().at("locales/deDE.json"));
    CHECK(play_script(box, profile, kBothLanguages) == "Hi 1\tBye\nHallo 1\tTschüss\n");
    CHECK(contains(
        box.read("dist/" + profile + "/Coin-Purse/Coin-Purse.toc"),
        "\nwowlua\\locales\\enUS.lua\nwowlua\\locales\\deDE.lua [AllowLoadTextLocale deDE]\n"));
    const std::string before = box.json("build --profile " + profile).id;
    box.write("locales/deDE.json", R"({"HI": "Servus {who}", "BYE": ")" + profile + "\"}");
    const Built built = box.json("build --profile " + profile);
    CHECK(built.ran == Counts{{"locale", 1}});
    CHECK(built.id != before);
    CHECK(box.equals_clean(built, "build --profile " + profile));
  }
  box.write("locales/enUS.json", R"({"HI": "Hi {who}", "BYE": "Bye", "NEW": "New"})");
  const Built built = box.json("build");
  CHECK(built.ran == Counts{{"locale", 1}});
  CHECK(built.codes == Words{"W8062"});

  const Sandbox all(translated(R"({"build": {"locales": "all"}})"));
  CHECK(play_script(all, "release", kBothLanguages) == "Hi 1\tBye\nHallo 1\tTschüss\n");
  CHECK(all.names(kRelease + "wowlua") == Words{"locales/locales.lua"});
}

TEST_CASE("a fault in a locale is reported in its file", "[e2e][library]") {
  const Sandbox box(translated());
  for (const auto& [text, code] : Tree{{R"({"HI": "{who}", "BYE": 1})", "E8115"},
                                       {R"({"HI": )", "E8115"},
                                       {"[]", "E8115"},
                                       {R"({"hi": ""})", "E8060"},
                                       {R"({"HI": "{who}", "BYE": "", "X": ""})", "E8061"},
                                       {R"({"HI": "{wer}", "BYE": ""})", "E8063"}}) {
    box.write("locales/deDE.json", text);
    const Built built = box.json("build");
    CHECK(built.codes == Words{code});
    CHECK(contains(built.diagnostics, "locales/deDE.json"));
  }
  fs::rename(box.at("locales/deDE.json"), box.at("locales/german.json"));
  CHECK(box.json("build").codes == Words{"E8105"});
  fs::remove(box.at("locales/german.json"));
  box.write("src/other.wowlua", "import L from \"wowlua:locale\"\nprint(L.BY)");
  CHECK(contains(box.json("build").diagnostics, "did you mean `BYE`?"));
  fs::remove(box.at("locales/enUS.json"));
  CHECK(box.json("build").codes == Words{"E8106"});

  box.write("locales/german.json", "not read");
  fs::remove(box.at("src/other.wowlua"));
  box.write("src/main.wowlua", "print(1)");
  CHECK(box.json("build --deny-warnings").ok);
}

TEST_CASE("Bindings.xml holds the bindings of every flavor", "[e2e][library]") {
  const Sandbox box(
      {{"wowlua.json", purse_manifest(R"({"flavors": {"retail": {}, "vanilla": {}}})")},
       {"src/main.wowlua", R"(import binding from "wowlua:bindings"
import flavor from "wowlua:meta"
@binding("PEEK", { label = "Peek", header = "PURSE", runOnUp = true }) function peek() end
@if(flavor == "vanilla") @binding("OLD", { label = "Old" }) function old() end)"}});
  REQUIRE(box.json("build").ok);
  CHECK(box.read(kDev + "Bindings.xml") == R"(<Bindings>
  <Binding name="PEEK" category="BINDING_HEADER_PURSE" runOnUp="true">Coin_Purse_Bindings["PEEK"](keystate)</Binding>
  <Binding name="OLD">Coin_Purse_Bindings["OLD"](keystate)</Binding>
</Bindings>
)");
  CHECK_FALSE(contains(box.read(kDev + "Coin-Purse.toc"), "Bindings"));
  box.write("Bindings_Mainline.xml", "<Bindings/>");
  CHECK(box.json("build").codes == Words{"E4334"});
}

TEST_CASE("two files cannot register the same thing on one flavor", "[e2e][library]") {
  const Sandbox box(
      Tree{{"wowlua.json", purse_manifest(R"({"flavors": {"retail": {}, "vanilla": {}},
                                                  "addon": {"saved-variables": ["DB"]}})")}});
  for (const auto& [code, text] :
       Tree{{"E8010", "import slash from \"wowlua:slash\"\n@slash(\"/p\") function f() end"},
            {"E8103", "import bind from \"wowlua:saved\"\nbind(\"DB\", {})"},
            {"E8080", "import register from \"wowlua:launcher\"\nregister({})"},
            {"E8351",
             "import binding from \"wowlua:bindings\"\n@binding(\"A\", {}) function f() end"}}) {
    box.write("src/a.wowlua", text);
    box.write("src/b.wowlua", text);
    const Built built = box.json("build");
    CHECK(built.codes == Words{code});
    CHECK(contains(built.diagnostics, "the other is at src/a.wowlua:2"));
  }
  const std::string command = R"(import slash from "wowlua:slash" import flavor from "wowlua:meta"
@if(flavor == "vanilla") @slash("/p") function f() end)";
  box.write("src/a.wowlua", command);
  box.write("src/b.wowlua", replaced(command, "==", "~="));
  CHECK(box.json("build").ok);
}
