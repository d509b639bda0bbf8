#include "syntax/token_writer.h"

#include <algorithm>
#include <utility>

#include "support/text.h"

namespace wowlua::syntax {
namespace {

// Past this, indentation is not repeated for each statement that is split off a line.
constexpr size_t kLongestIndent = 200;

std::string& spare_buffer() {
  thread_local std::string buffer;
  return buffer;
}

}  // namespace

TokenWriter::TokenWriter(const Tree& tree, const PrintOptions& options)
    : tree_(tree),
      source_(tree.source),
      options_(options),
      copies_spaces_(!options.compact && options.line_mode != LineMode::Pretty),
      buffer_(std::exchange(spare_buffer(), {})),
      out_(buffer_.data()),
      limit_(out_ + buffer_.size()),
      cursor_(tree.line_starts[0]) {
  find_next_event();
}

void TokenWriter::grow(size_t size) {
  const size_t used = written();
  buffer_.resize(std::max(used + used / 2 + size, source_.size()) + 64);
  out_ = buffer_.data() + used;
  limit_ = buffer_.data() + buffer_.size();
}

uint32_t TokenWriter::skip_trivia(uint32_t at) {
  const std::vector<Comment>& comments = tree_.comments;
  for (;; at = comments[skipped_comments_].end) {
    while (at < source_.size() && is_blank(source_[at])) ++at;
    if (!source_has("-", at)) return at;
    while (skipped_comments_ < comments.size() && comments[skipped_comments_].at < at) {
      ++skipped_comments_;
    }
    if (skipped_comments_ == comments.size() || comments[skipped_comments_].at != at) return at;
  }
}

void TokenWriter::find_next_event() {
  const std::vector<Comment>& comments = tree_.comments;
  while (next_comment_ < comments.size() && comments[next_comment_].removed) ++next_comment_;
  const size_t next_line = source_line_ + 1;
  next_event_ = next_line < tree_.line_starts.size() ? tree_.line_starts[next_line] : UINT32_MAX;
  if (next_comment_ < comments.size())
    next_event_ = std::min(next_event_, comments[next_comment_].at);
}

void TokenWriter::new_line() {
  write("\n");
  ++line_;
  line_start_ = written();
  line_mapped_ = in_comment_ = false;
}

void TokenWriter::write_indentation(bool new_source_line) {
  if (options_.line_mode == LineMode::Pretty) {
    for (uint32_t level = aligned_ ? 1 : 0; level <= depth_; ++level) write("  ");
    return;
  }
  if (options_.strip_whitespace) return;
  const std::string_view line = source_.substr(
      tree_.line_starts[source_line_], new_source_line ? std::string::npos : kLongestIndent);
  const std::string_view blanks = line.substr(0, line.find_first_not_of(" \t"));
  write(blanks);
  for (uint32_t level = source_line_depth_; level < depth_; ++level) {
    write(blanks.starts_with(' ') ? "    " : "\t");
  }
}

// Returns whether what comes next starts a line.
bool TokenWriter::move_to_line_of(uint32_t at, bool must_break, bool keeps_break) {
  const std::vector<uint32_t>& starts = tree_.line_starts;
  const uint32_t from = source_line_;
  while (source_line_ + 1 < starts.size() && starts[source_line_ + 1] <= at) ++source_line_;
  const bool moved = source_line_ > from;
  if (moved) source_line_depth_ = depth_;
  if (options_.line_mode == LineMode::Preserve) {
    if (in_comment_) new_line();
    while (line_ < source_line_) new_line();
  } else if (written() > line_start_ && (must_break || in_comment_ || (moved && keeps_break))) {
    new_line();
    if (options_.line_mode == LineMode::Pretty && source_line_ > from + 1) new_line();
  }
  if (written() > line_start_) return false;
  write_indentation(moved);
  return true;
}

bool TokenWriter::copy_blanks_before(uint32_t at) {
  uint32_t from = at;
  while (from > cursor_ && (source_[from - 1] == ' ' || source_[from - 1] == '\t')) --from;
  if (from == at) return false;
  write(source_.substr(from, at - from));
  return true;
}

// Every kind of line break comes out as LF, which is also how Lua reads those in a string.
void TokenWriter::write_lines(std::string_view text, bool is_code) {
  write(take_line(text));
  while (!text.empty()) {
    new_line();
    ++source_line_;
    if (is_code) add_mapping({.line = line_, .source_line = source_line_});
    write(take_line(text));
  }
  find_next_event();
}

void TokenWriter::put_comments_before(uint32_t at) {
  while (next_comment_ < tree_.comments.size() && tree_.comments[next_comment_].at < at) {
    const Comment& comment = tree_.comments[next_comment_++];
    if (!move_to_line_of(comment.at, false, true)) {
      const bool copies = copies_spaces_ && !options_.strip_whitespace;
      if (!copies || !copy_blanks_before(comment.at)) write(" ");
    }
    const std::string_view text = source_.substr(comment.at, comment.end - comment.at);
    write_lines(options_.strip_whitespace ? trim(text) : text, false);
    in_comment_ = !comment.block;
    skip_to(comment.end);
  }
}

void TokenWriter::place_slowly(char first, uint32_t at, uint32_t length) {
  put_comments_before(at);
  const bool keeps_break = !options_.strip_whitespace || options_.line_mode == LineMode::Pretty;
  if (!move_to_line_of(at, break_, keeps_break)) separate(first, at, length);
  if (!line_mapped_) add_mapping(mapping_of(at));
  break_ = false;
  find_next_event();
}

void TokenWriter::attach(std::string_view text, uint32_t at) {
  const bool in_place = at >= cursor_ && at < next_event_;
  if (in_place) {
    separate(text[0], at, 1);
    cursor_ = at + static_cast<uint32_t>(text.size());
  } else {
    separate(text[0], 0, 0);
  }
  write(text);
  synthetic_ = !in_place;
  space_ = false;
}

void TokenWriter::put_literal(const Node& literal) {
  const std::string_view text = tree_.text(literal);
  const uint32_t length =
      literal.has(kRespelled) ? tree_.spellings[literal.value].source_length : literal.value;
  place(text[0], literal.at, literal.has(kSynthetic) ? 0 : length);
  if (literal.has(kMultiline)) {
    write_lines(text, true);
  } else {
    write(text);
  }
  if (literal.kind == Kind::Number) fuses_with_ = kWord | kDot;
}

Mapping TokenWriter::mapping_of(uint32_t at) const {
  const std::vector<uint32_t>& starts = tree_.line_starts;
  const bool here = at >= starts[source_line_] &&
                    (source_line_ + 1 == starts.size() || at < starts[source_line_ + 1]);
  const uint32_t line = here ? source_line_ : tree_.line_of(at);
  return {.line = line_, .source_line = line, .source_column = at - tree_.line_starts[line]};
}

void TokenWriter::add_mapping(const Mapping& mapping) {
  if (has_pending_ && (pending_.line != mapping.line || pending_.column != mapping.column)) {
    mappings_.add(pending_);
  }
  pending_ = mapping;
  has_pending_ = line_mapped_ = true;
}

void TokenWriter::put_variable(const Node& node) {
  const SymbolId symbol = node.value;
  const NameId name = tree_.symbols[symbol].name;
  const NameId spelling = tree_.symbols[symbol].spelling;
  const std::string_view text = tree_.names[spelling];
  if (!node.has(kSynthetic)) {
    put(text, node.at, static_cast<uint32_t>(tree_.names[name].size()));
  } else {
    // A name of a merged declaration is written ahead of its place in the source.
    put(text, node.kind == Kind::Declare ? std::min(node.at, cursor_) : node.at, 0);
  }
  if (spelling == name) return;
  rename_of_symbol_.resize(tree_.symbols.size(), -1);
  int32_t& rename = rename_of_symbol_[symbol];
  if (rename < 0) {
    const auto [entry, added] = rename_of_pair_.try_emplace(uint64_t{name} << 32 | spelling,
                                                            static_cast<int32_t>(renames_.size()));
    rename = entry->second;
    if (added) {
      renames_.push_back({std::string(tree_.names[name]), std::string(text)});
      last_line_of_rename_.push_back(UINT32_MAX);
    }
  }
  if (std::exchange(last_line_of_rename_[static_cast<size_t>(rename)], line_) == line_) return;
  Mapping mapping = mapping_of(node.at);
  mapping.column = static_cast<uint32_t>(written() - line_start_ - text.size());
  mapping.name = rename;
  add_mapping(mapping);
}

void TokenWriter::finish(std::string& text, FileMap& map) {
  constexpr size_t kMostKept = size_t{1} << 20;
  aligned_ = true;
  put_comments_before(UINT32_MAX);
  if (written() > line_start_) new_line();
  while (options_.line_mode == LineMode::Preserve && line_ + 1 < tree_.line_starts.size())
    new_line();
  if (has_pending_) mappings_.add(pending_);
  text.assign(buffer_.data(), written());
  map = {mappings_.finish(), std::move(renames_)};
  if (buffer_.size() <= kMostKept) spare_buffer() = std::move(buffer_);
}

}  // namespace wowlua::syntax
