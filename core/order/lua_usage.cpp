#include "order/lua_usage.h"

#include <algorithm>
#include <format>
#include <string>

#include "syntax/literals.h"

namespace wowlua::order {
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

LuaUsage::Operand LuaUsage::call(NodeId id, Operand callee) {
  use(callee);
  term_of(callee);
  const KnownCall known = draft_[callee.term].known;
  const NodeId first = tree_.second(id);
  if (known == KnownCall::Type && first != 0 && tree_[first].next == 0) {
    Operand subject = evaluate(first);
    test(subject);
    return {};
  }
  const size_t start = operands_.size();
  for (NodeId child = first; child != 0; child = tree_[child].next) {
    operands_.push_back(used(child));
  }
  const CallSite site{first, tree_[tree_[id].first].kind == Kind::Method,
                      certainty_of(callee.term, callee.unsure),
                      std::span(operands_).subspan(start)};
  const Operand result =
      known > KnownCall::Table ? known_call(known, site) : method_call(callee, site);
  operands_.resize(start);
  return result;
}

bool LuaUsage::may_be_function(const Operand& value) const {
  const SummaryDraft::Term& term = draft_[value.term];
  return value.result ||
         (!term.given && term.kind != TermKind::Table && term.kind != TermKind::Text);
}

LuaUsage::Operand LuaUsage::record_call(Operand callee, FactKind kind,
                                        std::span<Operand> arguments) {
  term_of(callee);
  const bool is_nameless = draft_[callee.term].root == kNoTerm;
  arguments_.clear();
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    // A callee that we cannot even name matters only if it gets a callback.
    const TermKind given = draft_[arguments[i].term].kind;
    if (is_nameless && given != TermKind::Function && given != TermKind::Parameter) continue;
    if (const TermId term = passed(arguments[i])) arguments_.emplace_back(i + 1, term);
  }
  if (callee.term != kNoTerm && is_nameless && arguments_.empty()) return {.result = true};
  draft_.add(kind, certainty_of(callee.term, callee.unsure), callee.term, kNoTerm, arguments_);
  return {.call = draft_.fact_count(), .result = true};
}

void LuaUsage::read_now(TermId term, Certainty at_best) {
  Operand value = place(term, false);
  value.when = std::max(value.when, at_best);
  use(value);
}

LuaUsage::Operand LuaUsage::known_call(KnownCall known, const CallSite& site) {
  const std::span<Operand> all = site.arguments;
  const auto after = [&](size_t count) { return all.subspan(std::min(count, all.size())); };
  Operand first = all.empty() ? Operand{} : all[0];
  const Node& first_node = tree_[site.first_argument];
  const auto first_is = [&](std::string_view number) {
    return first_node.kind == Kind::Number && tree_.text(first_node) == number;
  };
  switch (known) {
    case KnownCall::Protected:
    case KnownCall::Handled: {
      if (!may_be_function(first)) return {};
      const std::span<Operand> rest = after(known == KnownCall::Handled ? 2 : 1);
      const CallSite inner{0, false, site.when, rest};
      Operand result = method_call(first, inner);
      return {.fallback = term_of(result), .after_status = true};
    }
    case KnownCall::Secure:
      if (first.string != 0) {
        first = {.term = draft_.index(kGlobalsTerm, term_of(first))};
        read_now(first.term);
      }
      return record_call(first, FactKind::Call, after(1));
    case KnownCall::CallsBack:
      for (const Operand& callback : after(1)) {
        if (!may_be_function(callback)) continue;
        Operand items[2];
        items[0].term = items[1].term = draft_.index(stored(first));
        record_call(callback, FactKind::Handover, items);
      }
      return {};
    case KnownCall::Prints:
      for (const Operand& value : all) operate(value);
      return {};
    case KnownCall::Hook: hook(all); return {};
    case KnownCall::Select:
      if (tree_[first_node.next].kind != Kind::Vararg || first.string != 0) return {};
      if (function_ != 0) return {.term = rest_, .unsure = true};
      return first_is("1") ? all[1] : Operand{.term = first_is("2") ? kAddonTerm : kNoTerm};
    case KnownCall::Measure:
      return all.size() > 2 ? record_call(all[2], FactKind::Call, after(3)) : Operand{};
    case KnownCall::Cast: return all.empty() ? first : all.back();
    case KnownCall::Wrap:
    case KnownCall::Assert: return first;
    case KnownCall::RunText: draft_.add(FactKind::RunText, site.when, kNoTerm); return {};
    case KnownCall::GetEnvironment:
      return {.term = first_is("0") || !own_environment_ ? kGlobalsTerm : kNoTerm};
    case KnownCall::SetEnvironment:
      if (!first_is("1")) return {};
      draft_.add(FactKind::SetEnvironment, site.when, kNoTerm);
      own_environment_ = own_environment_ || function_ == 0;
      return {};
    case KnownCall::SetMetatable:
      if (all.size() > 1 && stored(first) != kNoTerm) {
        draft_.add(FactKind::Metatable, Certainty::Sure, first.term, stored(all[1]));
      }
      return first;
    case KnownCall::Mixin: return mix(first, after(1));
    case KnownCall::CreateFromMixins: return mix({.term = draft_.make(TermKind::Table)}, all);
    case KnownCall::CreateAndInit: {
      const Operand made = mix({.term = draft_.make(TermKind::Table)}, {&first, 1});
      record_call({.term = draft_.field(made.term, "Init")}, FactKind::MethodCall, after(1));
      return made;
    }
    case KnownCall::CreateFrame: return create_frame(site, {.result = true});
    case KnownCall::CreateWidget: return create_frame(site, first);
    default:
      return known >= KnownCall::Module ? runtime_call(known, site) : table_call(known, site);
  }
}

