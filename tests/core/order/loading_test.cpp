// Builds projects whose files use each other while loading, and loads them.
#include <algorithm>
#include <format>
#include <iterator>
#include <numeric>
#include <random>

#include "support/text.h"
#include "tests/core/order/ways.h"
#include "tests/support/addons.h"

namespace wowlua::test {
namespace {

std::string manifest_of_app(std::string_view rest) {
  return std::format(R"({{"package": {{"name": "app", "version": "1.0.0"}}{}}})", rest);
}

// A project, with its files in an order in which they load well.
class Tangle {
 public:
  explicit Tangle(const std::vector<std::string>& paths) : paths_(paths) {
    files["wowlua.json"] = manifest_of_app(R"(, "build": {"load-order": ["src/world.lua"]})");
    files["src/world.lua"] = kWorld;
    for (const std::string& path : paths) files[path] = "local _, ns = ...\n";
  }

  // The three are positions in that order.
  void add(const Way& way, size_t first, size_t second, size_t user) {
    const std::string number = std::to_string(expected.size() + 1);
    expected.push_back("got " + number);
    const auto put = [&](size_t file, std::string_view pattern) {
      std::string code;
      for (const char c : pattern) code += c == '#' ? number : std::string(1, c);
      files[paths_[file]] += way.needs_wowlua ? code + "\n" : "do " + code + " end\n";
    };
    put(way.middle_is_first ? second : first, way.provider);
    put(way.middle_is_first ? first : second, way.middle);
    put(user, way.user);
    ways += std::format("{}: {}\n", number, way.name);
  }

  // What it should have printed and did not, and what else it printed.
  std::string faults(const Sandbox& box, const Built& built) const {
    const std::string printed = box.play(built.path + "/App.toc");
    Words lines;
    for (const std::string_view line : split(printed, "\n")) lines.emplace_back(line);
    std::string found;
    for (const std::string& line : expected) {
      if (std::erase(lines, line) != 1) found += "not once: " + line + "\n";
    }
    return found + join(lines, "\n");
  }

  Tree files;
  Words expected;
  std::string ways;

