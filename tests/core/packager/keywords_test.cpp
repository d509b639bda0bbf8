#include "packager/keywords.h"

#include "support/text.h"
#include "tests/support/project.h"

namespace wowlua::test {

TEST_CASE("keywords are applied without moving a line", "[project]") {
  struct Case {
    packager::Markup markup;
    std::string text;
    std::string expected;
  };
  using enum packager::Markup;
  const Case cases[] = {
      {Lua, "--@debug@\na()\n--@end-debug@\nb()", "--[==[@debug@\na()\n--@end-debug@]==]\nb()"},
      {Lua, "--@debug@\na([==[]==])\n--@end-debug@",
       "--[===[@debug@\na([==[]==])\n--@end-debug@]===]"},
      {Lua, "--[===[@non-debug@\na()\n--@end-non-debug@]===]",
       "--@non-debug@\na()\n--@end-non-debug@"},
      {Lua, "--@alpha@\na()\n--@end-alpha@", "--@alpha@\na()\n--@end-alpha@"},
      {Lua, "a()\r\n--@do-not-package@\r\nb()\r\n--@end-do-not-package@\r\nc()",
       "a()\r\n\r\n\r\n\r\nc()"},
      {Lua, "a = '--@debug@' b = '--@end-debug@'", "a = '--@debug@' b = '--@end-debug@'"},
      {Lua, "a = '@project-hash@' -- a@b.c", "a = '@project-hash@' -- a@b.c"},
      {Xml, "<a b=\"@project-author@\"/>", "<a b=\"A &#34;&#60;\"/>"},
      {Xml, "<!--@debug@-->\n<!-- a --><b/>\n<!--@end-debug@-->", "<!--@debug@ \n\n@end-debug@-->"},
      {Xml, "<!--@non-debug@\n<b/>\n@end-non-debug@-->",
       "<!--@non-debug@-->\n<b/>\n<!--@end-non-debug@-->"},
      {Toc, "#@debug@\na.lua\n#@end-debug@\nb.lua", "\n\n\nb.lua"},
      {Toc, "#@non-debug@\n# a.lua\n#@end-non-debug@\n# b",
       "#@non-debug@\na.lua\n#@end-non-debug@\n# b"},
  };
  const packager::KeywordChanges changes{{{"project-author", "A \"<"}},
                                         {"debug", "do-not-package"}};
  for (const Case& each : cases) {
    Diagnostics diagnostics;
    CHECK(packager::apply_keywords(each.text, each.markup, changes, diagnostics) == each.expected);
    CHECK(count_line_breaks(each.text) == count_line_breaks(each.expected));
    CHECK(diagnostics.empty());
  }
  Diagnostics diagnostics;
  packager::apply_keywords("\n--@debug@\na()", Lua, changes, diagnostics);
  CHECK(contains(describe(diagnostics), "E4344 :2:"));
}

TEST_CASE("an external's address decides its system", "[project]") {
  const std::pair<std::string, std::string> cases[] = {
      {"\xC2\xA0https://example.org/a/trunk/B", "svn+https://example.org/a/trunk/B?externals=true"},
      {" svn://svn.wowace.com/wow/a/mainline/trunk/",
       "svn+https://repos.wowace.com/wow/a/trunk?externals=true"},
      {" https://github.com/a/b.git/C", "git+https://github.com/a/b.git?subdir=C&submodules=true"},
      {"\r\n    url: https://example.org/a # b\r\n    tag: 'v1'",
       "git+https://example.org/a?tag=v1&submodules=true"}};
  for (const auto& [entry, source] : cases) {
    const Workspace workspace =
        workspace_of({{"A.toc", ""}, {".pkgmeta", "externals:\n  Libs/B:" + entry}});
    REQUIRE(workspace.missing.size() == 1);
    CHECK(source_text(workspace.missing[0].remote) == source);
  }
  for (const char* text :
       {"externals:\n  ../B: https://example.org/a", "move-folders:\n  A/B: ../B"}) {
    CHECK(contains(describe(workspace_of({{"A.toc", ""}, {".pkgmeta", text}}).diagnostics),
                   "E4323 .pkgmeta:2"));
  }
  CHECK(shown_url({.url = "https://a:secret@example.org/b@c"}) == "https://example.org/b@c");
}

}  // namespace wowlua::test