// The known functions that only read or write a table, as an expression could.
LuaUsage::Operand LuaUsage::table_call(KnownCall known, const CallSite& site) {
  const std::span<Operand> all = site.arguments;
  if (all.empty()) return {};
  const auto key_in = [&](TermId table, size_t position) {
    return position < all.size() ? draft_.index(table, term_of(all[position])) : kNoTerm;
  };
  switch (known) {
    case KnownCall::Iterates:
    case KnownCall::Takes: {
      const TermId item = draft_.index(stored(all[0]));
      read_now(item, Certainty::Faint);
      if (known == KnownCall::Takes) return {.term = item, .unsure = true};
      return {.fallback = item, .after_status = true};
    }
    case KnownCall::Inserts:
      if (const TermId item = draft_.index(stored(all[0])); item != kNoTerm) {
        draft_.add(FactKind::Update, site.when, item, stored(all.back()));
      }
      return {};
    case KnownCall::RawGet: return place(key_in(stored(all[0]), 1), false);
    case KnownCall::GetGlobal: return place(key_in(kGlobalsTerm, 0), false);
    case KnownCall::RawSet: write(key_in(stored(all[0]), 1), all.back(), false); return all[0];
    case KnownCall::SetGlobal: write(key_in(kGlobalsTerm, 0), all.back(), false); return {};
    default: return {};
  }
}

// The arguments are an optional table, a key and the hook. The target has to exist, and whoever
// calls it from now on runs the hook too.
void LuaUsage::hook(std::span<Operand> arguments) {
  if (arguments.size() < 2) return;
  const bool has_table = arguments.size() > 2;
  const TermId table = has_table ? stored(arguments[0]) : kGlobalsTerm;
  const TermId target = draft_.index(table, term_of(arguments[has_table ? 1 : 0]));
  if (draft_[target].given) return;
  read_now(target, Certainty::Likely);
  draft_.add(FactKind::Update, Certainty::Likely, target, stored(arguments.back()));
}

LuaUsage::Operand LuaUsage::mix(Operand target, std::span<Operand> mixins) {
  if (stored(target) == kNoTerm) return target;
  for (Operand& mixin : mixins) {
    draft_.add(FactKind::Inherit, Certainty::Sure, target.term, stored(mixin));
    // It copies the fields that the mixin has by now, whichever files add them.
    read_now(draft_.index(stored(mixin)), Certainty::Faint);
  }
  return target;
}

LuaUsage::Operand LuaUsage::create_frame(const CallSite& site, Operand frame) {
  const std::span<Operand> all = site.arguments;
  if (const auto templates = literal(all.size() > 3 ? all[3].string : 0)) {
    draft_.instantiate(*templates, site.when, term_of(frame));
  }
  if (all.size() > 1 && passed(all[1]) != kNoTerm) {
    // A name that cannot be followed is no reason to warn, so it counts as unsure.
    const bool is_literal_name = draft_[all[1].term].kind == TermKind::Text;
    term_of(frame);
    write(draft_.index(kGlobalsTerm, all[1].term), frame, !is_literal_name);
  }
  return frame;
}

