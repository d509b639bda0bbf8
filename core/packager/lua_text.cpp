#include "packager/lua_text.h"

#include <algorithm>
#include <format>

#include "support/text.h"
#include "syntax/literals.h"

namespace wowlua::packager {
namespace {

// The end of the long bracket that opens at `at`; 0 if none does.
size_t long_bracket_end(std::string_view text, size_t at) {
  if (at >= text.size() || text[at] != '[') return 0;
  const size_t second = text.find_first_not_of('=', at + 1);
  if (second == kNotFound || text[second] != '[') return 0;
  const std::string closer = ']' + std::string(second - at - 1, '=') + ']';
  const size_t close = text.find(closer, second);
  return close == kNotFound ? text.size() : close + closer.size();
}

// Unlike quote_string(), for a part of a string, whichever quote encloses it and whatever follows.
std::string escape(std::string_view value) {
  std::string text;
  for (const char c : value) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\'' || c == '\\') text += '\\';
    text += byte < ' ' ? std::format("\\{:03}", byte) : std::string{c};
  }
  return text;
}

// `1234`, `1.2` or `v1.2.3`.
bool is_plain_version(std::string_view value) {
  if (value.starts_with('v')) value.remove_prefix(1);
  return !value.empty() && value.find_first_not_of("0123456789.") == kNotFound &&
         !value.starts_with('.') && !value.ends_with('.') && !value.contains("..");
}

}  // namespace

void LuaStrings::advance() {
  begin_ = end_;
  const char first = text_[begin_];
  if (text_.substr(begin_).starts_with("--")) {
    kind_ = Kind::Comment;
    end_ = long_bracket_end(text_, begin_ + 2);
    if (end_ == 0) end_ = text_.find_first_of("\r\n", begin_);
  } else if (first == '"' || first == '\'') {
    kind_ = Kind::Quoted;
    for (++end_; end_ < text_.size() && text_[end_] != first && text_[end_] != '\n'; ++end_) {
      if (text_[end_] == '\\') end_ += text_.substr(end_ + 1).starts_with("\r\n") ? 2U : 1U;
    }
    ++end_;
  } else if ((end_ = long_bracket_end(text_, begin_)) != 0) {
    kind_ = Kind::Long;
  } else {
    kind_ = Kind::Code;
    end_ = text_.find_first_of("-\"'[", begin_ + 1);
  }
  end_ = std::min(end_, text_.size());
}

LuaStrings::Kind LuaStrings::kind_at(size_t position) {
  while (end_ <= position) advance();
  return kind_;
}

bool LuaStrings::holds(size_t position) {
  return kind_at(position) == Kind::Quoted || kind_ == Kind::Long;
}

void LuaStrings::move_comment_end(size_t begin, size_t end) {
  if (kind_at(begin) == Kind::Comment && begin_ == begin) end_ = end;
}

std::optional<std::string> LuaStrings::fit(std::string_view value, size_t position) {
  if (is_quoted(position)) return escape(value);
  if (kind_ == Kind::Code && !is_plain_version(value)) return std::nullopt;
  // No bracket of the value may join another, or what stands beside it, to open or close a long
  // string or comment, or to close CDATA.
  const auto may_join = [](char first, char second) {
    return (first == '[' && (second == '[' || second == '=')) ||
           (first == ']' && (second == ']' || second == '=' || second == '>'));
  };
  const char before = position == 0 ? ' ' : text_[position - 1];
  std::string text;
  if (!value.empty() && (may_join(before, value[0]) || (before == '=' && value[0] == ']')))
    text += ' ';
  for (size_t i = 0; i < value.size(); ++i) {
    text += value[i];
    if (may_join(value[i], i + 1 < value.size() ? value[i + 1] : '=')) text += ' ';
  }
  return text;
}

std::string LuaStrings::on_one_line() {
  std::string line;
  std::string buffer;
  while (end_ < text_.size()) {
    advance();
    const std::string_view part = text_.substr(begin_, end_ - begin_);
    const bool breaks = part.find_first_of("\r\n") != kNotFound;
    const bool whole =
        part.size() > 3 && part.back() == (kind_ == Kind::Long ? ']' : part[0]) &&
        (kind_ != Kind::Long || long_bracket_end(std::string(part) + ' ', 0) == part.size());
    if (kind_ == Kind::Comment) {
      line += ' ';
    } else if (kind_ != Kind::Code && breaks && whole) {
      line += syntax::quote_string(syntax::string_value(part, buffer));
    } else {
      std::ranges::replace_copy_if(
          part, std::back_inserter(line), [](char c) { return c == '\r' || c == '\n'; }, ' ');
    }
  }
  return line;
}

}  // namespace wowlua::packager
