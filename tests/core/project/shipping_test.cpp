#include "project/shipping.h"

#include "manifest/lock.h"
#include "packager/keywords.h"
#include "project/references.h"
#include "support/credentials.h"
#include "support/git_ignore.h"
#include "support/remote.h"
#include "syntax/xml.h"
#include "tests/support/project.h"

namespace wowlua::test {

TEST_CASE("a licence is known by its name", "[project][shipping]") {
  for (const char* name : {"LICENSE", "Licence.txt", "LICENSE-MIT", "COPYING.LESSER", "license.md",
                           "LICENSE-2.0", "LICENSE.GPLv3", "LICENSE.APACHE-2"}) {
    INFO(name);
    CHECK(project::is_license_name(name));
  }
  for (const char* name : {"license.key", "LICENSE.lua", "license.json", "license.txt.bak",
                           "LicenseServer.pem", "README"}) {
    INFO(name);
    CHECK_FALSE(project::is_license_name(name));
  }
}

TEST_CASE("ignore rules have git's classes, escapes and letter case", "[project][shipping]") {
  const auto ignores = [](std::string_view rule, std::string_view path, bool any_case = false) {
    return IgnoreRules("", rule, any_case).ignores(path, false).value_or(false);
  };
  CHECK(ignores("shot[[:digit:]].png", "a/shot1.png"));
  CHECK_FALSE(ignores("shot[[:digit:]].png", "shota.png"));
  CHECK(ignores("[![:upper:]_]*", "a"));
  CHECK(ignores(R"(a[\]x])", "a]"));
  CHECK(ignores("a[b-]", "a-"));
  CHECK_FALSE(ignores("a[!]", "a!"));
  CHECK_FALSE(ignores("a[[:none:]]", "an"));
  CHECK(ignores(R"(a\\  )", R"(a\)"));
  CHECK(ignores(R"(a\  )", "a "));
  CHECK_FALSE(ignores("*.PNG", "a.png"));
  CHECK(ignores("*.PNG", "a.png", true));
}

TEST_CASE("credentials are taken out of every address", "[project][shipping]") {
  const std::pair<std::string, std::string> cases[] = {
      {"https://TOKEN@example.org/a@b", "https://example.org/a@b"},
      {"HTTP://u:p@ss@example.org:81/a", "HTTP://example.org:81/a"},
      {"https://u:p/q@example.org/a", "https://example.org/a"},
      {"https://example.org:81/a@b", "https://example.org:81/a@b"},
      {"https://example.org/a?private_token=T", "https://example.org/a"},
      {"git+https://example.org/a?tag=v1#abc", "git+https://example.org/a?tag=v1#abc"},
      {"ssh://git@example.org/a", "ssh://git@example.org/a"},
      {"svn://u:p@example.org/a", "svn://u@example.org/a"},
      {"git@example.org:a/b", "git@example.org:a/b"},
      {"'https://a@b/c','https://d@e/f'", "'https://b/c','https://e/f'"}};
  for (const auto& [written, kept] : cases) {
    CHECK(without_credentials(written) == kept);
    CHECK(mask_credentials(written).size() == written.size());
  }
}

TEST_CASE("a lock that holds a token keeps its pin and loses the token", "[project][shipping]") {
  const Remote remote{.url = "https://u:TOKEN@example.org/q.git"};
  const std::string pin(40, 'a');
  MemorySnapshot snapshot;
  snapshot.files[manifest::kLockFile] =
      manifest::Lock().update({}, {{"q", "0.0.0", "git+" + remote.url, pin}}).value_or("");
  Diagnostics diagnostics;
  const manifest::Lock lock = *snapshot.lock(manifest::kLockFile);
  const manifest::LockedPackage package =
      lock.find(source_text(remote)).value_or(manifest::LockedPackage());
  CHECK(package.pin == pin);
  CHECK(contains(lock.update({}, {package}).value_or(""), "git+https://example.org/q.git#" + pin));
}

TEST_CASE("a keyword's value stays text in the Lua of an XML file", "[project][shipping]") {
  const auto lua_of = [](const std::string& xml, const std::string& author) {
    Diagnostics diagnostics;
    const syntax::XmlFile file = syntax::read_xml(packager::apply_keywords(
        "<Ui>" + xml + "</Ui>", packager::Markup::Xml,
        {.values = {{"project-author", author}}, .off = {"debug"}}, diagnostics));
    REQUIRE_FALSE(file.error);
    REQUIRE(file.scripts.size() == 1);
    return file.scripts[0].code;
  };
  const std::string name = R"(x"..E().."'<&\]]>)";
  CHECK(lua_of(R"(<Script>f("@project-author@")</Script>)", name) ==
        R"(f("x\"..E()..\"\'<&\\]]>"))");
  CHECK(lua_of("<OnLoad>f(&quot;@project-author@&#34;, &#x27;@project-author@')</OnLoad>", "'") ==
        R"(f("\'", '\''))");
  CHECK(lua_of("<Script><![CDATA[f('@project-author@')]]></Script>", name) ==
        R"(f('x\"..E()..\"\'<&\\\093\093\062'))");
  CHECK(lua_of("<Script><![CDATA[-- @project-author@]]></Script>", "O'B]]>]") == "-- O'B] ] >] ");
  CHECK(lua_of("<Script>f([[@project-author@]])</Script>", "]]E()[[") == "f([[] ]E()[ [ ]])");
  CHECK(lua_of("<!-- it's @project-author@--><A b='\"'/><Script>f('@project-author@')</Script>",
               "-->'") == R"(f('-->\''))");
  CHECK(lua_of("<!--@non-debug@ <Script>f('@project-author@')</Script> @end-non-debug@-->", "'") ==
        R"(f('\''))");
}

