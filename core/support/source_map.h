#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wowlua {

// One segment of a Source Map v3. Lines and columns count from 0.
struct Mapping {
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t source = 0;
  uint32_t source_line = 0;
  uint32_t source_column = 0;
  int32_t name = -1;  // index of a Rename, or -1
};

struct Mappings {
  std::string text;  // the format's "mappings"
  Mapping last;      // with the last name that there is, if any
};

// Encodes mappings, which are given in output order.
class MappingWriter {
 public:
  void add(const Mapping& mapping);
  // All those of a text with one source, which is placed at `start`. Its names count from start's.
  void append(const Mappings& mappings, const Mapping& start);
  Mappings finish() { return std::move(written_); }

 private:
  Mappings written_;
};

class MappingReader {
 public:
  explicit MappingReader(std::string_view text) : text_(text) {}
  // False at the end, or where the text is damaged.
  bool next(Mapping& mapping);
  std::string_view rest() const { return text_.substr(at_); }

 private:
  bool read(uint32_t& value);

  std::string_view text_;
  size_t at_ = 0;
  Mapping last_;
  uint32_t name_ = 0;
};

// The game's errors give a line and a name but no column, so both spellings are kept.
struct Rename {
  std::string original;
  std::string generated;
};

// A named function of a source file. Lines count from 1.
struct FunctionSpan {
  std::string name;  // as written: `Totals:Redraw`
  uint32_t first_line = 0;
  uint32_t last_line = 0;
};

// Leads one output text back to its one source.
struct FileMap {
  Mappings mappings;
  std::vector<Rename> names;
};

}  // namespace wowlua
