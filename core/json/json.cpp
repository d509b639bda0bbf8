#include "json/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "support/line_counter.h"
#include "support/text.h"

namespace wowlua::json {
namespace {

constexpr size_t kMaxDepth = 256;
constexpr size_t kLineWidth = 100;

// Builds the tree from the parser's events. They carry no positions, so it steps through the
// same tokens itself.
class TreeBuilder {
 public:
  TreeBuilder(std::string_view text, const std::string& file)
      : text_(text), file_(file), lines_(text) {}

  bool null() { return scalar(Json::of(Json::Kind::Null)); }
  bool boolean(bool value) { return scalar(Json(value)); }
  bool number_integer(int64_t value) { return number(static_cast<double>(value)); }
  bool number_unsigned(uint64_t value) { return number(static_cast<double>(value)); }
  bool number_float(double value, const std::string&) { return number(value); }
  bool string(const std::string& value) { return scalar(Json(value)); }
  static bool binary(const nlohmann::json::binary_t&) { return false; }
  bool start_object(size_t) { return open(Json::Kind::Object); }
  bool start_array(size_t) { return open(Json::Kind::Array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(const std::string& name) {
    key_ = name;
    key_span_ = next_token();
    if (!keys_.back().insert(name).second) fail(E4002, "`" + name + "` is set twice", key_span_);
    return true;
  }

  bool parse_error(size_t read, const std::string&, const std::exception& problem) {
    const size_t at = std::clamp(read == 0 ? 0 : read - 1, at_, text_.size());
    const std::string_view before = trim(text_.substr(0, at));
    const char found = at < text_.size() ? text_[at] : '\0';
    std::string_view reason = problem.what();
    const size_t dash = reason.find(" - ");
    reason.remove_prefix(dash != std::string_view::npos ? dash + 3 : reason.find("] ") + 2);
    std::string help;
    if ((found == '}' || found == ']') && before.ends_with(',')) help = "remove the last comma";
    if (found == '/') help = "JSON has no comments";
    if (found == '\'') help = "strings take double quotes";
    if (before.ends_with('\\')) help = "write `/` in a path, or double the backslash";
    if (reason.contains("UTF-8")) help = "save the file as UTF-8";
    // What the parser last read may be long, or not UTF-8.
    fail(E4001, "not valid JSON: " + std::string(reason.substr(0, reason.find("; last read"))),
         span(at, 1), help);
  }

  Json root;

 private:
  [[noreturn]] void fail(Code code, const std::string& message, Json::Span span,
                         const std::string& help = {}) const {
    throw Failure{diagnose(code, message, {file_, span.line, span.column, span.end_column}, help)};
  }

  Json::Span span(size_t at, size_t size) {
    const Place start = lines_.place(at);
    return {start.line, start.column, start.column + static_cast<uint32_t>(size)};
  }

  Json::Span next_token() {
    const size_t first = at_ = text_.find_first_not_of(" \t\r\n,:", at_);
    if (text_[at_] == '"') {
      for (++at_; text_[at_] != '"';) at_ += text_[at_] == '\\' ? 2 : 1;
      ++at_;
    } else if (std::string_view("{}[]").contains(text_[at_])) {
      ++at_;
    } else {
      at_ = std::min(text_.find_first_of(" \t\r\n,:{}[]\"", at_), text_.size());
    }
    token_ = text_.substr(first, at_ - first);
    return span(first, token_.size());
  }

  Json& place(Json value) {
    value.span = next_token();
    if (open_.empty()) return root = std::move(value);
    if (open_.back()->kind == Json::Kind::Object) {
      value.key = key_;
      value.key_span = key_span_;
    }
    return open_.back()->items.emplace_back(std::move(value));
  }

  bool scalar(Json value) { return static_cast<bool>(place(std::move(value))); }

  bool number(double value) {
    Json& placed = place(Json::of(Json::Kind::Number));
    placed.number = value;
    placed.text = token_;
    return true;
  }

  bool open(Json::Kind kind) {
    open_.push_back(&place(Json::of(kind)));
    keys_.emplace_back();
    if (open_.size() > kMaxDepth) {
      fail(E4001, "the JSON is nested deeper than the limit of 256 levels", open_.back()->span);
    }
    return true;
  }

  bool close() {
    next_token();
    open_.pop_back();
    keys_.pop_back();
    return true;
  }

  std::string_view text_;
  const std::string& file_;
  LineCounter lines_;
  size_t at_ = 0;
  std::string_view token_;
  std::string key_;
  Json::Span key_span_;
  std::vector<Json*> open_;
  std::vector<std::unordered_set<std::string>> keys_;
};

std::string quote(std::string_view text) { return nlohmann::json(text).dump(); }

std::string scalar_text(const Json& value) {
  if (value.kind == Json::Kind::String) return quote(value.text);
  return value.text.empty() ? "null" : value.text;
}

void write(const Json& value, const std::string& indent, std::string& out) {
  if (!value.is_container()) {
    out += scalar_text(value);
    return;
  }
  const bool object = value.kind == Json::Kind::Object;
  size_t width = indent.size() + value.key.size() + 4;
  for (const Json& item : value.items) {
    width += object || item.is_container() ? kLineWidth : item.text.size() + 4;
  }
  const bool one_line = value.items.empty() || width < kLineWidth;
  const std::string inner = indent + "  ";
  out += object ? '{' : '[';
  for (const Json& item : value.items) {
    if (&item != value.items.data()) out += one_line ? ", " : ",";
    if (!one_line) out += '\n' + inner;
    if (object) out += quote(item.key) + ": ";
    write(item, inner, out);
  }
  if (!one_line) out += '\n' + indent;
  out += object ? '}' : ']';
}

}  // namespace

Json Json::of(Kind kind) {
  Json value;
  value.kind = kind;
  return value;
}

const Json& Json::operator[](std::string_view name) const {
  static const Json absent;
  if (kind != Kind::Object) return absent;
  const auto found = std::ranges::find(items, name, &Json::key);
  return found == items.end() ? absent : *found;
}

std::string Json::text_or(std::string_view otherwise) const {
  return kind == Kind::String ? text : std::string(otherwise);
}

std::vector<std::string> Json::texts() const {
  return {std::from_range, std::views::transform(items, &Json::text)};
}

std::vector<std::string> Json::keys() const {
  return {std::from_range, std::views::transform(items, &Json::key)};
}

Json& Json::add(std::string_view name, Json value) {
  kind = Kind::Object;
  value.key = name;
  return items.emplace_back(std::move(value));
}

Json& Json::set(std::string_view name, Json value) {
  value.key = name;
  return member(name) = std::move(value);
}

Json& Json::member(std::string_view name) {
  const auto found = std::ranges::find(items, name, &Json::key);
  return found == items.end() ? add(name, object()) : *found;
}

void Json::merge(const Json& over) {
  if (!over) return;
  if (over.kind != Kind::Object) {
    *this = over;
    return;
  }
  if (kind != Kind::Object) items.clear();
  kind = Kind::Object;
  std::unordered_map<std::string, size_t> index;
  for (size_t i = 0; i < items.size(); ++i) index[items[i].key] = i;
  for (const Json& item : over.items) {
    const auto found = index.find(item.key);
    Json& target = found != index.end() ? items[found->second] : add(item.key, {});
    target.merge(item);
    if (item.kind == Kind::Null) target.kind = Kind::Absent;
  }
  std::erase_if(items, [](const Json& item) { return !item; });
}

Json parse_json(std::string_view bytes, const std::string& file) {
  const std::string_view text = without_bom(bytes);
  // The parser would skip this without a word, and the builder would then be out of step.
  if (text != without_bom(text))
    throw Failure{diagnose(E4001, "the file starts with two byte order marks", {file, 1, 1})};
  TreeBuilder builder(text, file);
  nlohmann::json::sax_parse(text, &builder);
  return std::move(builder.root);
}

std::string write_json(const Json& value) {
  std::string out;
  write(value, "", out);
  return out += '\n';
}

bool is_json_text(std::string_view text) {
  try {
    return !quote(text).empty();
  } catch (const nlohmann::json::type_error&) {
    return false;
  }
}

Place place_in(const std::string& file, const Json::Span& span) {
  if (span.line == 0) return {};
  return {file, span.line, span.column, span.end_column};
}

void Report::fail(Code code, std::string message, const Json::Span& span, std::string help) {
  diagnostics.push_back(diagnose(code, std::move(message), place(span), std::move(help)));
}

}  // namespace wowlua::json
