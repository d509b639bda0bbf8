#pragma once

#include <array>
#include <cstring>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "support/settings.h"
#include "support/source_map.h"
#include "syntax/tree.h"

namespace wowlua::syntax {

struct PrintOptions {
  LineMode line_mode = LineMode::Preserve;
  bool strip_whitespace = false;
  bool compact = false;
};

// Sets tokens out on lines, with the blanks and comments between them, and maps the result. It
// keeps a cursor in the source, from which it takes each token's line, indentation and spacing.
//
// Every token of a build passes through here, so the common case, a token on the line of the one
// before with no comment between them, is inline and takes one comparison with `next_event_`.
class TokenWriter {
 public:
  TokenWriter(const Tree& tree, const PrintOptions& options);

  // Writes `text` for the `length` source bytes at `at`. A token that is not in the source has
  // length 0, and goes on the line of `at` unless the output has passed that.
  void put(std::string_view text, uint32_t at, uint32_t length) {
    place(text[0], at, length);
    write(text);
  }
  // Writes punctuation where the source has it, if that is next there.
  void follow(std::string_view text) {
    uint32_t at = cursor_;
    if (!source_has(text, at)) at = skip_trivia(at);
    if (source_has(text, at)) {
      put(text, at, static_cast<uint32_t>(text.size()));
    } else {
      attach(text);
    }
  }
  // Writes a token that must stay on the line of the one before. `at` is where the source has it.
  void attach(std::string_view text, uint32_t at = 0);
  void put_literal(const Node& literal);
  // Writes a local by its spelling, and maps it if that is not its name.
  void put_variable(const Node& node);
  // Moves the cursor over source that no token stands for.
  void skip_to(uint32_t at) { cursor_ = std::max(cursor_, at); }
  void put_comments_before(uint32_t at);

  // These describe the gap before the next token.
  void space() { space_ = true; }  // conventional style has a space here
  void start_statement() { break_ = aligned_ = true; }
  void start_item() { aligned_ = true; }  // if it starts a line, that is no continuation

  void indent() { ++depth_; }
  void dedent() { --depth_; }

  void finish(std::string& text, FileMap& map);

 private:
  // How a token starts or ends, as far as that decides whether it fuses with its neighbour.
  enum Edge : uint8_t { kWord = 1, kDot = 2, kMinus = 4, kBracket = 8 };
  static constexpr auto kEdges = [] {
    std::array<uint8_t, 256> table{};
    for (size_t c = 0; c < table.size(); ++c) table[c] = kWordBytes[c] ? kWord : 0;
    table['.'] = kDot;
    table['-'] = kMinus;
    table['['] = kBracket;
    return table;
  }();
  static uint8_t edge_of(char c) { return kEdges[static_cast<uint8_t>(c)]; }
  static bool is_blank(char c) { return static_cast<uint8_t>(c) <= ' '; }

  bool source_has(std::string_view text, uint32_t at) const {
    return at < source_.size() && source_[at] == text[0];
  }
  void place(char first, uint32_t at, uint32_t length) {
    if (at >= next_event_ || break_ || !line_mapped_) {
      place_slowly(first, at, length);
    } else {
      separate(first, at, length);
    }
    skip_to(at + length);
    synthetic_ = length == 0;
    space_ = aligned_ = false;
  }
  void separate(char first, uint32_t at, uint32_t length) {
    bool wanted = space_;
    if (copies_spaces_ && (at > cursor_ || (length != 0 && !synthetic_))) {
      wanted = at > cursor_ && (is_blank(source_[at - 1]) || is_blank(source_[cursor_]));
      if (wanted && !options_.strip_whitespace && copy_blanks_before(at)) return;
    }
    // Nearly unpredictable, so the space is always written and then kept or not.
    reserve(1);
    *out_ = ' ';
    out_ += (wanted && !options_.compact) || (fuses_with_ & edge_of(first)) != 0 ? 1 : 0;
  }
  void reserve(size_t size) {
    if (static_cast<size_t>(limit_ - out_) < size) grow(size);
  }
  void write(std::string_view text) {
    reserve(text.size());
    if (text.size() == 1) {
      *out_ = text[0];
    } else {
      std::memcpy(out_, text.data(), text.size());
    }
    out_ += text.size();
    fuses_with_ = text.empty() ? 0 : edge_of(text.back());
  }
  size_t written() const { return static_cast<size_t>(out_ - buffer_.data()); }

  void grow(size_t size);
  uint32_t skip_trivia(uint32_t at);
  void place_slowly(char first, uint32_t at, uint32_t length);
  bool copy_blanks_before(uint32_t at);
  bool move_to_line_of(uint32_t at, bool must_break, bool keeps_break);
  void write_indentation(bool new_source_line);
  void write_lines(std::string_view text, bool is_code);
  void new_line();
  void find_next_event();
  Mapping mapping_of(uint32_t at) const;
  void add_mapping(const Mapping& mapping);

  const Tree& tree_;
  std::string_view source_;
  PrintOptions options_;
  bool copies_spaces_;

  std::string buffer_;
  char* out_ = nullptr;
  char* limit_ = nullptr;
  size_t line_start_ = 0;  // in the buffer
  uint32_t line_ = 0;

  uint32_t cursor_ = 0;
  uint32_t source_line_ = 0;
  uint32_t next_event_ = 0;  // where the next source line or printed comment starts
  size_t next_comment_ = 0;  // to print
  size_t skipped_comments_ = 0;

  uint8_t fuses_with_ = 0;  // the Edges that would read as part of the last token
  bool space_ = false;
  bool break_ = false;
  bool aligned_ = true;
  bool synthetic_ = false;  // the last token is not in the source
  bool in_comment_ = false;
  bool line_mapped_ = false;
  uint32_t depth_ = 0;
  uint32_t source_line_depth_ = 0;

  MappingWriter mappings_;
  Mapping pending_;  // held back, since a renamed local at the same column replaces it
  bool has_pending_ = false;
  std::vector<Rename> renames_;
  std::unordered_map<uint64_t, int32_t> rename_of_pair_;
  std::vector<int32_t> rename_of_symbol_;
  std::vector<uint32_t> last_line_of_rename_;
};

}  // namespace wowlua::syntax
