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

}  // namespace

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
