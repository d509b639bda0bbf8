#include <algorithm>

#include "order/lua_usage.h"
#include "syntax/literals.h"

// The part of LuaUsage that reads expressions, and tells a test from a use.
namespace wowlua {
namespace {

using TermKind = UsageTerm::Kind;

constexpr size_t kInheritedGuards = 8;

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
    } else if (const NameId key = index_key(tree_.second(id), value, FactKind::ComputedRead);
               key != kNoName) {
      value = member(value, key);
    } else {
      use(value);
      value = {};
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
  const TermId table = draft_.table();
  for (const NodeId item : tree_.children(id)) {
    const Node& node = tree_[item];
    if (is_literal(node.kind)) continue;
    if (node.kind != Kind::NamedItem && node.kind != Kind::KeyedItem) {
      used(item);
      continue;
    }
    const bool named = node.kind == Kind::NamedItem;
    const NameId key =
        named ? word(node.value) : index_key(node.first, {}, FactKind::ComputedWrite);
    const NodeId content = named ? node.first : tree_.second(item);
    const Operand value = used(content);
    if (key == kNoName || tree_[content].kind == Kind::Nil) continue;
    adopt(value, table, kNoName, '.', key);
    write(draft_.field(table, key), value, false);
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
    if (left.term == kNoTerm) {
      right.unsure = true;
      return right;
    }
    return {.term = left.term,
            .read = right.read,
            .fallback = term_of(right),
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
  used(second);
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
  if (draft_[term].given || mention(term).written || is_guarded(term)) return value;
  mention(term).seen = true;
  value.read = term;
  value.when = certainty_of(term, unsure);
  // `self` may be an instance that has the field for itself.
  if (draft_[term].via_self) value.when = std::max(value.when, Certainty::Likely);
  return value;
}

// kNoName unless the key is a string.
NameId LuaUsage::index_key(NodeId key, const Operand& object, FactKind computed) {
  if (const auto text = literal(key)) return draft_.word(*text);
  if (is_literal(tree_[key].kind)) return kNoName;
  used(key);
  const SummaryDraft::Term& table = draft_[object.term];
  const bool holds_names = object.term == kGlobalsTerm || object.term == kAddonTerm;
  if (holds_names || (computed == FactKind::ComputedWrite && table.root != kNoTerm &&
                      table.kind != TermKind::Parameter)) {
    draft_.add(computed, certainty_of(kNoTerm, object.unsure), object.term);
  }
  return kNoName;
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
  if (draft_[value.read].of == kModulesTerm) {
    draft_.add(FactKind::Read, Certainty::Faint, value.read);
  } else if (value.read != kNoTerm) {
    mention(value.read).tested = true;
  }
  value.read = kNoTerm;
  if (draft_[value.term].kind != TermKind::Field) return;
  Mention& state = mention(value.term);
  state.tested = true;
  if (value.fallback != kNoTerm) return;
  ++state.guards;
  guards_.push_back(value.term);
}

TermId LuaUsage::term_of(Operand& value) {
  if (std::exchange(value.result, false)) {
    value.term = draft_.table();
    draft_.add(FactKind::ResultOf, Certainty::Sure, value.term, value.callee);
  }
  return value.term;
}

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
