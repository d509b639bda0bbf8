#include "tests/support/addons.h"

using namespace wowlua::test;

namespace {

const std::string kThree = R"("flavors": {"retail": {}, "mists": {}, "vanilla": {}})";
const std::string kSeven =
    R"("flavors": {"retail": {}, "camelot": {}, "mists": {}, "cata": {}, "wrath": {}, "tbc": {}, "vanilla": {}})";

std::string manifest(const std::string& rest = "") {
  return R"({"package": {"name": "app", "version": "1.2.3"})" + (rest.empty() ? "" : ", " + rest) +
         "}";
}

// The files that a command compiled.
Words compiled(const Sandbox& box, const std::string& command) {
  const Finished finished = box.wowlua(command + " --why");
  Words files;
  const std::string lines = "\n" + finished.out;
  for (size_t at = 0; (at = lines.find("\ncompile  ", at)) != std::string::npos;) {
    at += 10;
    files.push_back(lines.substr(at, lines.find(": ", at) - at));
  }
  return finished.exit == 0 ? files : Words{finished.err};
}

std::string play(const Sandbox& box, const std::string& profile,
                 const std::string& client = "standard mainline enUS") {
  const Built built = box.json("build --profile " + profile);
  return built.ok ? box.play(built.path + "/App.toc", client) : built.diagnostics;
}

}  // namespace

