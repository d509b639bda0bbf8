#include <algorithm>

#include "support/text.h"
#include "tests/support/addons.h"

using namespace wowlua::test;

namespace {

const std::string kSecret = "SECRET = 'not the addon'";

std::string manifest(const std::string& rest) {
  return "{\n\"package\": {\"name\": \"tally\", \"version\": \"1.0.0\"},\n" + rest + "\n}\n";
}

// An XML file ships as it is, and the id is of the bytes, so these are left out.
Tree essence(const Sandbox& box) {
  const Built built = box.json("build --release");
  INFO(built.diagnostics);
  REQUIRE(built.ok);
  Tree files = box.tree(built.path);
  for (auto& [path, bytes] : files) {
    if (path.ends_with(".xml")) bytes.clear();
    if (contains(bytes, built.id)) bytes = replaced(bytes, built.id, "");
  }
  return files;
}

std::string with_breaks(const std::string& text, const std::string& line_break) {
  std::string result;
  for (const char c : text) result += c == '\n' ? line_break : std::string(1, c);
  return result;
}

}  // namespace

TEST_CASE("files as Windows editors save them give the same build", "[e2e][faults]") {
  Tree inferred = tally();
  inferred["embeds.xml"] = "<Ui>\n<Script file=\"Libs/Coins/Coins.lua\"/>\n</Ui>\n";
  inferred[".pkgmeta"] = "package-as: Tally\nplain-copy:\n  - notes.dat\nignore:\n  - Media\n";
  inferred["notes.dat"] = "kept";
  const Tree described = {
      {"wowlua.json", manifest(R"("addon": {"title": "Zähler"})")},
      {"locales/enUS.json", "{\n\"HELLO\": \"Grüß {name}\"\n}\n"},
      {"src/ui.xml", "<Ui>\n<Script file=\"main.wowlua\"/>\n<Frame name=\"F\"/>\n</Ui>\n"},
      {"src/main.wowlua", "import L from \"wowlua:locale\"\nprint(L.HELLO({ name = 1 }))\n"}};
  for (const Tree& files : {inferred, described}) {
    const Sandbox box(files);
    const Tree expected = essence(box);
    const auto is_described = [](const std::string& path) {
      return !path.ends_with(".lua") && !path.ends_with(".tga") && !path.ends_with(".dat");
    };
    for (const auto& [start, line_break] :
         {std::pair{"\xEF\xBB\xBF", "\n"}, {"", "\r\n"}, {"\xEF\xBB\xBF", " \r\n"}}) {
      for (const auto& [path, text] : files) {
        if (is_described(path)) {
          box.write(path, start + with_breaks(std::string(wowlua::trim(text)), line_break));
        }
      }
      CHECK(essence(box) == expected);
    }
    for (const auto& [path, text] : files) {
      if (!is_described(path)) continue;
      std::string wide = "\xFF\xFE";
      for (const char c : text) wide += {c, '\0'};
      box.write(path, wide);
      const Built built = box.json("build --release");
      INFO(path << ": " << built.diagnostics);
      CHECK((!built.ok && contains(built.diagnostics, "UTF-16")));
      box.write(path, text);
    }
  }
}

TEST_CASE("no path ships a file from outside, or writes one there", "[e2e][faults]") {
  const Sandbox box({{"../outside/secret.lua", kSecret}, {"../outside/secret.tga", kSecret}});
  std::string absolute = box.at("../outside");
  std::ranges::replace(absolute, '\\', '/');
  const Tree before = box.tree("../outside");
  size_t tried = 0;
  for (const std::string& far : {std::string("../outside"), std::string("src/../../outside"),
                                 std::string("../../../../outside"), absolute}) {
    const std::string lua = far + "/secret.lua";
    const auto toc = [&](const std::string& line) {
      return Tree::value_type{"Tally.toc", kRetail + line};
    };
    const auto pkgmeta = [&](const std::string& text) {
      return Tree{toc("src/a.lua"), {".pkgmeta", text}};
    };
    const auto setting = [&](const std::string& section, const std::string& key,
                             const std::string& value) {
      return Tree{
          {"wowlua.json", manifest('"' + section + "\": {\"" + key + "\": " + value + "}")}};
    };
    const std::string folder = '"' + far + '"';
    const std::string list = "[\"" + lua + "\"]";
    for (Tree files : std::vector<Tree>{
             {toc(lua)},
             {toc("a.xml"), {"a.xml", "<Ui><Script file='" + lua + "'/></Ui>"}},
             pkgmeta("package-as: " + far),
             pkgmeta("plain-copy:\n  - " + lua),
             pkgmeta("package-as: Tally\nmove-folders:\n  Tally/src: " + far),
             pkgmeta("package-as: Tally\nmove-folders:\n  Tally/" + far + ": Tally/Media"),
             pkgmeta("license-output: " + lua),
             setting("addon", "name", folder),
             setting("addon", "toc-data", "{\"retail\": " + list + "}"),
             setting("build", "out", folder),
             setting("build", "src", folder),
             setting("build", "libs-dir", folder),
             setting("build", "locales", folder),
             setting("build", "assets", "[\"" + far + "/*\"]"),
             setting("build", "load-order", list),
             setting("build", "shared-files", list),
             setting("profiles", far, R"({"inherits": "dev"})"),
             setting("publish", "targets",
                     "{" + folder + R"(: {"type": "wago", "project-id": "a"}})"),
             setting("dependencies", "l",
                     R"({"path": "lib", "kind": "lua-library", "install-path": )" + folder + "}"),
             setting("dependencies", "l",
                     R"({"path": "lib", "kind": "lua-library", "files": ["../)" + lua + "\"]}"),
             {{"wowlua.json", manifest(R"("build": {})")},
              {"src/m.wowlua", "import _ from '../" + lua + "'"}}}) {
      INFO(files.begin()->second << " " << files.rbegin()->second);
      files.insert({{"src/a.lua", "x = 1"}, {"lib/l.xml", "<Ui/>"}});
      std::filesystem::remove_all(box.at("../case"));
      for (const auto& [path, bytes] : files) box.write("../case/" + path, bytes);
      CHECK(box.json("build --matrix --no-cache", "../case").exit <= 1);
      for (const auto& [path, bytes] : box.tree("..")) {
        INFO(path);
        REQUIRE((path.starts_with("outside/") ||
                 (path.starts_with("case/") && !contains(bytes, "SECRET"))));
        const bool made = path.starts_with("case/") && !files.contains(path.substr(5));
        REQUIRE((!made || path.starts_with("case/dist/") || path == "case/wowlua.lock"));
      }
      REQUIRE(box.tree("../outside") == before);
      ++tried;
    }
  }
  CHECK(tried > 80);
}

TEST_CASE("a build runs none of the addon's code", "[e2e][faults]") {
  const std::string forever = "while true do end";
  const Sandbox box({{"wowlua.json", manifest(R"("profiles": {"release": {"minify": "max"}})")},
                     {"src/a.lua", forever},
                     {"src/b.wowlua", "export const N = (function() " + forever + " end)()"},
                     {"src/c.xml", "<Ui><Script>" + forever + "</Script></Ui>"}});
  CHECK(box.wowlua("build --matrix --stats").exit == 0);
}
