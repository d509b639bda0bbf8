#include "order/lua_usage.h"

#include <string>

namespace wowlua {

UsageSummary summarize(const Tree& tree) {
  SummaryDraft draft(&tree.names);
  LuaUsage(tree, draft, true).read(kNoTerm);
  return draft.finish();
}

LuaUsage::LuaUsage(const Tree& tree, SummaryDraft& draft, bool shares_words)
    : tree_(tree),
      draft_(draft),
      shares_words_(shares_words),
      locals_(tree.symbols.size()),
      shared_(tree.symbols.size()) {
  for (const Node& node : tree.nodes) {
    if (node.kind == Kind::Variable && node.has(kTarget) &&
        tree.function_at(node.at) != tree.symbols[node.value].function) {
      shared_[node.value] = true;
    }
  }
}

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
  uint32_t index = 0;
  for (const NodeId child : tree_.children(body.node)) {
    const Node& node = tree_[child];
    if (node.kind == Kind::Block) {
      block(child);
    } else if (node.kind == Kind::Vararg) {
      rest_ = draft_.parameter(body.function, index, TermKind::Rest);
    } else {
      bind(node.value, {.term = draft_.parameter(body.function, index++)}, true);
    }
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
    case Kind::Return: return_values(id); break;
    default: loop(id);
  }
}

void LuaUsage::return_values(NodeId id) {
  for (const NodeId child : tree_.children(id)) {
    Operand value = used(child);
    const bool is_first = child == tree_[id].first && !value.after_status;
    if (value.after_status) value = {.term = value.fallback};
    if (function_ == 0 || stored(value) == kNoTerm) continue;
    if (is_first) {
      draft_.add(FactKind::Return, Certainty::Sure, kNoTerm, value.term);
    } else {
      const SummaryDraft::Argument later{UsageFact::kLaterResults, value.term};
      draft_.add(FactKind::Return, Certainty::Sure, kNoTerm, kNoTerm, {&later, 1});
    }
  }
  may_have_returned_ = true;
}