TEST_CASE("a reference is tried beside its XML file, then from the root", "[project][shipping]") {
  const Project project{.name = "A"};
  CHECK(project::reference_paths(project, "ui/b.xml", "ui/a.xml") ==
        Lines{"ui/ui/b.xml", "ui/b.xml", "ui/b.xml"});
  CHECK(project::reference_paths(project, "../../B/s.xml", "ui/a.xml") == Lines{"../B/s.xml"});
  CHECK(project::reference_paths(project, "Interface/AddOns/a/s.xml", "") == Lines{"s.xml"});
}

TEST_CASE("links that fan out are refused early", "[project][shipping]") {
  MemorySnapshot snapshot(Files{{"A.toc", ""}, {"d30/x.tga", ""}});
  for (int i = 0; i < 30; ++i) {
    const std::string folder = "d" + std::to_string(i);
    snapshot.files[folder + "/n" + folder + ".lua"] = "";
    snapshot.links[folder + "/a"] = snapshot.links[folder + "/b"] = "d" + std::to_string(i + 1);
  }
  CHECK(contains(describe(project::load_project(snapshot, {}).diagnostics),
                 "limit of 1,000 folders"));
  CHECK(snapshot.listings.size() < 3000);
}

TEST_CASE("the limit on dependencies is named", "[project][shipping]") {
  Files files;
  std::string entries;
  for (int i = 0; i < 1001; ++i) {
    const std::string name = "l" + std::to_string(i);
    files["v/" + std::to_string(i / 32) + '/' + name + "/l.lua"] = "";
    entries += (i > 0 ? ",\"" : "\"") + name + R"(": {"kind": "lua-library", "path": "v/)" +
               std::to_string(i / 32) + '/' + name + "\"}";
  }
  files["wowlua.json"] =
      R"({"package": {"name": "aa", "version": "1.0.0"}, "dependencies": {)" + entries + "}}";
  CHECK(contains(describe(workspace_of(files).diagnostics), "limit of 1,000 dependencies"));
}

}  // namespace wowlua::test
