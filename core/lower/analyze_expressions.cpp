
#include <algorithm>
#include <utility>

#include "lower/analyzer.h"
#include "lower/constants.h"
#include "syntax/operators.h"

namespace wowlua::lowering {

void Analyzer::expression(NodeId id) {
  reference(id);
  settle(id);
}

void Analyzer::reference(NodeId id) {
  const size_t base = spine_.size();
  for (; leans_left(tree_[id].kind); id = tree_[id].first) spine_.push_back(id);
  leftmost(id);
  for (;;) {
    if (tree_[id].has(kCast)) {
      facts_[id].set(kRewritten);
      check_cast(id);
    }
    if (spine_.size() == base) return;
    id = spine_.back();
    spine_.pop_back();
    if (tree_[id].kind == Kind::Binary) {
      binary(id);
    } else {
      link(id);
    }
  }
}

void Analyzer::leftmost(NodeId id) {
  const Node& node = tree_[id];
  switch (node.kind) {
    case Kind::Global: return name(id);
    case Kind::Function: {
      const NodeId name = assigned_.first == id ? assigned_.second : 0;
      instrument(id, name, nullptr);
      return function(id, name);
    }
    case Kind::Table: return table(id);
    case Kind::Template: return backtick_string(id);
    case Kind::Vararg: return;
    case Kind::Paren:
    case Kind::Unary: {
      expression(node.first);
      const Fact inner = facts_[node.first];
      facts_[id].weight = inner.weight;
      facts_[id].set(inner.traits & (kRewritten | kPreceded | kBuildTime));
      if (node.kind == Kind::Paren) facts_[id].set(inner.traits & kInert);
      if (node.op == Op::BitNot) facts_[id].set(kRewritten);
      return fold_operation(id);
    }
    default: facts_[id].set(node.has(kRespelled) ? kInert | kRewritten : kInert);
  }
}

void Analyzer::gather(Operands& operands, NodeId id) {
  Fact& fact = facts_[id];
  if (fact.has(kPreceded)) {
    const uint32_t weight = operands.fact.weight + operands.unsaved + fact.weight;
    const bool is_first = weight == fact.weight;
    if (weight > kMostTemporaries && !is_first && !tree_[id].has(kTarget)) {
      fact.set(kEnclosed);
    } else {
      operands.fact.set(kPreceded);
      operands.fact.weight = static_cast<uint8_t>(std::min(weight, 2 * kMostTemporaries));
      operands.unsaved = 0;
    }
  }
  operands.fact.set(fact.traits & kRewritten);
  operands.inert &= fact.has(kInert);
  if (!is_literal(tree_[id].kind) || tree_[id].has(kMultiline)) ++operands.unsaved;
}

void Analyzer::values(Operands& operands, NodeId first) {
  for (NodeId id = first; id != 0 && tree_[id].kind != Kind::Block; id = tree_[id].next) {
    expression(id);
    gather(operands, id);
  }
}

void Analyzer::table(NodeId id) {
  Operands operands;
  for (const NodeId item : tree_.children(id)) {
    const Node& node = tree_[item];
    if (node.kind != Kind::NamedItem && node.kind != Kind::KeyedItem) {
      expression(item);
      gather(operands, item);
      continue;
    }
    values(operands, node.first);
    if (node.kind == Kind::KeyedItem && operands.inert) {
      const Value* key = constant(node.first);
      operands.inert = key != nullptr && key->type != Value::Type::Nil;
    }
  }
  facts_[id] = operands.fact;
  if (operands.inert) facts_[id].set(kInert);
}

void Analyzer::backtick_string(NodeId id) {
  Operands operands;
  std::string text;
  bool known = true;
  bool undecided = false;
  for (const NodeId part : tree_.children(id)) {
    expression(part);
    gather(operands, part);
    operands.fact.set(facts_[part].traits & kBuildTime);
    const Value* value = constant(part);
    undecided |= is(part) == Is::Undecided;
    known = known && may_be_constant(part) && (value != nullptr || undecided) &&
            text.size() <= kLongestConstant;
    if (known && value != nullptr) text += display(*value);
  }
  facts_[id] = operands.fact;
  facts_[id].set(kRewritten);
  if (known && undecided) facts_[id].meaning = kUndecided;
  if (known && !undecided) make_constant(id, Value::of(std::move(text)));
}

bool Analyzer::may_be_constant(NodeId id) const {
  return is_literal(tree_[id].kind) || is(id) == Is::Constant || is(id) == Is::Undecided;
}

const Value* Analyzer::constant(NodeId id) {
  if (facts_[id].meaning == 0 && is_literal(tree_[id].kind)) {
    if (auto value = literal_value(tree_, tree_[id])) make_constant(id, std::move(*value));
  }
  return out_.folded(id);
}

void Analyzer::make_constant(NodeId id, Value value) {
  facts_[id].meaning = add({Is::Constant, std::move(value)});
  facts_[id].set(kInert);
  facts_[id].clear(kPreceded);
}

void Analyzer::fold_operation(NodeId id) {
  const Node& node = tree_[id];
  const NodeId last = node.kind == Kind::Binary ? tree_.second(id) : node.first;
  if (!may_be_constant(node.first) || !may_be_constant(last)) return;
  if (is(node.first) == Is::Undecided || is(last) == Is::Undecided) {
    facts_[id].meaning = kUndecided;
    return;
  }
  const Value* left = constant(node.first);
  const Value* right = constant(last);
  if (left == nullptr || right == nullptr) return;
  std::optional<Value> value = node.kind == Kind::Paren ? *left : fold(node.op, *left, *right);
  if (value) make_constant(id, std::move(*value));
}

void Analyzer::binary(NodeId id) {
  const Op op = tree_[id].op;
  const NodeId left = tree_[id].first;
  const NodeId right = tree_[left].next;
  settle(left);
  const bool lazy = short_circuits(op);
  const Value* known =
      lazy && (facts_[left].has(kBuildTime) || op == Op::Coalesce) ? constant(left) : nullptr;
  if (known != nullptr && decides(op, *known)) {
    facts_[id].set(kRewritten | (facts_[left].traits & kBuildTime));
    return make_constant(id, *known);
  }
  expression(right);
  Fact& fact = facts_[id];
  if (lazy) {
    // The right side's temporaries end with its `if`.
    const Fact& other = facts_[right];
    fact.set((facts_[left].traits | other.traits) & (kRewritten | kPreceded));
    if (op == Op::Coalesce && known == nullptr) fact.set(kPreceded);
    fact.weight = std::max(facts_[left].weight, static_cast<uint8_t>(other.weight + 1));
    if (known != nullptr) fact.set(kRewritten | kForwards);
    if (is(left) == Is::Undecided) fact.meaning = kUndecided;
  } else {
    Operands operands;
    gather(operands, left);
    gather(operands, right);
    fact = operands.fact;
  }
  fact.set((facts_[left].traits | facts_[right].traits) & kBuildTime);
  if (op > Op::Length) fact.set(kRewritten);
  if (op == Op::Equal || op == Op::NotEqual) compare_flavor(id);
  if (op == Op::FloorDivide && !facts_[right].has(kInert)) fix_left_operand(left);
  fold_operation(id);
}

// Lua's own operators read a local on their left only after they have evaluated their right.
void Analyzer::fix_left_operand(NodeId id) {
  while (tree_[id].kind == Kind::Paren || facts_[id].has(kForwards)) {
    facts_[id].set(kRewritten);
    id = tree_[id].kind == Kind::Paren ? tree_[id].first : tree_.second(id);
  }
  if (tree_[id].kind == Kind::Variable && bindings_[tree_[id].value].role == Role::Local)
    facts_[id].set(kRewritten | kCopied);
}

void Analyzer::link(NodeId id) {
  const Node& node = tree_[id];
  const NodeId left = node.first;
  if (node.kind == Kind::Index) {
    expression(tree_[left].next);
    if (!scanning() && is_flavor(tree_[left].next, false)) flavor_uses_.push_back(id);
  }
  if (facts_[left].meaning != 0 && !node.has(kOptional) && fold_link(id)) return;
  if (facts_[left].has(kSuper)) super_link(id);
  if (node.kind != Kind::Call) {
    settle(left);
  } else if (!check_call(id)) {
    return;
  }
  Operands operands;
  gather(operands, left);
  if (node.kind == Kind::Index) gather(operands, tree_[left].next);
  if (node.kind == Kind::Call) {
    values(operands, tree_[left].next);
    claim(id);
  }
  Fact& fact = facts_[id] = operands.fact;
  if (node.has(kOptional) || facts_[left].has(kChained)) {
    fact.set(kRewritten | kPreceded | kChained);
    fact.weight = std::max<uint8_t>(fact.weight, 1);
  }
  if (node.kind == Kind::Index || node.kind == Kind::Call) return;
  if (node.kind == Kind::Field && is_marked_[node.value] && !fact.has(kChained)) find_marked(id);
  if (!scanning() && !out_.context->renames.empty() &&
      out_.context->renames.contains(std::string(name_of(id)))) {
    fact.set(kRewritten);
  }
}

// Settles the callee, and returns whether this build has the call.
bool Analyzer::check_call(NodeId id) {
  const NodeId callee = tree_[id].first;
  const Node& node = tree_[callee];
  if (is(callee) == Is::Library && !tree_[id].has(kOptional)) return library_call(id);
  const Export* item = facts_[callee].meaning != 0 ? out_.meaning(callee).item : nullptr;
  if (item != nullptr && item->debug_only && id == call_statement_) {
    if (item->stripped) {
      facts_[id].set(kDropped | kRewritten);
      return false;
    }
    facts_[callee].meaning = add({Is::Item});
  }
  settle(callee);
  if (node.kind == Kind::Field && facts_[node.first].meaning != 0 && name_of(callee) == "new") {
    item = out_.meaning(node.first).item;
  }
  if (item != nullptr && item->shape.is_abstract) {
    report("E3002", "an abstract class has no instances of its own", place(callee));
  }
  return true;
}

void Analyzer::function(NodeId id, NodeId name) {
  const NodeId outer = std::exchange(frame_.name, name != 0 ? name : frame_.name);
  if (frame_.function != 0 || in_until_ > 0) {
    function_body(id);
  } else {
    postponed_.push_back({id, newest(), frame_});
    facts_[id].set(kRewritten | kInert);
  }
  frame_.name = outer;
}

void Analyzer::function_body(NodeId id) {
  const Frame outer = frame_;
  const size_t mark = scope_.active().size();
  const bool is_member = outer.member != nullptr && outer.member->node == id && outer.function == 0;
  frame_.function = static_cast<FunctionId>(closures_.size());
  frame_.first_local = mark;
  frame_.loop = 0;
  closures_.push_back({outer.function});
  if (is_member && outer.member->form == Form::Field && !outer.member->has(dialect::kStatic)) {
    declare(frame_.self = new_symbol(kSelf));
    expression(id);
  } else {
    declare_names(id);
    NodeId body = tree_[id].first;
    bool rewritten = tree_[id].has(kCast) || out_.routines.contains(id);
    if (is_member && tree_[body].has(kImplicit)) frame_.self = tree_[body].value;
    for (; tree_[body].kind != Kind::Block; body = tree_[body].next) {
      if (tree_[body].kind == Kind::Declare) bindings_[tree_[body].value].unready = true;
    }
    if (is_member && outer.member->form == Form::Constructor) find_super_call(body);
    for (NodeId part = tree_[id].first; tree_[part].kind == Kind::Declare;
         part = tree_[part].next) {
      if (tree_[part].first != 0) expression(tree_[part].first);
      rewritten |= tree_[part].first != 0;
      bindings_[tree_[part].value].unready = false;
    }
    statements(body);
    facts_[id].clear(kRewritten);
    facts_[id].set(rewritten || facts_[body].has(kRewritten) ? kInert | kRewritten : kInert);
  }
  scope_.shrink(mark);
  frame_ = outer;
}

}  // namespace wowlua::lowering
