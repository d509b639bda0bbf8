#include "support/path.h"

#include "support/source_map.h"
#include "support/text.h"
#include "tests/support/test.h"

using namespace wowlua;

TEST_CASE("paths take either slash and resolve dots", "[support]") {
  CHECK(normalize_path("Libs\\.\\a//..\\Foo.lua") == "Libs/Foo.lua");
  CHECK(normalize_path("a/../../../Other/x.lua") == "../../Other/x.lua");
  CHECK(normalize_path("/a/../../b/") == "/b");
  CHECK(relative_path("libs/x.lua", "src/ui") == "../../libs/x.lua");
  CHECK(relative_path("src/x.lua", "src") == "x.lua");
  CHECK(is_within("libs/a", "libs"));
  CHECK_FALSE(is_within("libs2/a", "libs"));
}

TEST_CASE("line breaks are counted as Lua counts them", "[support]") {
  CHECK(count_line_breaks("") == 0);
  CHECK(count_line_breaks("a\n\nb") == 2);
  CHECK(count_line_breaks("a\r\nb\n\rc\rd") == 3);
  CHECK(count_line_breaks("\r\r\n") == 2);
}

TEST_CASE("mappings are written in the standard encoding and read back", "[support]") {
  MappingWriter writer;
  writer.add({.line = 0, .source_line = 16});
  writer.add({.line = 0, .column = 6, .source_line = 16, .source_column = 6, .name = 1});
  writer.add({.line = 2, .source = 1});
  const std::string text = writer.finish().text;
  CHECK(text == "AAgBA,MAAMC;;AChBN");

  MappingReader reader(text);
  Mapping mapping;
  REQUIRE((reader.next(mapping) && reader.next(mapping)));
  CHECK((mapping.column == 6 && mapping.source_line == 16 && mapping.name == 1));
  REQUIRE(reader.next(mapping));
  CHECK((mapping.line == 2 && mapping.source == 1 && mapping.name == -1));
  CHECK_FALSE(reader.next(mapping));
}