LuaUsage::Operand LuaUsage::runtime_call(KnownCall known, const CallSite& site) {
  const std::span<Operand> all = site.arguments;
  if (all.empty()) return {};
  if (known == KnownCall::Decorate || known == KnownCall::Register) {
    return decorate(all, known == KnownCall::Decorate);
  }
  if (known == KnownCall::Class) {
    const TermId table = draft_.make(TermKind::Table);
    draft_.add(FactKind::Class, Certainty::Sure, table);
    if (all.size() > 1) draft_.add(FactKind::Inherit, Certainty::Sure, table, stored(all[1]));
    return {.term = table};
  }
  if (known == KnownCall::Super) {
    // It has the base's members, and runs them on the instance.
    const TermId view = draft_.make(TermKind::Table);
    for (Operand& source : all)
      draft_.add(FactKind::Inherit, Certainty::Sure, view, stored(source));
    // A write to a table that goes nowhere would be dropped, but this one may run a setter.
    return either(view, kNoTerm);
  }
  if (known == KnownCall::Accessors) {
    const std::string prefix = std::format("<{}> ", literal(all.back().string).value_or(""));
    return {.term = stored(all[0]), .accessors = draft_.word(prefix)};
  }
  if (known == KnownCall::Runtime) {
    // The other helpers give back, or wrap, the table or function that they get.
    const auto kept = std::ranges::find_if(
        all, [&](const Operand& value) { return value.result || !draft_[value.term].given; });
    return kept != all.end() ? *kept : Operand{};
  }
  const auto id = literal(all[0].string);
  if (!id) return {};
  const TermId module = draft_.field(kModulesTerm, *id);
  if (known == KnownCall::Require) {
    draft_.require(*id);
    if (all.size() == 1) draft_.add(FactKind::Require, site.when, module);
    return {.term = module, .imported = true};
  }
  write(module, all.size() > 1 ? all[1] : Operand{.term = draft_.make(TermKind::Table)}, false);
  return {.term = module};
}

// The arguments are a value, its context and the decorators. One that `replaces` the value may
// call it or wrap it. The others register it for later, so they are not given it here, except
// for `@hook(...)`, whose target may be called at any time.
LuaUsage::Operand LuaUsage::decorate(std::span<Operand> arguments, bool replaces) {
  Operand value = arguments[0];
  for (size_t i = arguments.size(); i-- > 1;) {
    if (!may_be_function(arguments[i])) continue;
    const SummaryDraft::Term maker = draft_[draft_.callee_of(arguments[i].call)];
    const bool hooks = maker.kind == TermKind::Field && draft_.text(maker.index) == "hook";
    const Operand result =
        record_call(arguments[i], FactKind::Handover, {&value, replaces || hooks ? 1U : 0U});
    if (replaces && result.call != 0) {
      value = either(stored(value), draft_.result_of(result.call, TermKind::Local));
    }
  }
  return value;
}