// A `for` or a `repeat`.
void LuaUsage::loop(NodeId id) {
  TermId item = kNoTerm;  // of the table that it goes through
  for (const NodeId child : tree_.children(id)) {
    if (tree_[child].kind == Kind::Declare) continue;
    if (tree_[child].kind == Kind::Block) {
      for (NodeId name = tree_[id].first; tree_[name].kind == Kind::Declare;
           name = tree_[name].next) {
        const bool is_value = name == tree_.second(id);
        bind(tree_[name].value, {.term = is_value ? item : kNoTerm, .unsure = is_value}, true);
      }
      conditional_block(child);
      continue;
    }
    Operand value = used(child);
    if (tree_[id].kind != Kind::GenericFor || item != kNoTerm) continue;
    if (draft_[value.term].known == KnownCall::Iterates && tree_[child].next != 0 &&
        tree_[tree_[child].next].kind != Kind::Block) {  // `in next, t`
      item = draft_.index(used(tree_[child].next).term);
      read_now(item);
    } else if (value.after_status && value.call == 0) {
      item = value.fallback;
    } else if (term_of(value) != kNoTerm && !draft_[value.term].given) {
      // It is an iterator, or came from a function that returns `pairs(t)`.
      const TermId listed = value.call != 0 ? draft_.later_results_of(value.call) : kNoTerm;
      item =
          either(listed, draft_.later_results_of(record_call(value, FactKind::Call, {}).call)).term;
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
  size_t targets = 1;
  NodeId value = tree_.second(id);
  for (; value != 0 && is_target(value); value = tree_[value].next) ++targets;
  const NodeId first_value = value;
  const size_t start = operands_.size();
  const size_t guards = guards_.size();
  for (; value != 0; value = tree_[value].next) {
    operands_.push_back(evaluate(value));
    drop_guards(guards);
    const size_t given = operands_.size() - start;
    if (tree_[value].next == 0 && given < targets) push_later_values(value, targets - given);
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

// Adds up to `count` operands for what `last`, the end of a list, gives after its first value.
void LuaUsage::push_later_values(NodeId last, size_t count) {
  const Operand first = operands_.back();
  if (tree_[last].kind == Kind::Vararg && function_ == 0) {
    operands_.push_back({.term = kAddonTerm});
  } else if (tree_[last].kind == Kind::Vararg) {
    const SummaryDraft::Term rest = draft_[rest_];
    operands_.pop_back();
    for (uint32_t i = 0; i <= count; ++i) {
      operands_.push_back({.term = draft_.parameter(rest.scope, rest.index + i)});
    }
  } else if (tree_[last].kind == Kind::Call && first.after_status) {
    operands_.push_back({.term = first.fallback, .call = first.call, .result = first.call != 0});
  } else if (tree_[last].kind == Kind::Call && first.call != 0) {
    operands_.insert(operands_.end(), count, {.term = draft_.later_results_of(first.call)});
  }
}

void LuaUsage::bind(SymbolId symbol, Operand value, bool declares) {
  Operand& local = locals_[symbol];
  use(local);
  name_function(value, kNoName, '.', word(tree_.symbols[symbol].name));
  if (shared_[symbol]) {
    // Which function assigns it first is not known, so it holds all that any of them gives it.
    if (declares) local = {.term = draft_.make(TermKind::Local)};
    if (passed(value) != kNoTerm && local.term != kNoTerm) {
      draft_.add(FactKind::Assign, Certainty::Sure, local.term, value.term);
    }
    if (!declares) {
      use(value);
      return;
    }
    value = {.term = local.term, .read = value.read, .when = value.when};
  } else if (!declares && conditions_ > 0 && term_of(local) != kNoTerm &&
             local.term != value.term) {
    if (passed(value) == kNoTerm) {
      use(value);
      local.unsure = true;
      return;
    }
    value = {.term = either(local.term, value.term).term,
             .read = value.read,
             .when = value.when,
             .unsure = true};
  }
  if (value.imported && function_ == 0) {
    value.read = kNoTerm;
  } else {
    value.imported = false;
  }
  if (value.result) term_of(value);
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
    name_function(value, kNoName, '.', word(node.value));
    write(draft_.field(kGlobalsTerm, word(node.value)), value, own_environment_);
    return;
  }
  Operand object = used(node.first);
  term_of(object);
  if (node.kind == Kind::Index) {
    const TermId place = draft_.index(object.term, key_term(tree_.second(target)));
    // `to[key] = from[key]`, or the same in a loop over `from`, copies a mixin.
    const SummaryDraft::Term source = draft_[value.term];
    if (source.kind == TermKind::Index && draft_[place].kind == TermKind::Index &&
        source.index == draft_[place].index && source.of != object.term) {
      draft_.add(FactKind::Inherit, Certainty::Sure, object.term, source.of);
    }
    write(place, value, object.unsure);
    return;
  }
  const Node& owner = tree_[node.first];
  const bool has_name =
      owner.kind == Kind::Variable || owner.kind == Kind::Global || owner.kind == Kind::Field;
  NameId key = word(node.value);
  name_function(value, has_name ? word(tree_.name_of(owner)) : kNoName,
                node.kind == Kind::Method ? ':' : '.', key);
  if (object.accessors != kNoName) {
    key = draft_.word(std::string(draft_.text(object.accessors)).append(draft_.text(key)));
  }
  write(draft_.field(object.term, key), value,
        object.unsure && draft_[object.term].kind != TermKind::Table);
}

void LuaUsage::write(TermId term, Operand value, bool unsure) {
  if (draft_[term].kind != TermKind::Field && draft_[term].kind != TermKind::Index) return;
  const TermId source = value.term == term ? value.fallback : stored(value);
  Mention& state = mention(term);
  FactKind kind = state.tested ? FactKind::Default : FactKind::Define;
  // A hook keeps the game's function, and replaces it later.
  const bool hooks = state.saved && source != kNoTerm && draft_[source].kind != TermKind::Table;
  if ((state.seen || hooks) && !state.tested && !state.written) kind = FactKind::Update;
  state.written = kind != FactKind::Update && !unsure;
  draft_.add(kind, certainty_of(kNoTerm, unsure), term, source);
}

void LuaUsage::name_function(const Operand& function, NameId owner_name, char separator,
                             NameId key) {
  if (draft_[function.term].kind == TermKind::Function) {
    draft_.name(function.term, owner_name, separator, key);
  }
}

}  // namespace wowlua
