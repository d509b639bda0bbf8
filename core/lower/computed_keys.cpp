#include "lower/computed_keys.h"

#include <optional>
#include <set>
#include <string>

#include "lower/analysis.h"
#include "support/text.h"

namespace wowlua::lower {
namespace {

// Whether the text starts with a number or a string without escapes, and then one of `closers`.
bool starts_with_plain_key(std::string_view text, std::string_view closers) {
  constexpr size_t kLongest = 200;
  text = trim(text.substr(0, kLongest));
  size_t end = text.find_first_not_of("0123456789");
  if (text.starts_with('"') || text.starts_with('\'')) {
    end = text.find_first_of(std::string{text[0], '\\'}, 1);
    if (end == text.npos || text[end++] == '\\') return false;
  }
  if (end == 0 || end == text.npos) return false;
  text = trim(text.substr(end));
  return !text.empty() && closers.contains(text[0]);
}

// The functions that take an object and a key.
bool may_pass_key(std::string_view text) {
  constexpr size_t kLongestObject = 200;
  bool found = false;
  for_each_word(text, [&](std::string_view word) {
    if (word != "rawget" && word != "rawset" && word != "hooksecurefunc" && word != "hook") return;
    const std::string_view rest =
        text.substr(static_cast<size_t>(word.data() - text.data()) + word.size());
    if (!rest.starts_with('(') || starts_with_plain_key(rest.substr(1), ",)")) return;
    const size_t comma = rest.substr(0, kLongestObject).find(',');
    found |= comma == rest.npos || !starts_with_plain_key(rest.substr(comma + 1), ",)");
  });
  return found;
}

class Keys {
 public:
  explicit Keys(const Analysis& analysis) : in_(analysis), tree_(analysis.tree) {
    for (NodeId id = 1; id < tree_.size(); ++id) {
      const Node& node = tree_[id];
      if (node.kind == Kind::NumericFor ||
          (node.kind == Kind::GenericFor && calls(tree_.after_names(id), "ipairs"))) {
        counters_.insert(tree_[node.first].value);
      }
    }
  }

  void note(MethodUse& use) const {
    for (NodeId id = 1; id < tree_.size(); ++id) {
      if (calls(id, "pairs") || calls(id, "next")) {
        // The loop sees the names themselves.
        const Export* item = in_.meaning(tree_.second(id)).item;
        use.pins_all |= item != nullptr && item->kind == Export::Kind::Class;
      }
      if (tree_[id].kind != Kind::Index || is_plain_table(tree_[id].first)) continue;
      const NodeId key = tree_.second(id);
      if (const std::optional<Value> known = in_.value_of(key)) {
        use.pinned.insert(known->text);
      } else {
        use.pins_all |= !is_number(key);
      }
    }
  }

 private:
  bool calls(NodeId id, std::string_view name) const {
    const Node& callee = tree_[tree_[id].first];
    return tree_[id].kind == Kind::Call && callee.kind == Kind::Global &&
           tree_.names[callee.value] == name;
  }

  bool is_fixed(const Node& node) const {
    return node.kind == Kind::Variable && tree_.symbols[node.value].writes == 0;
  }

  bool is_number(NodeId id) const {
    const Node& node = tree_[id];
    if (is_fixed(node)) return counters_.contains(node.value);
    return (node.kind == Kind::Unary || node.kind == Kind::Binary) && node.op >= Op::Add &&
           node.op != Op::Coalesce;
  }

  // A constructor, or a local that holds one. A metatable might lead from there to a class.
  bool is_plain_table(NodeId id) const {
    if (is_fixed(tree_[id])) id = in_.bindings[tree_[id].value].initial;
    return tree_[id].kind == Kind::Table && !tree_.names.contains("setmetatable") &&
           !tree_.names.contains("Mixin");
  }

  const Analysis& in_;
  const Tree& tree_;
  std::set<SymbolId> counters_;
};

}  // namespace

void note_computed_keys(const Analysis& analysis, MethodUse& use) {
  Keys(analysis).note(use);
  use.pins_all |= may_pass_key(analysis.tree.source);
}

bool may_compute_key(std::string_view text) {
  for (size_t at = text.find('['); at != text.npos; at = text.find('[', at + 1)) {
    const std::string_view before = trim(text.substr(0, at));
    const std::string_view rest = text.substr(at + 1);
    if (before.empty() || before.ends_with("<![CDATA") || rest.starts_with('[') ||
        rest.starts_with('=')) {
      continue;
    }
    const bool indexes =
        is_word_byte(before.back()) || std::string_view(")]}").contains(before.back());
    if (indexes && !starts_with_plain_key(rest, "]")) return true;
  }
  return may_pass_key(text);
}

}  // namespace wowlua::lower