 private:
  std::vector<std::string> paths_;
};

// The pattern once for each number from 1, which takes the place of `$`.
std::string numbered(int count, std::string_view pattern) {
  std::string text;
  for (int i = 1; i <= count; ++i) {
    for (const char c : pattern) text += c == '$' ? std::to_string(i) : std::string(1, c);
  }
  return text;
}

// Builds the files in `src`, and gives the codes of the diagnostics and then what the addon prints.
std::string outcome_of(const Tree& sources, const std::string& profile = "dev") {
  Tree files = Tangle({}).files;
  for (const auto& [name, code] : sources) {
    files["src/" + name] = code;
    if (!contains(code, "ns.")) continue;  // the line would keep a module from being dropped
    // Imports must come first.
    const size_t import = code.rfind("import ");
    const size_t start = import == std::string::npos ? 0 : code.find('\n', import) + 1;
    files["src/" + name].insert(start, "local _, ns = ...\n");
  }
  const Sandbox box(files);
  const Built built = box.json("build --no-daemon --profile " + profile);
  UNSCOPED_INFO(built.diagnostics);
  return join(built.codes, " ") + box.play(built.path + "/App.toc");
}

}  // namespace

TEST_CASE("the last of many modules, keys or arguments is followed too", "[e2e][loading]") {
  const std::string modules = "ns.all = {} " +
                              numbered(40, "ns.all.m$ = {} function ns.all.m$:init() end ") +
                              "ns.all.z = {} function ns.all.z:init() got(ns.v) end";
  const std::string some = numbered(29, "ns.all.m$, ") + "ns.all.z";
  for (const std::string& user : Words{
           "local function start(m) m:init() end for _, m in pairs(ns.all) do start(m) end",
           "local function start(m) m:init() end local function add(m) start(m) end " +
               numbered(30, "add(ns.all.m$) ") + "add(ns.all.z)",
           "for _, m in pairs(ns.all) do m.db = ns.all.z end ns.all.m2.db:init()",
           "ns.all[Which()]:init()",
           "for _, name in ipairs({" + numbered(40, "'m$', ") + "'z'}) do ns.all[name]:init() end",
           "for _, name in ipairs({" + numbered(80, "'x$', ") +
               "'z'}) do if ns.all[name] then ns.all[name]:init() end end",
           "local function start(...) for _, m in ipairs({...}) do m:init() end end "
           "local function pass(...) start(...) end pass(" +
               some + ")",
           "local function start(" + numbered(29, "_$, ") + "m) m:init() end start(" + some + ")",
           "for _, m in pairs(ns.all) do LibStub('Starter').start(m) end",
       }) {
    INFO(user);
    CHECK(outcome_of(
              {{"a.lua", user},
               {"lib.lua", "LibStub:NewLibrary('Starter', 1).start = function(m) m:init() end"},
               {"m.lua", modules},
               {"z.lua", "ns.v = 1"}}) == "got 1\n");
  }
}

TEST_CASE("@hook needs its target, and so does a call of that need the hook", "[e2e][loading]") {
  for (const char* profile : {"dev", "release"}) {
    CHECK(outcome_of({{"a.lua", "Sell()"},
                      {"b.wowlua",
                       "import hook from \"wowlua:hooks\"\n"
                       "@hook(\"Sell\") local function sold() got(ns.v) end"},
                      {"c.lua", "function Sell() end"},
                      {"z.lua", "ns.v = 1"}},
                     profile) == "got 1\n");
  }
}

TEST_CASE("calls through very many imports are followed", "[e2e][loading]") {
  Tree files{{"a.wowlua", numbered(250, "import f$ from \"./m$\"\n") + numbered(250, "f$()\n")},
             {"z.lua", "ns.v = 1"}};
  for (int i = 1; i <= 250; ++i) {
    files[std::format("m{}.wowlua", i)] =
        std::format("export function f{}() {} end", i, i == 250 ? "got(ns.v)" : "");
  }
  CHECK(outcome_of(files) == "got 1\n");
}

TEST_CASE("a release keeps a module that is reached without an import", "[e2e][loading]") {
  const std::string module = "export const unused = 1\n";
  CHECK(outcome_of(
            {{"a.lua", "got(LibStub('Lib').v) got(ns.app:GetModule('Bags').v) Sell() got(G().v)"},
             {"b.lua", "ns.app = LibStub('Ace'):NewAddon('App') function Sell() end"},
             {"dead.wowlua", module},
             {"lib.wowlua", module + "local lib = LibStub:NewLibrary('Lib', 1) lib.v = 1"},
             {"bags.wowlua", module + "local bags = ns.app:NewModule('Bags') bags.v = 2"},
             {"hook.wowlua",
              "import hook from \"wowlua:hooks\"\n"
              "@hook(\"Sell\") export function sold() got(3) end"},
             {"getter.wowlua",
              "import four from \"./four\"\n"
              "@global class G get v() return four() end end"},
             {"four.wowlua", "export function four() return 4 end"}},
            "release") == "W6002got 1\ngot 2\ngot 3\ngot 4\n");
}

TEST_CASE("files that call the same standard function do not need each other", "[e2e][loading]") {
  const std::string code = "import on from \"wowlua:events\"\non(\"BAG_UPDATE\", print)";
  const Sandbox box(
      {{"wowlua.json", manifest_of_app("")}, {"src/a.wowlua", code}, {"src/b.wowlua", code}});
  CHECK(box.json("build --no-daemon").codes.empty());
}

TEST_CASE("each way of using another file while loading is followed", "[e2e][loading]") {
  // Each way has three files to itself, whose paths are in the worst order.
  std::vector<std::string> paths;
  for (const Way& way : kWays) {
    for (const char letter : {'z', 'm', 'a'}) {
      paths.push_back(std::format("src/{}{}.{}", letter, paths.size() / 3 + 1,
                                  way.needs_wowlua ? "wowlua" : "lua"));
    }
  }
  Tangle tangle(paths);
  for (size_t i = 0; i < kWays.size(); ++i) tangle.add(kWays[i], i * 3, i * 3 + 1, i * 3 + 2);
  const Sandbox box(tangle.files);
  for (const std::string profile : {"dev", "release"}) {
    const Built built = box.json("build --profile " + profile);
    INFO(built.diagnostics << profile);
    REQUIRE(built.ok);
    CHECK(built.codes.empty());
    CHECK(tangle.faults(box, built) == "");
  }
}

TEST_CASE("a random project loads as a correct order would, or the build warns", "[e2e][loading]") {
  constexpr int kProjects = 16;
  constexpr size_t kFiles = 14;
  int warned = 0;
  for (int seed = 0; seed < kProjects; ++seed) {
    std::mt19937 random(static_cast<uint32_t>(seed));
    std::vector<std::string> paths;
    std::vector<size_t> all(kFiles);
    std::iota(all.begin(), all.end(), 0);
    std::vector<size_t> dialect;
    for (const size_t i : all) {
      if (i % 2 == 0) dialect.push_back(i);
      paths.push_back(
          std::format("src/f{}_{}.{}", random() % 1000, i, i % 2 == 0 ? "wowlua" : "lua"));
    }
    Tangle tangle(paths);
    for (int use = 0; use < 4 + seed; ++use) {
      const Way& way = kWays[random() % kWays.size()];
      std::vector<size_t> three;
      std::ranges::sample(way.needs_wowlua ? dialect : all, std::back_inserter(three), 3, random);
      tangle.add(way, three[0], three[1], three[2]);
    }
    const Sandbox box(tangle.files);
    const Built built = box.json("build --no-daemon");
    INFO("seed " << seed << "\n" << tangle.ways << built.diagnostics);
    REQUIRE(built.ok);
    if (std::ranges::contains(built.codes, "W1033")) {
      ++warned;
    } else {
      CHECK(tangle.faults(box, built) == "");
    }
  }
  CHECK(warned <= 1);
}

TEST_CASE("a problem with the order has a line, which follows edits", "[e2e][loading]") {
  const std::string code =
      "local _, ns = ...\nlocal function get() return ns[Key()] end\n\nget()\n";
  const Sandbox box({{"wowlua.json", manifest_of_app("")}, {"src/a.lua", code}, {"src/b.lua", ""}});
  CHECK(contains(box.wowlua("build").err, "src/a.lua:4"));
  box.write("src/a.lua", "-- Moved.\n" + code);
  CHECK_FALSE(box.json("build").ran.contains("order"));
  CHECK(contains(box.wowlua("build").err, "src/a.lua:5"));
}

TEST_CASE("a callback that is only stored may use an import of a cycle", "[e2e][loading]") {
  const Sandbox box({{"wowlua.json", manifest_of_app("")},
                     {"src/a.wowlua", R"(import bus from "./b"
import on from "wowlua:events"
export class Box
    function keep(f) self.f = f end
end
export function make() return { box = Box() } end
local function attach(window) window.box:keep(function() print(bus.name) end) end
attach(make())
on("PLAYER_LOGIN", function() print(bus.name) end)
)"},
                     {"src/b.wowlua", "import make from \"./a\"\nexport const bus = make()\n"}});
  const Built built = box.json("build");
  INFO(built.diagnostics);
  CHECK(built.ok);
  CHECK(built.codes.empty());
}

TEST_CASE("a Lua library loads after those that it uses", "[e2e][loading]") {
  const Tree libraries = {
      {"addon", "local lib = LibStub:NewLibrary('Addon', 1) LibStub('Calls') print('addon')"},
      {"bars", "print('bars')"},
      {"calls", "LibStub:NewLibrary('Calls', 1) print('calls')"},
      {"stub",
       "local NAME, all = 'LibStub', {} local stub = _G[NAME]\n"
       "if not stub then stub = stub or {} _G[NAME] = stub\n"
       "function stub:NewLibrary(name) all[name] = {} return all[name] end\n"
       "setmetatable(stub, {__call = function(_, name) return assert(all[name]) end}) end\n"
       "print('stub')"}};
  Tree files{{"src/main.lua", "print('main')"}};
  Words entries;
  for (const auto& [name, code] : libraries) {
    files["vendor/" + name + "/Lib.lua"] = code;
    files["vendor/" + name + "/lib.xml"] = R"(<Ui><Script file="Lib.lua"/></Ui>)";
    entries.push_back(
        std::format(R"("{0}": {{"path": "vendor/{0}", "kind": "lua-library"}})", name));
  }
  for (const char* list : {"", R"(, "build": {"load-order": ["src/main.lua"]})"}) {
    files["wowlua.json"] =
        manifest_of_app(R"(, "dependencies": {)" + join(entries, ",") + "}" + list);
    const Sandbox box(files);
    const Built built = box.json("build");
    INFO(list << built.diagnostics);
    REQUIRE(built.ok);
    CHECK(box.play(built.path + "/App.toc") == "stub\ncalls\naddon\nbars\nmain\n");
  }
}

}  // namespace wowlua::test
