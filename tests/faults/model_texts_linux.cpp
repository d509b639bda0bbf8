// What the Author writes into files, and types as commands.
#include <format>

#include "tests/faults/clean_twin.h"
#include "tests/faults/model.h"
#include "tests/support/repository.h"

namespace wowlua::test {

const Words Author::kModules = {"src/m.wowlua", "src/d/n.wowlua", "src/d/e/o.wowlua"};
const Words Author::kPaths = {"src/a.lua",
                              "src/A.lua",
                              "src/b.lua",
                              "src/d/c.lua",
                              "src/d/e/f.lua",
                              "src/d/g.xml",
                              "media/h.tga",
                              "media/i.ogg",
                              "Libs/L/l.lua",
                              kModules[0],
                              kModules[1],
                              kModules[2],
                              "locales/enUS.json",
                              "locales/deDE.json",
                              ".gitignore",
                              "addons/two/wowlua.json",
                              "addons/two/src/t.lua",
                              "addons/two/src/u.wowlua",
                              "common/wowlua.json",
                              "common/src/init.wowlua",
                              "../queue/Q.lua"};

// The digit lets a text change while its size stays.
std::string Author::text_for(const std::string& path, bool sound) {
  const std::string digit = pick({"1", "2", "3"});
  if (!sound && random_() % 12 == 0) return pick({"", "x = = " + digit});
  if (path.ends_with(".wowlua")) return module_text(path) + "\nprint(" + digit + ")\n";
  if (path == ".gitignore") return pick({"*.tmp\n", "*.tmp\n*.ogg\n", "*.tmp\nb.lua\n"});
  if (path == "addons/two/wowlua.json") {
    return manifest_with(
        pick({"", "'dependencies': {'common': {}}", "'config': {'n': " + digit + "}"}), "two");
  }
  if (path == "common/wowlua.json") {
    return json_text("{'package': {'name': 'common', 'version': '1.0." + digit +
                     "', 'kind': 'library', 'license': 'MIT'}}");
  }
  if (path.ends_with(".json")) return R"({"HELLO": "hello )" + digit + "\"}";
  if (path.ends_with(".xml")) {
    return pick({"<Ui/>", "<Ui><Script file='c.lua'/></Ui>",
                 "<Ui><Frame name='F" + digit + "'/><Include file='..\\b.lua'/></Ui>"});
  }
  return "x = " + digit + "\n" +
         pick({"", "function f() return type(x), type(y), type(z) end", "type = nil",
               "debugstack()", "local function unused() end", "--@debug@\ny = 1\n--@end-debug@",
               "--@retail@\nz = '@project-version@'\n--@end-retail@"});
}

std::string Author::module_text(const std::string& path) {
  std::string imports;
  std::string uses;
  const auto add = [&](const std::string& names, const std::string& module,
                       const std::string& use) {
    imports += "import " + names + " from \"" + module + "\"\n";
    uses += "print(" + use + ")\n";
  };
  const bool is_tally = path.starts_with("src/");
  if (is_tally && manifest_has("\"common\": {") && below(2) == 0)
    add("* as Common", "common", "Common.N");
  for (size_t i = 0; is_tally && i < kModules.size() && kModules[i] != path; ++i) {
    if (!box_.has(kModules[i]) || below(3) == 0) continue;
    const std::string name = std::format("M{}", i);
    add("* as " + name, kModules[i].substr(3, kModules[i].size() - 10),
        std::format("{0}.f({0}.N)", name));
  }
  const size_t extra = below(is_tally ? 5 : 4);
  if (extra == 1) add("flavor", "wowlua:meta", "flavor");
  if (extra == 2) add("build", "wowlua:meta", "build.id");
  if (extra == 3) add("build", "wowlua:meta", "build.target");
  if (extra == 4) add("L", "wowlua:locale", "L.HELLO");
  return imports + uses + "export const N = " + pick({"7", "8"}) +
         "\nexport function f(n) return n?.x ?? N end";
}

// The root's. Without the `workspace`, the second addon is only some files.
std::string Author::manifest() {
  const bool workspace = below(2) == 0;
  const std::string common = workspace ? "'common': {}" : "'common': {'path': 'common'}";
  const std::string plain = "'kind': 'lua-library', 'files': ['Q.lua']}";
  const std::string queue = pick({"'queue': {'path': '../queue', " + plain,
                                  "'queue': {'git': 'file://" + box_.at("../remote") +
                                      "', 'tag': '" + pick({"v1", "v2"}) + "', " + plain});
  const std::string hub = "{'type': 'github', 'repository': 'a/b'";
  return json_text(
      "{'package': {'name': 'tally', 'version': '1.0." + pick({"0", "1"}) + "'}" +
      (workspace ? ", 'workspace': {'members': ['addons/*', 'common']}" : "") +
      ", 'build': {'assets': ['media/**']}, 'flavors': " +
      pick({"{'retail': {}}", "{'retail': {}, 'vanilla': {}}"}) + ", 'profiles': " +
      pick({"{}", "{'release': {'minify': 'max'}}", "{'release': {'bundle': false}}",
            "{'release': {'optimize': {'cache-globals': 'safe'}}}"}) +
      ", 'dependencies': {" + pick({"", common, queue, common + ", " + queue}) +
      "}, 'publish': {'targets': {'hub': " + hub + "}, 'other': " +
      pick({hub + "}", hub + "}", hub + ", 'nolib': true}", hub + ", 'split-flavors': true}",
            "{'type': 'curseforge', 'project-id': 12}"}) +
      "}}}");
}

bool Author::manifest_has(std::string_view text) const {
  std::error_code absent;
  return std::filesystem::file_size(box_.at("wowlua.json"), absent) < kPastTheLimit &&
         contains(box_.read("wowlua.json"), text);
}

std::string Author::command() {
  const std::string profile = pick({" --profile dev", " --profile release"});
  switch (below(16)) {
    case 0: return "build --profile dev,release";
    case 1: return manifest_has("targets") ? "package --target other" : "build --matrix";
    case 2:
    case 3: return "package";
    case 4:
    case 5:
      return "build -p " + (manifest_has("workspace") ? pick({"tally", "two"}) : "tally") + profile;
    default: return pick({"build", "install"}) + profile;
  }
}

std::string Author::toc() {
  std::string text = pick({kRetail, "## Interface: 120100, 11509\n"});
  for (const std::string& path : kPaths) {
    const bool code =
        (path.starts_with("src/") || path.starts_with("Libs/")) && !path.ends_with(".wowlua");
    if (code && box_.has(path) && random_() % 4 != 0) text += path + "\n";
  }
  return text;
}

}  // namespace wowlua::test
