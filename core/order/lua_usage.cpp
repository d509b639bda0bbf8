#include "order/lua_usage.h"

#include <algorithm>

#include "syntax/literals.h"

namespace wowlua {
namespace {

using TermKind = UsageTerm::Kind;

constexpr size_t kInheritedGuards = 8;

}  // namespace

UsageSummary summarize(const Tree& tree) {
  SummaryDraft draft(&tree.names);
  LuaUsage(tree, draft, true).read(kNoTerm);
  return draft.finish();
}

LuaUsage::LuaUsage(const Tree& tree, SummaryDraft& draft, bool shares_words)
    : tree_(tree), draft_(draft), shares_words_(shares_words), locals_(tree.symbols.size()) {}

void LuaUsage::read(TermId function, TermId self) {
  const TermId outer = draft_.enter(function);
  self_ = self;
  block(tree_.root);
  finish_function();
  // Reading one body adds others.
  for (size_t i = 0; i < bodies_.size(); ++i) read_body(Body(std::move(bodies_[i])));
  draft_.enter(outer);
}

void LuaUsage::read_body(const Body& body) {
  draft_.enter(body.function);
  function_ = tree_[body.node].value;
  may_have_returned_ = false;
  guards_ = body.guards;
  for (const TermId guard : guards_) ++mention(guard).guards;
  const TermId owner = mention(body.function).owner;
  uint32_t index = 0;
  for (const NodeId child : tree_.children(body.node)) {
    if (tree_[child].kind == Kind::Block) block(child);
    if (tree_[child].kind != Kind::Declare) continue;
    const bool is_self = index == 0 && tree_.name_of(tree_[child]) == kSelf;
    locals_[tree_[child].value].term =
        is_self ? draft_.self(owner) : draft_.parameter(body.function, index);
    ++index;
  }
  finish_function();
}

void LuaUsage::finish_function() {
  for (const SymbolId symbol : holders_) {
    Operand& held = locals_[symbol];
    // A nil that nothing looks at does no harm.
    if (tree_.symbols[symbol].reads == 0) held.when = Certainty::Faint;
    use(held);
  }
  holders_.clear();
  drop_guards(0);
}

void LuaUsage::block(NodeId id) {
  const size_t guards = guards_.size();
  for (const NodeId child : tree_.children(id)) {
    statement(child);
    drop_guards(guards);
  }
}

void LuaUsage::conditional_block(NodeId id) {
  ++conditions_;
  block(id);
  --conditions_;
}

void LuaUsage::statement(NodeId id) {
  const Node& node = tree_[id];
  switch (node.kind) {
    case Kind::Local:
    case Kind::LocalFunction:
    case Kind::FunctionStatement:
    case Kind::Assign: assignment(id); break;
    case Kind::CallStatement: evaluate(node.first); break;
    case Kind::Do: block(node.first); break;
    case Kind::If:
    case Kind::While: branches(id); break;
    case Kind::Return:
      for (const NodeId child : tree_.children(id)) {
        const TermId value = used(child).term;
        const SummaryDraft::Term& term = draft_[value];
        if (child == node.first && function_ != 0 &&
            (term.kind == TermKind::Function ||
             (term.kind == TermKind::Table && term.has_code && !term.from_call))) {
          draft_.add(FactKind::Return, Certainty::Sure, kNoTerm, value);
        }
      }
      may_have_returned_ = true;
      break;
    default:  // the other loops
      for (const NodeId child : tree_.children(id)) {
        if (tree_[child].kind == Kind::Block) {
          conditional_block(child);
        } else if (tree_[child].kind != Kind::Declare) {
          used(child);
        }
      }
  }
}

// An `if`, or a `while`, which is shaped like one of its clauses.
void LuaUsage::branches(NodeId id) {
  const size_t guards = guards_.size();
  const uint32_t conditions = conditions_;
  const auto clause = [&](NodeId owner) {
    NodeId child = tree_[owner].first;
    if (tree_[child].kind != Kind::Block) {
      Operand condition = evaluate(child);
      test(condition);
      child = tree_[child].next;
    }
    conditions_ = conditions + 1;
    block(child);
    drop_guards(guards);
  };
  if (tree_[id].kind == Kind::While) {
    clause(id);
  } else {
    for (const NodeId child : tree_.children(id)) clause(child);
  }
  conditions_ = conditions;
}

void LuaUsage::assignment(NodeId id) {
  const auto is_target = [&](NodeId child) {
    return tree_[child].kind == Kind::Declare || tree_[child].has(kTarget);
  };
  NodeId value = tree_.second(id);
  while (value != 0 && is_target(value)) value = tree_[value].next;
  const NodeId first_value = value;
  const size_t start = operands_.size();
  const size_t guards = guards_.size();
  for (; value != 0; value = tree_[value].next) {
    operands_.push_back(evaluate(value));
    drop_guards(guards);
    if (tree_[value].kind == Kind::Vararg && tree_[value].next == 0 && function_ == 0) {
      operands_.push_back({.term = kAddonTerm});
    }
  }
  size_t next = start;
  value = first_value;
  for (NodeId target = tree_[id].first; target != first_value; target = tree_[target].next) {
    Operand given;
    if (next < operands_.size()) given = operands_[next++];
    const Kind kind = tree_[target].kind;
    if (tree_[value].kind == Kind::Nil && kind != Kind::Variable && kind != Kind::Declare) {
      // Clearing a name does not define it.
      for (const NodeId part : tree_.children(target)) used(part);
    } else {
      assign(target, given);
    }
    if (value != 0) value = tree_[value].next;
  }
  for (; next < operands_.size(); ++next) use(operands_[next]);
  operands_.resize(start);
}

void LuaUsage::bind(SymbolId symbol, Operand value, bool declares) {
  Operand& local = locals_[symbol];
  use(local);
  adopt(value, kNoTerm, kNoName, '.', word(tree_.symbols[symbol].name));
  const bool is_upvalue = tree_.symbols[symbol].function != function_;
  if (is_upvalue) use(value);
  if (!declares && (is_upvalue || conditions_ > 0)) {
    // Which of its values it has is now unknown. A table of our own is the one worth following.
    if (local.term != kNoTerm && (is_upvalue || value.term == kNoTerm)) {
      use(value);
      local.unsure = true;
      return;
    }
    value.unsure = value.unsure || local.term != kNoTerm;
  }
  if (value.imported && function_ == 0) {
    value.read = kNoTerm;
  } else {
    value.imported = false;
  }
  term_of(value);
  local = value;
  if (value.read != kNoTerm) holders_.push_back(symbol);
}

void LuaUsage::assign(NodeId target, Operand value) {
  const Node& node = tree_[target];
  if (draft_[value.read].of == kGlobalsTerm) {
    mention(value.read).saved |= function_ == 0;
    mention(value.read).copied = true;
  }
  if (node.kind == Kind::Declare || node.kind == Kind::Variable) {
    bind(node.value, value, node.kind == Kind::Declare);
    return;
  }
  use(value);
  if (node.kind == Kind::Global) {
    adopt(value, kNoTerm, kNoName, '.', word(node.value));
    write(draft_.field(kGlobalsTerm, word(node.value)), value, own_environment_);
    return;
  }
  Operand object = used(node.first);
  term_of(object);
  const NameId key = node.kind == Kind::Index
                         ? index_key(tree_.second(target), object, FactKind::ComputedWrite)
                         : word(node.value);
  const Node& owner = tree_[node.first];
  const bool has_name =
      owner.kind == Kind::Variable || owner.kind == Kind::Global || owner.kind == Kind::Field;
  if (key == kNoName) return;
  adopt(value, object.term, has_name ? word(tree_.name_of(owner)) : kNoName,
        node.kind == Kind::Method ? ':' : '.', key);
  write(draft_.field(object.term, key), value,
        object.unsure && draft_[object.term].kind != TermKind::Table);
}

void LuaUsage::write(TermId term, Operand value, bool unsure) {
  const SummaryDraft::Term target = draft_[term];
  if (target.kind != TermKind::Field) return;
  const bool untraceable = unsure || target.root == kNoTerm || target.via_self;
  if (untraceable || draft_[target.root].from_call) {
    draft_.add(FactKind::LooseWrite, Certainty::Sure, draft_.field(kNoTerm, target.index));
  }
  if (untraceable) return;
  TermId source = value.term == term ? value.fallback : term_of(value);
  if (value.unsure && draft_[source].kind == TermKind::Field) source = kNoTerm;
  if (draft_[source].root == kNoTerm || draft_[source].via_self ||
      draft_[source].kind == TermKind::Parameter) {
    source = kNoTerm;
  }
  Mention& state = mention(term);
  FactKind kind = state.tested ? FactKind::Default : FactKind::Define;
  // A hook keeps the game's function, and replaces it later.
  const bool hooks = state.saved && source != kNoTerm && draft_[source].kind != TermKind::Table;
  if ((state.seen || hooks) && !state.tested && !state.written) kind = FactKind::Update;
  state.written = kind != FactKind::Update;
  draft_.add(kind, certainty_of(kNoTerm, false), term, source);
}

// Gives a function that is being stored its name, and its `self`.
void LuaUsage::adopt(const Operand& function, TermId owner, NameId owner_name, char separator,
                     NameId key) {
  if (draft_[function.term].kind != TermKind::Function) return;
  draft_.name(function.term, owner_name, separator, key);
  if (TermId& known = mention(function.term).owner; known == kNoTerm) known = owner;
}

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