LuaUsage::Operand LuaUsage::method_call(const Operand& callee, const CallSite& site) {
  using enum KnownMethod::Role;
  const SummaryDraft::Term target = draft_[callee.term];
  const KnownMethod known =
      target.kind == TermKind::Field ? known_method(draft_.text(target.index)) : KnownMethod{};
  const std::span<Operand> all = site.arguments;
  const FactKind call = site.method ? FactKind::MethodCall : FactKind::Call;
  const FactKind handover = site.method ? FactKind::MethodHandover : FactKind::Handover;
  switch (known.role) {
    case None: return record_call(callee, call, all);
    case SetsScript:
      if (site.method && all.size() == 2) {
        const std::string_view key = script_word(literal(all[0].string).value_or(""));
        if (!key.empty()) {
          draft_.add(FactKind::Update, site.when, draft_.field(target.of, key), stored(all[1]));
        }
      }
      [[fallthrough]];
    case Defers: return record_call(callee, call, {});
    case Hooks:
      if (site.method && !all.empty()) {
        const bool has_table = all[0].string == 0 && all.size() > 1;
        const TermId table = has_table ? stored(all[0]) : kGlobalsTerm;
        const TermId hooked = draft_.index(table, term_of(all[has_table ? 1 : 0]));
        if (draft_[hooked].kind == TermKind::Field) {
          read_now(hooked, Certainty::Likely);
          // The handler is a function, or else a method that by default has the target's name.
          const size_t position = has_table ? 2 : 1;
          TermId handler = position < all.size() ? term_of(all[position]) : kNoTerm;
          if (handler == kNoTerm) {
            handler = draft_.field(target.of, draft_[hooked].index);
          } else if (draft_[handler].kind == TermKind::Text) {
            handler = draft_.index(target.of, handler);
          }
          draft_.add(FactKind::Update, Certainty::Likely, hooked, handler);
        }
      }
      [[fallthrough]];
    case Keeps: return record_call(callee, handover, all);
    case FiresScript:
      record_call({.term = draft_.field(target.of, known.word), .unsure = true},
                  FactKind::MethodHandover, {});
      return record_call(callee, call, all);
    case NamesRegion: {
      const std::string name(literal(all.empty() ? 0 : all[0].string).value_or(""));
      Operand region = record_call(callee, call, all);
      if (is_identifier(name)) {
        term_of(region);
        write(draft_.field(kGlobalsTerm, name), region, false);
      }
      return region;
    }
    default: return registry_call(known, callee, site);
  }
}

// LibStub and the Ace libraries keep tables by name. Each such registry becomes a table under a
// made-up key, so that `NewModule("Bags")` defines a field and `GetModule("Bags")` reads it.
LuaUsage::Operand LuaUsage::registry_call(const KnownMethod& known, const Operand& callee,
                                          const CallSite& site) {
  using enum KnownMethod::Role;
  const FactKind kind = site.method ? FactKind::MethodCall : FactKind::Call;
  std::span<Operand> rest = site.arguments;
  const auto is_name = [&](const Operand& value) {
    return value.string != 0 || draft_[value.term].kind == TermKind::Text;
  };
  // A table may come first: `self` in a call with a dot, or the one that `NewAddon` is to use.
  TermId given = kNoTerm;
  if (rest.size() > 1 && !is_name(rest[0]) && is_name(rest[1]) &&
      (!site.method || known.word == "<addon>") && !rest[0].result &&
      draft_[rest[0].term].kind != TermKind::Parameter) {
    given = stored(rest[0]);
    rest = rest.subspan(1);
  }
  if (rest.empty()) return record_call(callee, kind, site.arguments);
  const bool is_child = known.role == CreatesChild || known.role == FetchesChild;
  const TermId receiver = given != kNoTerm ? given : draft_[callee.term].of;
  const TermId registry = draft_.field(is_child ? receiver : kGlobalsTerm, known.word);
  const TermId entry = draft_.index(registry, term_of(rest[0]));
  Operand result = record_call(callee, kind, site.arguments);
  if (draft_[entry].given) return result;

  if (known.role == Fetches || known.role == FetchesChild) {
    // A second argument asks for nil rather than an error.
    read_now(entry, rest.size() > 1 ? Certainty::Faint : Certainty::Likely);
    // Each translation adds its own strings to the one table.
    if (known.word == kLocalesWord) read_now(draft_.index(entry), Certainty::Faint);
    return either(entry, draft_.result_of(result.call, TermKind::Local));
  }
  draft_.add(FactKind::Default, Certainty::Sure, registry, draft_.make(TermKind::Table));
  if (given != kNoTerm && site.method) result = {.term = given};
  if (known.word == kLocalesWord) result = {.term = draft_.make(TermKind::Table)};
  draft_.add(FactKind::Default, certainty_of(kNoTerm, false), entry, term_of(result));
  // The other arguments are libraries to embed, and tables to start from.
  for (Operand& extra : rest.subspan(1)) {
    if (!is_name(extra)) {
      draft_.add(FactKind::Inherit, Certainty::Sure, result.term, stored(extra));
    } else if (known.word != kLocalesWord) {
      const TermId libraries = draft_.field(kGlobalsTerm, kLibrariesWord);
      read_now(draft_.index(libraries, term_of(extra)), Certainty::Likely);
    }
  }
  return {.term = result.term};
}

}  // namespace wowlua::order
