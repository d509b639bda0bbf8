#include "packager/keywords.h"
#include "tests/support/test.h"

namespace wowlua::test {
namespace {

// The text with the author filled in, or else the code and line of the refusal.
std::string with_author(std::string_view text, const std::string& author,
                        packager::Markup markup = packager::Markup::Lua) {
  Diagnostics found;
  std::string result = packager::apply_keywords(
      text, markup, {.values = {{"project-author", author}}, .off = {"debug"}}, found);
  return found.empty()
             ? result
             : std::string(code_name(found[0].code)) + ':' + std::to_string(found[0].place.line);
}

}  // namespace

TEST_CASE("in code, a keyword may only be a number or a plain version", "[project][keywords]") {
  for (const std::string value : {"1234", "1.5", "v1.2.3"})
    CHECK(with_author("a = @project-author@", value) == "a = " + value);
  for (const std::string value : {"Evil()", "Ola", "1 Evil()", "1-x", "v1.x", "1..2", "v", "--"}) {
    INFO(value);
    CHECK(with_author("\na = @project-author@", value) == "E4345:2");
    CHECK(with_author("<OnLoad>\na = @project-author@</OnLoad>", value, packager::Markup::Xml) ==
          "E4345:2");
    CHECK(with_author("<A>\n<![CDATA[@project-author@]]></A>", value, packager::Markup::Xml) ==
          "E4345:2");
    CHECK(with_author("-- @project-author@", value) == "-- " + value);
  }
}

TEST_CASE("a keyword is judged by what its block has become", "[project][keywords]") {
  const auto opened = [](const std::string& code) {
    return with_author("--[===[@non-debug@\n" + code + "\n--@end-non-debug@]===]", "\"E()");
  };
  CHECK(opened("a = @project-author@") == "E4345:2");
  CHECK(opened("a = \"@project-author@\"").contains(R"x(a = "\"E()")x"));
  CHECK(with_author("--@debug@\n--@end-debug@ @project-author@", "E()") == "E4345:2");
}

}  // namespace wowlua::test
