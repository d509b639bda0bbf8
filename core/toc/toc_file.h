#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flavors.h"
#include "support/diagnostic.h"
#include "support/snapshot.h"
#include "toc/directives.h"

namespace wowlua::toc {

struct TocLine {
  std::string_view text;  // trimmed
  uint32_t line = 0;
  uint32_t column = 0;
};

// A TOC as it was written, with no condition decided.
struct TocFile {
  std::string path;
  std::shared_ptr<const std::string> bytes;
  std::vector<TocLine> directives;  // the `##` lines
  std::vector<TocLine> files;

  Place place(const TocLine& line) const;
};

// `bytes` is null if the file is absent.
TocFile read_toc(Snapshot& snapshot, const std::string& path);

TocFile parse_toc(const std::string& path, std::shared_ptr<const std::string> bytes);
// With the lines of every block, those that are written as comments too.
TocFile with_all_blocks(const TocFile& toc);

// Null unless the line has the form `## Key: Value`.
std::optional<TocField> parse_field(std::string_view line);

// A field as a flavor reads it in the author's own words; null if a condition rules it out.
std::optional<TocField> decide_field(TocField field, FlavorId flavor);

// Whether a file in the root is `Bindings.xml` or a variant that a client picks by suffix.
bool is_bindings_file(std::string_view name);
// The flavors whose clients pick a file by a suffix such as `_Classic`; all for none.
FlavorSet suffix_flavors(std::string_view suffix);
// The suffix that a client picks a file by, at the end of `stem`; "" if there is none.
std::string_view flavor_suffix(std::string_view stem);

}  // namespace wowlua::toc
