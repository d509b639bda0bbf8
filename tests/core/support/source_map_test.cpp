#include "support/source_map.h"

#include <array>
#include <random>

#include "support/text.h"
#include "tests/support/test.h"

using namespace wowlua;

TEST_CASE("appending mappings gives the text of adding them one by one", "[support]") {
  std::mt19937 random(1);
  const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
  MappingWriter appended;
  MappingWriter added;
  for (Mapping start{.name = 0}; start.source < 300; ++start.source) {
    MappingWriter part;
    Mapping at;
    for (uint32_t left = below(6); left > 0; --left) {
      at = {at.line + below(3),
            at.column + below(40),
            0,
            below(900),
            below(90),
            below(3) == 0 ? static_cast<int32_t>(below(5)) : -1};
      part.add(at);
      added.add({start.line + at.line, at.column + (at.line == 0 ? start.column : 0), start.source,
                 at.source_line, at.source_column, at.name < 0 ? -1 : start.name + at.name});
    }
    appended.append(part.finish(), start);
    start = {start.line + at.line + 1, below(30), start.source, 0, 0, start.name + 5};
  }
  CHECK(appended.finish().text == added.finish().text);
}

TEST_CASE("line breaks are counted as they are taken", "[support]") {
  std::mt19937 random(1);
  for (size_t round = 0; round < 600; ++round) {
    std::string text;
    for (size_t i = 0; i < round; ++i)
      text += std::array{"x", "\n", "\r\n", "\r"}[random() % (2 + round % 3)];
    uint32_t lines = 0;
    text += 'x';
    for (std::string_view rest = text; !rest.empty(); ++lines) take_line(rest);
    REQUIRE(count_line_breaks(text) == lines - 1);
  }
}
