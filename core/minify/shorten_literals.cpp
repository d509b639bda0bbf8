#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "minify/minify.h"
#include "minify/rewritable.h"
#include "syntax/literals.h"

namespace wowlua::minify {
namespace {

std::string shortest_number(double value) {
  // "d.ddde±xx", with the fewest digits that read back as `value`.
  std::array<char, 32> buffer{};
  char* start = buffer.data();
  char* end = std::to_chars(start, start + buffer.size(), value, std::chars_format::scientific).ptr;
  char* mark = std::find(start, end, 'e');
  std::string digits(start, mark);
  std::erase(digits, '.');
  int exponent = 0;
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);

  const int before_point = exponent + 1;
  const int zeros = before_point - static_cast<int>(digits.size());
  std::string scientific = digits + 'e' + std::to_string(zeros);
  if (zeros >= 0) {
    digits.append(static_cast<size_t>(zeros), '0');
  } else if (before_point > 0) {
    digits.insert(static_cast<size_t>(before_point), 1, '.');
  } else {
    digits = '.' + std::string(static_cast<size_t>(-before_point), '0') + digits;
  }
  return scientific.size() < digits.size() ? scientific : digits;
}

// Bytes outside ASCII stay escaped unless the source has some as they are: they may not be text.
std::string shortest_string(std::string_view value, bool raw_high_bytes) {
  const auto is_escaped = [&](char c) { return needs_escape(c, raw_high_bytes); };
  const char quote = std::ranges::count(value, '"') > std::ranges::count(value, '\'') ? '\'' : '"';
  std::string text = quote_string(value, raw_high_bytes, quote);
  if (value.size() + 4 < text.size() && std::ranges::none_of(value, is_escaped) &&
      !value.ends_with(']') && value.find("]]") == value.npos && value.find("[[") == value.npos) {
    return "[[" + std::string(value) + "]]";
  }
  return text;
}

void shorten_number(Tree& tree, Node& node) {
  const std::string_view text = tree.text(node);
  if (text.size() == 1 || (text.size() < 16 && text[0] != '0' && !text.ends_with("000") &&
                           std::ranges::all_of(text, is_digit))) {
    return;
  }
  const std::optional<double> value = number_value(text);
  if (!value) return;
  std::string shorter = shortest_number(*value);
  if (shorter.size() < text.size()) tree.respell(node, std::move(shorter));
}

void shorten_string(Tree& tree, Node& node) {
  const std::string_view text = tree.text(node);
  if (text[0] != '[' && !text.contains('\\')) return;
  std::string buffer;
  std::string shorter =
      shortest_string(string_value(text, buffer), std::ranges::any_of(text, is_high));
  if (shorter.size() < text.size()) tree.respell(node, std::move(shorter));
}

void shorten_key(Tree& tree, NodeId id) {
  Node& node = tree[id];
  if (node.kind != Kind::Index && node.kind != Kind::KeyedItem) return;
  const bool is_item = node.kind == Kind::KeyedItem;
  Node& key = tree[is_item ? node.first : tree.second(id)];
  if (key.kind != Kind::String) return;
  std::string buffer;
  const std::string_view name = string_value(tree.text(key), buffer);
  if (!is_identifier(name)) return;
  node.value = tree.names.intern_copy(name);
  node.kind = is_item ? Kind::NamedItem : Kind::Field;
  node.set(kSynthetic);
  (is_item ? node.first : tree[node.first].next) = key.next;
  key = {};
}

}  // namespace

void shorten_literals(Tree& tree, LineMode mode) {
  for_each_rewritable(tree, mode, [&](NodeId id) { shorten_key(tree, id); });
  for (Node& node : tree.nodes) {
    if (node.kind == Kind::Number) shorten_number(tree, node);
    if (node.kind == Kind::String && !(node.has(kMultiline) && mode == LineMode::Preserve)) {
      shorten_string(tree, node);
    }
  }
}

}  // namespace wowlua::minify
