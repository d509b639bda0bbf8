#include "syntax/xml.h"

#include <random>

#include "syntax/strict_xml.h"
#include "tests/support/test.h"

using namespace wowlua;
using wowlua::test::contains;

namespace {

constexpr std::string_view kUntidy =
    "\xEF\xBB\xBF<?xml version='1.0' encoding='latin1'?>\r\n"
    "<Ui xsi:schemaLocation=\"x\"><!-- \xE9 <Script file='no.lua'/> -->\r\n"
    "  <script FILE = 'a&amp;b.lua [AllowLoadGameType tbc]'/>\r\n"
    "  <Include\r\n file=\"c>.xml\"> <!-- </Include> -->\r\n</Include >\r\n"
    "</Ui>";

std::string_view part(syntax::ByteRange range) {
  return kUntidy.substr(range.begin, range.end - range.begin);
}

}  // namespace

TEST_CASE("references are found to the byte", "[xml]") {
  const syntax::XmlFile file = syntax::read_xml(kUntidy);
  REQUIRE(file.references.size() == 2);
  CHECK(file.only_loads);
  CHECK(file.references[0].text == "a&b.lua [AllowLoadGameType tbc]");
  CHECK(file.references[0].place.line == 3);
  CHECK(file.references[0].place.column == 19);
  CHECK(part(file.references[1].value) == "c>.xml");
  CHECK(part(file.references[1].element) ==
        "<Include\r\n file=\"c>.xml\"> <!-- </Include> -->\r\n</Include >");
  CHECK(syntax::edit_xml(kUntidy, file, {}) == kUntidy);
  CHECK(syntax::edit_xml(kUntidy, file, {{0, "it's<&.lua"}, {1, ""}})
            .ends_with("FILE = 'it&apos;s&lt;&amp;.lua'/>\r\n  \r\n\r\n\r\n</Ui>"));
}

TEST_CASE("anything but references keeps a file from being flattened", "[xml]") {
  CHECK(syntax::read_xml("<Ui/>").only_loads);
  for (const char* text :
       {"<Ui><Frame/></Ui>", "<Ui>text</Ui>", "<Ui><Script file='a'>b()</Script></Ui>",
        "<Ui><Script/></Ui>", "<Ui><Script file='a' x='1'/></Ui>", "<Ui x='1'/>", "<Bindings/>",
        "<Script file='a'/>", "<Ui/><Ui/>",
        "<Ui><Include file='a'><Script file='b'/></Include></Ui>"}) {
    INFO(text);
    CHECK_FALSE(syntax::read_xml(text).error);
    CHECK_FALSE(syntax::read_xml(text).only_loads);
  }
}

TEST_CASE("inline Lua is decoded", "[xml]") {
  const syntax::XmlFile file = syntax::read_xml(
      "<Ui>\n<Script>a = 1 &lt; 2 <![CDATA[b = '<']]></Script>\n<Frame><Scripts>\n"
      "<OnLoad\n>c()</OnLoad><OnShow function='f'/></Scripts></Frame><Binding>d()</Binding></Ui>");
  REQUIRE(file.scripts.size() == 3);
  CHECK(file.scripts[0].code == "a = 1 < 2 b = '<'");
  CHECK(file.scripts[0].line == 2);
  CHECK(file.scripts[1].line == 5);
  CHECK(file.scripts[2].code == "d()");
}

TEST_CASE("malformed XML is told where and why", "[xml]") {
  std::string deep;
  for (int i = 0; i < 100000; ++i) deep += "<a>";
  for (int i = 0; i < 100000; ++i) deep += "</a>";
  const std::tuple<std::string, uint32_t, const char*> cases[] = {
      {"<Ui>\r\n<Frame>\r\n</Ui>", 3, "not closed"},
      {"<Ui>\n<Script file=a/></Ui>", 2, "attribute"},
      {"", 1, "no element"},
      {"\xFF\xFE<", 1, "UTF-16"},
      {deep, 1, "256 levels"}};
  for (const auto& [text, line, reason] : cases) {
    const Diagnostic problem = syntax::read_xml(text).error.value_or(Diagnostic());
    CHECK(problem.code == E5002);
    CHECK(problem.place.line == line);
    CHECK(contains(problem.message, reason));
  }
}

TEST_CASE("XML that only a forgiving parser takes gets a warning", "[xml]") {
  const std::tuple<std::string, uint32_t, const char*> cases[] = {
      {"<Ui>\r\n<!-- a -- b -->\r\n</Ui>", 2, "`--`"},
      {"<Ui>\n\n<!-- a ---></Ui>", 3, "`--`"},
      {"<Ui>\n<F text='a & b'/></Ui>", 2, "&amp;"},
      {"<Ui>\n<F>a&b c</F></Ui>", 2, "&amp;"},
      {"<Ui>\n&nbsp;</Ui>", 2, "no such entity"},
      {"<Ui>\n<F a='1' a='2'/></Ui>", 2, "duplicate attribute"},
      {"<Ui>\n<F a='<'/></Ui>", 2, "&lt;"},
      {"<Ui/>\n<Ui/>", 2, "follows the root"},
      {"<Ui/>\ntext", 2, "follows the root"},
      {"\n<?xml version='1.0'?><Ui/>", 2, "very start"},
      {"<Ui>\n<Script>a[b[1]]>2</Script></Ui>", 2, "]]>"},
      {"<Ui>\n<!-- caf\xE9 --></Ui>", 2, "UTF-8"},
      {"<Ui>\n\x01</Ui>", 2, "not allowed"}};
  for (const auto& [text, line, reason] : cases) {
    const Diagnostic problem = syntax::check_strict_xml(text).value_or(Diagnostic());
    CAPTURE(text, problem.message);
    CHECK_FALSE(syntax::read_xml(text).error);
    CHECK(problem.code == W5005);
    CHECK(problem.place.line == line);
    CHECK(contains(problem.message, reason));
  }
  CHECK_FALSE(syntax::check_strict_xml(
      "\xEF\xBB\xBF<?xml version='1.0'?><Ui xsi:x='&amp;'><![CDATA[a -- & <]]>--</Ui>\r\n"));
}

TEST_CASE("damaged XML that still parses loses exactly the removed elements", "[xml]") {
  std::mt19937 random(3);
  for (int round = 0; round < 5000; ++round) {
    std::string text(kUntidy);
    text.replace(random() % text.size(), random() % 3, random() % 2, "<>/'\"&! "[random() % 8]);
    const syntax::XmlFile file = syntax::read_xml(text);
    if (file.references.empty()) continue;
    const syntax::XmlFile edited = syntax::read_xml(syntax::edit_xml(text, file, {{0, ""}}));
    INFO(text);
    REQUIRE(edited.references.size() == file.references.size() - 1);
  }
}
