#include "lower/line_writer.h"

#include <algorithm>

#include "support/text.h"

namespace wowlua::lower {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }

// Whether the two would read as part of one token.
bool fuses(char last, std::string_view next) {
  if (is_word_byte(last)) return is_word_byte(next[0]) || next.starts_with("..");
  return (last == next[0] && (last == '-' || last == '.' || last == '[')) ||
         (next[0] == '=' && (last == '=' || last == '['));
}

}  // namespace

uint32_t code_start(const Tree& tree) {
  std::string_view rest = without_bom(tree.source);
  return tree.line_starts[0] + (tree.shebang ? static_cast<uint32_t>(take_line(rest).size()) : 0);
}

LineWriter::LineWriter(const Tree& tree, const dialect::Syntax& syntax)
    : tree_(tree), erased_(syntax.erased), reached_(code_start(tree)) {
  text_.reserve(tree.source.size() * 3 / 2 + 256);
}

void LineWriter::append(std::string_view text) {
  if (text.empty()) return;
  if (ended_ && text[0] == '(') text_ += ';';
  if (!text_.empty() && fuses(text_.back(), text)) text_ += ' ';
  text_ += text;
  ended_ = false;
}

LineWriter& LineWriter::operator<<(std::string_view text) {
  if (text.starts_with(' ')) {
    space();
    text.remove_prefix(1);
  }
  append(text);
  return *this;
}

void LineWriter::space() {
  if (!text_.empty() && !is_blank(text_.back()) && !is_break(text_.back())) text_ += ' ';
}

LineWriter& LineWriter::statement() {
  const size_t last = text_.find_last_not_of(" \t");
  if (ended_ && !is_break(text_[last])) {
    text_.resize(last + 1);
    text_ += ';';
    ended_ = false;
  }
  space();
  return *this;
}

LineWriter& LineWriter::keyword(std::string_view text) {
  space();
  append(text);
  return *this;
}

void LineWriter::pass_code(uint32_t at) {
  const std::string_view source = tree_.source;
  bool broke = false;
  for (uint32_t i = reached_; i < at; ++i) {
    if (!is_break(source[i])) continue;
    while (!text_.empty() && is_blank(text_.back())) text_.pop_back();
    // A lone LF and then a CR would count as one break.
    const size_t size = text_.size();
    if (size > 0 && is_break(text_.back()) && text_.back() != source[i] &&
        (size == 1 || text_[size - 2] != source[i])) {
      text_ += ' ';
    }
    text_ += source[i];
    if (i + 1 < at && is_break(source[i + 1]) && source[i + 1] != source[i]) text_ += source[++i];
    while (i + 1 < at && is_blank(source[i + 1])) text_ += source[++i];
    broke = true;
  }
  if (!broke && reached_ < at && is_blank(source[at - 1])) {
    if (reached_ == tree_.line_starts[0] && is_blank(source[reached_])) text_ += source[reached_];
    space();
  }
  reached_ = at;
}

void LineWriter::pass(uint32_t at, bool keep_comments) {
  if (at <= reached_) return;
  for (; next_comment_ < tree_.comments.size(); ++next_comment_) {
    const Comment& comment = tree_.comments[next_comment_];
    if (comment.at >= at) break;
    if (comment.at < reached_ || !(keep_comments || comment.license)) continue;
    pass_code(comment.at);
    space();
    text_ += tree_.source.substr(comment.at, comment.end - comment.at);
    reached_ = comment.end;
  }
  pass_code(at);
}

void LineWriter::copy_behind(uint32_t from, uint32_t to) {
  auto comment = std::ranges::lower_bound(tree_.comments, from, {}, &Comment::at);
  auto erased = std::ranges::upper_bound(erased_, from, {}, &dialect::Span::end);
  while (from < to) {
    while (comment != tree_.comments.end() && comment->at < from) ++comment;
    const uint32_t gap = std::min(comment != tree_.comments.end() ? comment->at : to,
                                  erased != erased_.end() ? std::max(erased->at, from) : to);
    std::string_view code = tree_.source.substr(from, std::min(gap, to) - from);
    while (!code.empty()) {
      const size_t size = code.size();
      const std::string_view line = take_line(code);
      append(line);
      if (line.size() == size) break;
      space();
      code.remove_prefix(std::min(code.find_first_not_of(" \t"), code.size()));
    }
    if (gap >= to) return;
    from = erased != erased_.end() && erased->at <= gap ? (erased++)->end : comment->end;
  }
}

void LineWriter::copy(uint32_t from, uint32_t to) {
  if (from < reached_) copy_behind(from, std::min(to, reached_));
  move_to(from);
  while (reached_ < to) {
    while (next_erased_ < erased_.size() && erased_[next_erased_].end <= reached_) ++next_erased_;
    const dialect::Span gap =
        next_erased_ < erased_.size() ? erased_[next_erased_] : dialect::Span{to, to};
    const uint32_t end = std::clamp(gap.at, reached_, to);
    append(tree_.source.substr(reached_, end - reached_));
    reached_ = end;
    if (end < to) move_to(std::min(gap.end, to));
  }
}

}  // namespace wowlua::lower
