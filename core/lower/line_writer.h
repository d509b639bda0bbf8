#pragma once

#include <string>
#include <string_view>

#include "syntax/dialect.h"

namespace wowlua::lower {

using namespace syntax;

// Joins pieces of the source and generated code, so that each stays on the line that it came from.
// It remembers the furthest place in the source that it has reached, and has written exactly the
// line breaks before that place. Source that is copied from further back loses its line breaks.
// It also adds the spaces and semicolons that keep neighbouring pieces from reading as one.
class LineWriter {
 public:
  LineWriter(const Tree& tree, const dialect::Syntax& syntax);

  // Generated code, without a line break.
  LineWriter& operator<<(std::string_view text);
  // Copies source text, without the types and other spans that the parser erased.
  void copy(uint32_t from, uint32_t to);
  // Passes over the code before `at`, and keeps its comments and line breaks.
  void move_to(uint32_t at) { pass(at, true); }
  // The same without the comments.
  void skip_to(uint32_t at) { pass(at, false); }
  // Starts a generated statement.
  LineWriter& statement();
  void end_statement() { ended_ = true; }
  // Writes a word such as `end` or `do`, apart from what is before it.
  LineWriter& keyword(std::string_view text);

  size_t size() const { return text_.size(); }
  std::string finish() { return std::move(text_); }

 private:
  void append(std::string_view text);
  void pass(uint32_t at, bool keep_comments);
  void pass_code(uint32_t at);
  void copy_behind(uint32_t from, uint32_t to);
  void space();

  const Tree& tree_;
  const std::vector<dialect::Span>& erased_;
  std::string text_;
  uint32_t reached_;
  size_t next_comment_ = 0;
  size_t next_erased_ = 0;
  bool ended_ = false;  // the last token ends a statement, and is no `;`
};

// Where the code of a file starts: after a BOM, and after the text of a `#!` line.
uint32_t code_start(const Tree& tree);

}  // namespace wowlua::lower
