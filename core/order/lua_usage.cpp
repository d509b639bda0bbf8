#include "order/lua_usage.h"

namespace wowlua {
namespace {

using TermKind = UsageTerm::Kind;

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

}  // namespace wowlua