TEST_CASE("the language's programs pass in dev, and in release at max", "[e2e][modules]") {
  const Sandbox box({{"wowlua.json", manifest(
                                         R"("profiles": {"dev": {"runtime-checks": "none"},
               "release": {"minify": "max", "optimize": {"cache-globals": "safe"}}})")}});
  const Tree programs = get_tree(SOURCE_DIR "/tests/conformance/language");
  for (const auto& [name, text] : programs) {
    if (!name.ends_with(".wowlua")) continue;
    box.write("src/main.wowlua", text);
    const auto output = programs.find(replaced(name, ".wowlua", ".out"));
    for (const std::string profile : {"dev", "release"}) {
      INFO(name << " in " << profile);
      if (output != programs.end()) {
        CHECK(play(box, profile) == output->second);
        continue;
      }
      const std::string fault = programs.at(replaced(name, ".wowlua", ".err"));
      const Built built = box.json("build --profile " + profile);
      CHECK(built.codes == Words{fault.substr(0, 5)});
      CHECK(contains(built.diagnostics,
                     "\"line\":" + std::to_string(std::stoi(fault.substr(6))) + ","));
    }
  }
  CHECK(programs.size() >= 56);
}

TEST_CASE("imports and usage decide the order, across Lua, XML and modules", "[e2e][modules]") {
  const Sandbox box({
      {"wowlua.json", manifest()},
      {"src/a.wowlua",
       "import gold from \"./bank/coins\"\nimport rate from \"/old/rates\"\nprint(gold(30000), "
       "rate, Late.name)"},
      {"src/b.lua", "local _, ns = ...\nprint(ns.__wowlua.require('bank/coins').PER_GOLD)"},
      {"src/bank/coins/init.wowlua", ""},
      {"src/bank/coins.wowlua",
       "export const PER_GOLD = 10000\nexport function gold(c: number) return c // PER_GOLD end"},
      {"src/old/rates.lua", "local _, ns = ...\nns.__wowlua.define('old/rates', { rate = 5 })"},
      {"src/old/rates.d.wowlua", "declare module \"/old/rates\"\n  const rate: number\nend"},
      {"src/ui/window.xml", R"(<Ui><Script file="window.wowlua"/><Frame name="Window"/></Ui>)"},
      {"src/ui/window.wowlua", "import gold from \"../bank/coins\"\nprint(`window {gold(10000)}`)"},
      {"src/z.lua", "Late = { name = 'late' }"},
  });
  for (const std::string profile : {"dev", "release"}) {
    CHECK(play(box, profile) == "10000\nwindow 1\nframe Window\n3\t5\tlate\n");
    CHECK(contains(box.read("dist/" + profile + "/App/src/ui/window.xml"), "\"window.lua\""));
  }
  CHECK_FALSE(box.has("dist/dev/App/src/old/rates.d.lua"));
}

TEST_CASE("a cycle works at run time, and is explained at load time", "[e2e][modules]") {
  const Sandbox box({
      {"wowlua.json", manifest(R"("config": {"step": 1})")},
      {"src/even.wowlua",
       "import odd from \"./odd\"\nimport config from \"wowlua:meta\"\nexport const STEP = "
       "config.step\n"
       "export function even(n) return n == 0 or odd(n - STEP) end"},
      {"src/odd.wowlua",
       "import even, STEP from \"./even\"\nimport config from \"wowlua:meta\"\nexport const BACK = "
       "config.step\n"
       "export function odd(n) return n ~= 0 and even(n - STEP) end"},
      {"src/main.wowlua", "import even from \"./even\"\nprint(even(10), even(7))"},
  });
  CHECK(play(box, "dev") == "true\tfalse\n");
  CHECK(play(box, "release") == "true\tfalse\n");

  box.write("src/even.wowlua",
            "import odd from \"./odd\"\nexport const STEP = 1\nexport function even() end\nodd()");
  box.write("src/odd.wowlua", "import even from \"./even\"\nexport function odd() end\neven()");
  const Built built = box.json("build");
  CHECK(built.codes == Words{"E1014"});
  CHECK((contains(built.diagnostics, "src/even.wowlua") &&
         contains(built.diagnostics, "src/odd.wowlua")));
}

TEST_CASE("an import that leads nowhere is an error at its line", "[e2e][modules]") {
  const Sandbox box(
      {{"wowlua.json",
        manifest(kThree + R"(, "build": {"flavor-files": {"src/new.wowlua": ["retail"]}})")},
       {"src/Util.wowlua", "export const X = 1"},
       {"src/new.wowlua", "export function f() end"},
       {"src/plain.lua", ""}});
  for (const auto& [line, code] : Tree{{"import X from \"./util\"", "E1013"},
                                       {"import X from \"./gone\"", "E1015"},
                                       {"import type T from \"./gone\"", "E1015"},
                                       {"import X from \"../../out\"", "E1015"},
                                       {"import X from \"Util\"", "E1015"},
                                       {"import X from \"wowlua:aura\"", "E1015"},
                                       {"import f from \"./new\"", "E1015"},
                                       {"import Y from \"./Util\"", "E1012"}}) {
    box.write("src/main.wowlua", "\n" + line);
    const Built built = box.json("build");
    INFO(line << built.diagnostics);
    CHECK(built.codes == Words{code});
    CHECK(contains(built.diagnostics, R"("file":"src/main.wowlua","line":2)"));
  }
  box.write("src/main.wowlua",
            "import flavor from \"wowlua:meta\"\nimport _ from \"./plain\"\n"
            "@if(flavor == \"standard\") import f from \"./new\"\n"
            "@if(false) import g from \"./gone\"");
  CHECK(box.json("build").codes == Words{});
}

TEST_CASE("an edit compiles only what it reaches", "[e2e][modules][incremental]") {
  const std::string settings = kSeven + R"(, "config": {"a": 1, "b": 2})";
  const Sandbox box({
      {"wowlua.json", manifest(settings)},
      {"src/limits.wowlua",
       "export const MAX = 5\nexport const MIN = 1\nexport function clamp(n) return n + 1 end"},
      {"src/max.wowlua", "import MAX from \"./limits\"\nprint(MAX)"},
      {"src/min.wowlua", "import MIN, clamp from \"./limits\"\nprint(clamp(MIN))"},
      {"src/a.wowlua", "import config from \"wowlua:meta\"\nprint('a', config.a)"},
      {"src/b.wowlua", "import config from \"wowlua:meta\"\nprint('b', config.b)"},
      {"src/old.wowlua", "import flavor from \"wowlua:meta\"\nprint(flavor == \"vanilla\")"},
  });
  const std::string command = GENERATE("build", "build --release");
  CHECK(compiled(box, command) == Words{"src/a.wowlua", "src/b.wowlua", "src/limits.wowlua",
                                        "src/max.wowlua", "src/min.wowlua", "src/old.wowlua",
                                        "src/old.wowlua", "wowlua:runtime.lua"});

  box.write("src/limits.wowlua", replaced(box.read("src/limits.wowlua"), "n + 1", "n * 2"));
  Built built = box.json(command);
  built.ran.erase("segment");
  CHECK(built.ran == Counts{{"scan", 1}, {"facts", 1}, {"compile", 1}, {"verify", 1}});

  box.write("src/limits.wowlua", replaced(box.read("src/limits.wowlua"), "MAX = 5", "MAX = 6"));
  CHECK(compiled(box, command) == Words{"src/limits.wowlua", "src/max.wowlua"});
  box.write("wowlua.json", manifest(replaced(settings, "\"b\": 2", "\"b\": 3")));
  CHECK(compiled(box, command) == Words{"src/b.wowlua"});
  CHECK(box.equals_clean(box.json(command), command));
}

TEST_CASE("split mode stores once what the flavors have alike", "[e2e][modules]") {
  const Sandbox box({
      {"wowlua.json", manifest(kThree)},
      {"src/a.wowlua",
       "import flavor from \"wowlua:meta\"\n@if(flavor == \"standard\") import _ from "
       "\"./z\"\nexport const NAME = flavor"},
      {"src/b.wowlua", "import _ from \"./a\"\nprint('b')"},
      {"src/m.lua", "print('m')"},
      {"src/z.lua", "print('z')"},
      {"src/ui/f.xml",
       R"(<Ui><Script file="f.wowlua"/><Script file="same.lua"/><Frame name="F"/></Ui>)"},
      {"src/ui/f.wowlua", "import NAME from \"../a\"\nprint(NAME)"},
      {"src/ui/same.lua", "print('same')"},
  });
  REQUIRE(box.json("build").codes == Words{});
  for (const std::string flavor : {"standard", "mists", "vanilla"}) {
    CHECK(box.names("dist/dev/App/wowlua/flavors/" + flavor) ==
          Words{"src/a.lua", "src/ui/f.lua", "src/ui/f.xml"});
    CHECK(box.has("dist/dev/.maps/App/" + flavor + "/src/a.lua.map"));
    for (const std::string profile : {"dev", "release"}) {
      CHECK(play(box, profile,
                 flavor + (flavor == "standard" ? " mainline enUS" : " classic enUS")) ==
            "m\nz\nb\n" + flavor + "\nsame\nframe F\n");
    }
  }
  CHECK(box.names("dist/dev/App/src") == Words{"b.lua", "m.lua", "ui/same.lua", "z.lua"});
  CHECK(box.has("dist/release/App/App.mists.lua"));
  CHECK(contains(box.wowlua("trace --build " + box.json("build").id,
                            "App/wowlua/flavors/mists/src/ui/f.lua:2: x")
                     .out,
                 "→ src/ui/f.wowlua:2"));

  box.write("src/a.wowlua",
            "import flavor from \"wowlua:meta\"\nexport const NAME = 1\n"
            "if flavor == \"mists\" then\n  local _ = 1 & NAME.x\n  NAME = 2\nend");
  CHECK(contains(box.json("build").diagnostics, "loaded by mists\""));
}

TEST_CASE("flavors that need opposite orders get a TOC each", "[e2e][modules]") {
  const Sandbox box(
      {{"src/a.lua", "print('a')"}, {"src/b.wowlua", "print('b')"}, {"src/c.lua", ""}});
  box.write("wowlua.json",
            manifest(kThree + R"(, "build": {"load-order": ["src/a.lua", "src/b.wowlua"],
                                    "flavor-load-order": {"mists": ["src/b.wowlua", "src/a.lua"]}})"));
  CHECK(box.json("build").codes == Words{"W4304"});
  CHECK(box.play("dist/dev/App/App_Mists.toc", "mists classic enUS") == "b\na\n");
}

TEST_CASE("shared mode builds one text, which finds its flavor as it loads", "[e2e][modules]") {
  const Sandbox box(
      {{"wowlua.json", manifest(kThree + R"(, "build": {"flavor-mode": "shared"})")},
       {"src/main.wowlua",
        "import flavor, addon from \"wowlua:meta\"\nprint(flavor, addon.interface[1])"}});
  for (const std::string profile : {"dev", "release"}) {
    CHECK(play(box, profile) == "standard\t120100\n");
    CHECK(play(box, profile, "vanilla classic enUS") == "vanilla\t11509\n");
    CHECK_FALSE(box.has("dist/" + profile + "/App/wowlua/flavors"));
  }
}

TEST_CASE("code reads the build's facts, and the time stands still until an input changes",
          "[e2e][modules]") {
  const Sandbox box(
      {{"wowlua.json",
        manifest(R"("features": {"default": ["raid-tools"], "raid-tools": [], "beta": []},
                        "config": {"list": [3, 4]}, "build": {"assets": ["art/**"]}, "addon": {"expose-meta": "AppMeta"},
                        "profiles": {"release": {"exclude": ["art/grid.tga"]}})")},
       {"art/coin.tga", "1"},
       {"art/grid.tga", "2"},
       {"src/time.wowlua", "import build from \"wowlua:meta\"\nprint(build.id, build.time)"},
       {"src/main.wowlua",
        "import addon, asset, build, config, features from \"wowlua:meta\"\n"
        "print(addon.name, build.version, features.raidTools, features.beta, #config.list)\n"
        "print(asset(\"art/grid.tga\"), AppMeta.config.list[2])"}});
  Launch dated = box.launch("build --features beta");
  dated.environment.emplace_back("SOURCE_DATE_EPOCH=86400");
  REQUIRE(run(dated).exit == 0);
  const std::string toc = box.read("dist/dev/App/App.toc");
  CHECK(box.play("dist/dev/App/App.toc") ==
        "App\t1.2.3-dev\ttrue\ttrue\t2\nInterface\\AddOns\\App\\art\\grid.tga\t4\n" +
            toc.substr(toc.find("Build: dev ") + 11, 8) + "\t1970-01-02T00:00:00Z\n");
  CHECK(box.json("build").ok);
  box.wowlua("daemon stop");
  CHECK(box.json("build").written == 0);
  CHECK(box.json("build --release").codes == Words{"E4307"});
}

TEST_CASE("code reads the manifest's lists", "[e2e][modules]") {
  const Sandbox box({{"wowlua.json", manifest(kThree + R"(, "addon": {"saved-variables": ["A"]})")},
                     {"src/main.wowlua", R"(import addon, build from "wowlua:meta"
print(table.concat(addon.flavors, " "), addon.savedVariables[1], #addon.savedVariablesPerCharacter, build.target))"}});
  CHECK(play(box, "dev") == "standard mists vanilla\tA\t0\tnil\n");
}

TEST_CASE("a module that nothing uses is left out of a release", "[e2e][modules]") {
  const Sandbox box(
      {{"wowlua.json", manifest(R"("build": {"keep": ["kept"]})")},
       {"src/dead.wowlua",
        "import deeper from \"./deeper\"\nexport function dead() return deeper('DEAD') end"},
       {"src/deeper.wowlua", "export function deeper() return 'DEEPER' end"},
       {"src/kept.wowlua", "export function f() return 'KEPT' end"},
       {"src/named.wowlua", "export function f() return 'NAMED' end"},
       {"src/main.lua",
        "local _, ns = ...\nprint(ns.__wowlua.require('named').f(), ns.__wowlua.require('ke' .. "
        "'pt').f())"}});
  CHECK(box.json("build --release").codes == Words{"W6002", "W6002"});
  CHECK(box.play("dist/release/App/App.toc") == "NAMED\tKEPT\n");
  CHECK_FALSE(contains(box.read("dist/release/App/App.lua"), "DE"));
  CHECK(box.json("build").codes == Words{});
  CHECK(box.has("dist/dev/App/src/dead.lua"));
}

TEST_CASE("an addon with no manifest may list modules in its TOC", "[e2e][modules]") {
  const Sandbox box({{"App.toc", kRetail + "First.lua\nMain.wowlua\n"},
                     {"First.lua", "print('first')"},
                     {"Main.wowlua", "import twice from \"./lib/math\"\nprint(twice(4))"},
                     {"lib/math.wowlua", "export function twice(n) n *= 2 return n end"}});
  CHECK(play(box, "dev") == "first\n8\n");
  CHECK(play(box, "release") == "first\n8\n");
}

TEST_CASE("an error in a module leads back to its line, from a bundle too",
          "[e2e][modules][trace]") {
  const Sandbox box({{"wowlua.json", manifest(R"("profiles": {"release": {"minify": "max"}})")},
                     {"src/main.wowlua",
                      "class Purse\n  gold: number = 1\n\n  function add(coin)\n"
                      "    self.gold += coin?.value ?? 0\n  end\nend\nPurse.new():add(false)"}});
  CHECK(contains(play(box, "dev"), "src/main.lua:5:"));
  CHECK(
      contains(box.wowlua("trace", play(box, "release")).out, "→ src/main.wowlua:5 in Purse:add"));
}

TEST_CASE("a long chain of constants is followed", "[e2e][modules]") {
  const Sandbox box({{"wowlua.json", manifest()}, {"src/m0.wowlua", "export const N0 = 0"}});
  constexpr int kLast = 3000;
  for (int i = 1; i <= kLast; ++i) {
    const std::string own = std::to_string(i);
    const std::string before = std::to_string(i - 1);
    std::string text = "import N" + before;
    text.append(" from \"./m" + before)
        .append("\"\nexport const N" + own)
        .append(" = N" + before)
        .append(" + 1\n");
    box.write("src/m" + own + ".wowlua", text + (i == kLast ? "print(N" + own + ")" : ""));
  }
  CHECK(play(box, "release") == "3000\n");
  box.write("src/m0.wowlua", "export const N0 = 1");
  CHECK(play(box, "release") == "3001\n");
}

TEST_CASE("a syntax error is not repeated in its importers", "[e2e]") {
  const Sandbox box({{"wowlua.json", R"({"package": {"name": "tally", "version": "1.0.0"}})"},
                     {"src/a.wowlua", "export class C end\nx = = 1"},
                     {"src/b.wowlua", "import C from './a'\nexport class D extends C end"},
                     {"src/c.wowlua", "import * as A from './a'\nprint(A.C)"}});
  CHECK(box.json("build").codes == Words{"E0101"});
  box.write("src/a.wowlua", "export class Other end");
  CHECK(box.json("build").codes == Words{"E1012", "E1012"});
}
