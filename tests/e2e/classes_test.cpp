// What classes need of the whole addon.
#include "tests/support/addons.h"

using namespace wowlua::test;
namespace fs = std::filesystem;

namespace {

const std::string kManifest =
    R"({"package": {"name": "app", "version": "1.0.0"}, "profiles": {"release": {"minify": "max"}}})";

const std::string kBase = R"(export class Base
  -- Not even this mention of tally counts.
  protected function tally() return 1 end
  private function secret() return self:tally() + self._a end
  _a: number = 10
  function total() return self:secret() end
end)";

const std::string kDerived = R"(import Base from "./base"
class Derived extends Base
  protected override function tally() return super:tally() + 1 end
end
print(Derived():total())
)";

// Which of the two methods keep their names in a release.
Words kept(const Sandbox& box) {
  const Built built = box.json("build --release");
  CHECK(box.play(built.path + "/App.toc") == "12\n");
  CHECK(box.equals_clean(built, "build --release"));
  Words names;
  for (const std::string name : {"secret", "tally"}) {
    if (contains(box.read(built.path + "/App.lua"), ":" + name + "(")) names.push_back(name);
  }
  return names;
}

}  // namespace

TEST_CASE("private methods are renamed unless anything else may name them", "[e2e][classes]") {
  const Sandbox box(
      {{"wowlua.json", kManifest}, {"src/base.wowlua", kBase}, {"src/main.wowlua", kDerived}});
  CHECK(kept(box).empty());
  box.write("src/hook.lua", "function Hook(object) hooksecurefunc(object, 'secret', print) end");
  CHECK(kept(box) == Words{"secret"});
  fs::remove(box.at("src/hook.lua"));
  box.write("src/main.wowlua", kDerived + "Derived():tally()");
  CHECK(kept(box) == Words{"tally"});
  for (const std::string& exposed :
       {replaced(kDerived, "class", "@global class"),
        kDerived + "local one = Derived() _G.One = { one }",
        kDerived + "@global function make() return Base.new() end",
        replaced(kDerived, "  protected",
                 "  function call(name) self[name](self) end protected")}) {
    box.write("src/main.wowlua", exposed);
    INFO(exposed);
    CHECK(kept(box) == Words{"secret", "tally"});
  }
}

TEST_CASE("a key that is computed may name any private method", "[e2e][classes]") {
  const Sandbox box({{"wowlua.json", kManifest}, {"src/base.wowlua", kBase}});
  box.write("src/main.wowlua", kDerived + R"(local list = {}
for i, key in ipairs(arg or {}) do list[key] = arg[i] .. arg[#arg] .. arg.x["y"] end)");
  CHECK(kept(box).empty());
  box.write("src/main.wowlua", kDerived + "assert(Derived()['sec' .. 'ret'])");
  CHECK(kept(box) == Words{"secret"});
  for (const char* use : {"local one = Derived() one['sec' .. tostring('ret')](one)",
                          "assert(rawget(Base, ('SECRET'):lower()))",
                          "for name in pairs(Base) do assert(name ~= '_b') end"}) {
    box.write("src/main.wowlua", kDerived + use);
    INFO(use);
    CHECK(kept(box) == Words{"secret", "tally"});
  }
  box.write("src/main.wowlua", kDerived);
  box.write("src/call.lua", "function Call(object, name) return object[name](object) end");
  CHECK(kept(box) == Words{"secret", "tally"});
}

TEST_CASE("a declaration in another file makes a native widget type", "[e2e][classes]") {
  const Sandbox box({{"wowlua.json", kManifest},
                     {"src/a.d.wowlua", "@widget(\"Browser\") declare class Browser end"},
                     {"src/b.d.wowlua", "declare class Help extends Browser end"},
                     {"src/main.wowlua", R"(function CreateFrame(kind) return { kind = kind } end
class Page extends Help end
print(Page().kind))"}});
  CHECK(box.play(box.json("build").path + "/App.toc") == "Browser\n");
}
