#include <algorithm>

#include "order/lua_usage.h"
#include "syntax/literals.h"

// The part of LuaUsage that reads expressions, and tells a test from a use.
namespace wowlua {
namespace {

constexpr size_t kInheritedGuards = 8;
constexpr size_t kLongestKey = 64;
constexpr size_t kMostListedStrings = 64;  // a longer list is data rather than names

bool looks_like_key(std::string_view text) {
  return !text.empty() && text.size() <= kLongestKey && std::ranges::all_of(text, [](char c) {
    return is_word_byte(c) || c == '-' || c == '.' || c == '/';
  });
}

}  // namespace

// Leaves in guards_ the paths that exist if the value is true.
LuaUsage::Operand LuaUsage::evaluate(NodeId id) {
  if (!leans_left(tree_[id].kind)) return primary(id);
  const size_t base = spine_.size();
  const size_t guards = guards_.size();
  for (; leans_left(tree_[id].kind); id = tree_[id].first) spine_.push_back(id);
  Operand value = primary(id);
  while (spine_.size() > base) {
    id = spine_.back();
    spine_.pop_back();
    if (tree_[id].kind == Kind::Binary) {
      value = binary(id, value, guards);
    } else if (tree_[id].kind == Kind::Call) {
      value = call(id, value);
    } else if (tree_[id].kind != Kind::Index) {
      value = member(value, word(tree_[id].value));
    } else {
      use(value);
      const TermId table = term_of(value);
      const TermId term = draft_.index(table, key_term(tree_.second(id)));
      const SummaryDraft::Term& link = draft_[term];
      // With no key to go by, it is one item out of many.
      value = link.kind == TermKind::Field
                  ? member(value, link.index)
                  : place(term, value.unsure || (link.index == kNoTerm && table >= kFirstOwnTerm));
    }
  }
  return value;
}

LuaUsage::Operand LuaUsage::primary(NodeId id) {
  const Node& node = tree_[id];
  switch (node.kind) {
    case Kind::Variable: return variable(node.value);
    case Kind::Global:
      if (node.value == kSelf && self_ != kNoTerm) return {.term = self_};
      return place(draft_.field(kGlobalsTerm, word(node.value)), own_environment_);
    case Kind::String: return {.string = id};
    case Kind::Vararg: return {.term = function_ == 0 ? draft_.string(kAddonNameWord) : rest_};
    case Kind::Table: return constructor(id);
    case Kind::Paren: return evaluate(node.first);
    case Kind::Function: {
      const auto kept = static_cast<ptrdiff_t>(std::min(guards_.size(), kInheritedGuards));
      bodies_.push_back({id, draft_.function(), {guards_.end() - kept, guards_.end()}});
      return {.term = bodies_.back().function};
    }
    case Kind::Unary: {
      const size_t guards = guards_.size();
      Operand operand = evaluate(node.first);
      node.op == Op::Not ? test(operand) : use(operand);
      if (node.op == Op::Negate) operate(operand);
      drop_guards(guards);
      return {};
    }
    default: return {};
  }
}

// The first mention of a local decides whether the read that filled it was only a test.
LuaUsage::Operand LuaUsage::variable(SymbolId symbol) {
  Operand& local = locals_[symbol];
  Operand value = local;
  local.read = kNoTerm;
  if (value.imported) {
    const TermId parent = draft_[value.term].of;
    value.read = parent == kModulesTerm ? value.term : parent;
    value.when = certainty_of(value.term, value.unsure);
    value.imported = false;
  }
  return value;
}

LuaUsage::Operand LuaUsage::constructor(NodeId id) {
  const TermId table = draft_.make(TermKind::Table);
  size_t count = 0;
  for (const NodeId item : tree_.children(id)) {
    const Node& node = tree_[item];
    if (node.kind != Kind::NamedItem && node.kind != Kind::KeyedItem) {
      Operand value = used(item);
      // Rows of plain data lead nowhere, and there may be very many.
      if (draft_[value.term].kind == TermKind::Table && !draft_[value.term].has_values) continue;
      // One unknown value stands for the rest of the strings.
      if (value.string != 0 && ++count > kMostListedStrings) {
        value = {.result = count == kMostListedStrings + 1};
      }
      if (passed(value) != kNoTerm) {
        draft_.add(FactKind::Define, Certainty::Sure, draft_.index(table), value.term);
      }
      continue;
    }
    const bool named = node.kind == Kind::NamedItem;
    const TermId place =
        named ? draft_.field(table, word(node.value)) : draft_.index(table, key_term(node.first));
    const NodeId content = named ? node.first : tree_.second(item);
    const Operand value = used(content);
    if (tree_[content].kind == Kind::Nil) continue;
    if (draft_[place].kind == TermKind::Field) {
      name_function(value, kNoName, '.', draft_[place].index);
    } else if (draft_[value.term].kind == TermKind::Table && !draft_[value.term].has_values) {
      continue;
    }
    write(place, value, false);
  }
  return {.term = table};
}

LuaUsage::Operand LuaUsage::binary(NodeId id, Operand left, size_t guards) {
  const Op op = tree_[id].op;
  const NodeId second = tree_.second(id);
  if (op == Op::And || op == Op::Or) {
    test(left);
    if (op == Op::Or) drop_guards(guards);
    ++conditions_;
    Operand right = evaluate(second);
    --conditions_;
    right.imported = false;
    if (op == Op::And) return right;
    drop_guards(guards);
    const bool is_default = draft_[right.term].kind == TermKind::Table || right.result;
    if (term_of(left) == kNoTerm) {
      right.unsure = true;
      return right;
    }
    const bool left_is_path = draft_[left.term].of != kNoTerm;
    if (!(is_default && left_is_path) && !draft_[left.term].given && passed(right) != kNoTerm) {
      return {.term = either(left.term, right.term).term,
              .read = right.read,
              .when = right.when,
              .unsure = left.unsure || left_is_path};
    }
    return {.term = left.term,
            .read = right.read,
            .fallback = stored(right),
            .when = right.when,
            .unsure = left.unsure || !is_default};
  }
  const bool compares = op == Op::Equal || op == Op::NotEqual;
  if (compares && (tree_[second].kind == Kind::Nil || tree_[tree_[id].first].kind == Kind::Nil)) {
    if (tree_[second].kind != Kind::Nil) left = evaluate(second);
    test(left);
    if (op == Op::Equal) drop_guards(guards);
    return {};
  }
  use(left);
  const Operand right = used(second);
  // Lua asks a metamethod to compare only two tables.
  const bool is_order = op >= Op::Less && op <= Op::Equal;
  if (!is_order || (left.term != kNoTerm && right.term != kNoTerm)) {
    operate(left);
    operate(right);
  }
  // `type(X) == "table"` keeps the guard that the call made.
  if (op != Op::Equal || literal(second) == "nil") drop_guards(guards);
  return {};
}

LuaUsage::Operand LuaUsage::member(Operand object, NameId key) {
  use(object);
  const TermId term = draft_.field(term_of(object), key);
  // An export is there once its module has loaded.
  if (draft_[object.term].of == kModulesTerm) return {.term = term, .imported = object.imported};
  return place(term, object.unsure);
}

LuaUsage::Operand LuaUsage::place(TermId term, bool unsure) {
  Operand value{.term = term, .unsure = unsure};
  if (draft_[term].given) return value;
  if (draft_[term].of != kGlobalsTerm) draft_.add(FactKind::Read, Certainty::Unneeded, term);
  if (mention(term).written || is_guarded(term)) return value;
  mention(term).seen = true;
  value.read = term;
  value.when = certainty_of(term, unsure);
  return value;
}

TermId LuaUsage::key_term(NodeId key) {
  Operand value = used(key);
  return term_of(value);
}

LuaUsage::Operand LuaUsage::either(TermId first, TermId second) {
  const TermId local = draft_.make(TermKind::Local);
  for (const TermId value : {first, second}) {
    if (value != kNoTerm) draft_.add(FactKind::Assign, Certainty::Sure, local, value);
  }
  return {.term = local};
}

void LuaUsage::operate(const Operand& value) {
  Operand operand = value;
  if (stored(operand) != kNoTerm) draft_.add(FactKind::Operate, Certainty::Likely, operand.term);
}

LuaUsage::Operand LuaUsage::used(NodeId id) {
  const size_t guards = guards_.size();
  Operand value = evaluate(id);
  use(value);
  drop_guards(guards);
  return value;
}

void LuaUsage::use(Operand& value) {
  if (value.read != kNoTerm)
    draft_.add(FactKind::Read, value.when, std::exchange(value.read, kNoTerm));
}

void LuaUsage::test(Operand& value) {
  // What is looked up by a key may well be checked first, and then wanted.
  if (draft_[value.read].of == kModulesTerm || draft_[value.read].kind == TermKind::Index) {
    draft_.add(FactKind::Read, Certainty::Faint, value.read);
  } else if (value.read != kNoTerm) {
    mention(value.read).tested = true;
  }
  value.read = kNoTerm;
  if (draft_[value.term].kind < TermKind::Field) return;
  Mention& state = mention(value.term);
  state.tested = true;
  if (value.fallback != kNoTerm) return;
  ++state.guards;
  guards_.push_back(value.term);
}

TermId LuaUsage::term_of(Operand& value) {
  if (std::exchange(value.result, false)) {
    value.term = draft_.result_of(value.call, TermKind::Result);
  } else if (const auto text = literal(std::exchange(value.string, 0))) {
    value.term = draft_.string(*text);
  }
  return value.term;
}

// The term under which a value is followed into a call or a list, or none. Prose is left out, so
// that rewording a message leaves the summary as it is.
TermId LuaUsage::passed(Operand& value) {
  if (const auto text = literal(value.string); text && !looks_like_key(*text)) return kNoTerm;
  const TermId term = term_of(value);
  return draft_[term].given && term >= kFirstOwnTerm ? kNoTerm : term;
}

// The same for a field or a result, where strings are nearly always data.
TermId LuaUsage::stored(Operand& value) { return value.string != 0 ? kNoTerm : passed(value); }

bool LuaUsage::is_guarded(TermId term) {
  for (; !guards_.empty() && term >= kFirstOwnTerm; term = draft_[term].of) {
    if (mention(term).guards > 0) return true;
  }
  return false;
}

// Code that has tested a path, as in `if not X then return end`, may well cope without it.
Certainty LuaUsage::certainty_of(TermId term, bool unsure) {
  for (; !unsure && term >= kFirstOwnTerm; term = draft_[term].of) {
    const Mention& state = mention(term);
    if (state.written) break;
    unsure = state.tested || state.guards > 0;
  }
  if (unsure) return Certainty::Faint;
  return conditions_ > 0 || may_have_returned_ ? Certainty::Likely : Certainty::Sure;
}

void LuaUsage::drop_guards(size_t keep) {
  for (; guards_.size() > keep; guards_.pop_back()) --mention(guards_.back()).guards;
}

NameId LuaUsage::word(NameId name) { return shares_words_ ? name : draft_.word(tree_.names[name]); }

std::optional<std::string_view> LuaUsage::literal(NodeId id) {
  if (tree_[id].kind != Kind::String) return std::nullopt;
  return string_value(tree_.text(tree_[id]), buffer_);
}

}  // namespace wowlua
