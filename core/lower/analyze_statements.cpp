
#include <algorithm>
#include <format>
#include <utility>

#include "lower/analyzer.h"
#include "lower/constants.h"

namespace wowlua::lowering {

// Leaves the scope open.
void Analyzer::statements(NodeId block) {
  const NodeId outer = std::exchange(block_, block);
  ++depth_;
  for (const NodeId id : tree_.children(block)) {
    statement(id);
    facts_[block].set(facts_[id].traits & kRewritten);
  }
  --depth_;
  block_ = outer;
}

void Analyzer::block(NodeId id) {
  const size_t mark = scope_.active().size();
  statements(id);
  scope_.shrink(mark);
}

void Analyzer::loop_body(NodeId id) {
  const NodeId outer = std::exchange(frame_.loop, id);
  statements(id);
  frame_.loop = outer;
}

void Analyzer::statement(NodeId id) {
  const Node& node = tree_[id];
  switch (node.kind) {
    case Kind::Local: return local(id);
    case Kind::Destructure: return destructuring(id);
    case Kind::Assign:
    case Kind::Compound: return assignment(id);
    case Kind::LocalFunction:
    case Kind::FunctionStatement:
      function_statement(id, node.at);
      if (tree_[node.first].kind == Kind::Global) mark_path(node.first, nullptr);
      instrument(tree_.second(id), node.first, nullptr);
      reflect(id, nullptr);
      function(tree_.second(id), node.first);
      return facts_[id].set(facts_[tree_.second(id)].traits & kRewritten);
    case Kind::If: return if_statement(id);
    case Kind::While:
    case Kind::NumericFor:
    case Kind::GenericFor: return for_statement(id);
    case Kind::Repeat: return repeat_statement(id);
    case Kind::Declared: return declaration(id);
    case Kind::Do: block(node.first); return facts_[id].set(facts_[node.first].traits);
    case Kind::CallStatement: return call_statement(id);
    case Kind::Return: {
      if (frame_.function == 0 && out_.syntax.is_module) {
        report("E1032", "a module cannot `return` outside a function", tree_.place(node.at, 6),
               "use `export`, or put the code under an `if`");
      }
      Operands operands;
      values(operands, node.first);
      facts_[id] = operands.fact;
      return;
    }
    default:
      facts_[frame_.loop].set(node.kind == Kind::Break ? kBreaks : kContinues);
      facts_[id].set(kRewritten);
  }
}

void Analyzer::call_statement(NodeId id) {
  const NodeId call = tree_[id].first;
  const NodeId outer = std::exchange(call_statement_, call);
  expression(call);
  call_statement_ = outer;
  facts_[id] = facts_[call];
  if (out_.folded(call) != nullptr) facts_[id].set(kDropped);
  if (frame_.before_super && id == plan(*frame_.member).super_call) {
    frame_.before_super = false;
    check_constructor_scope();
  }
}

void Analyzer::target(NodeId id) {
  reference(id);
  NodeId root = id;
  while (leans_left(tree_[root].kind)) root = tree_[root].first;
  if (facts_[id].has(kSuper)) report("E3040", "`super` cannot be assigned to", place(id));
  if (tree_[root].kind != Kind::Variable) return;
  const SymbolId symbol = tree_[root].value;
  const Binding& binding = bindings_[symbol];
  const Meaning& object = out_.meaning(root == id ? id : tree_[id].first);
  const bool is_enum = object.item != nullptr && object.item->kind == Export::Kind::Enum;
  const auto refuse = [&](const char* code, std::string_view what) {
    report(code, std::format("`{}` {} and cannot be assigned to", name_of(root), what), place(id));
  };
  if (binding.role == Role::Import && binding.import == UINT32_MAX) {
    refuse("E2010", "is build metadata");
  } else if (root == id ? binding.role == Role::Import : object.is == Is::Module) {
    refuse("E1010", "is imported");
  } else if (is_enum || (root == id && binding.role == Role::Const)) {
    refuse("E2010", is_enum ? "is an enum" : "is a constant");
  } else if (root == id && binding.exported) {
    refuse("E1010", "is exported");
  }
  if (root != id) return;
  use(symbol);
  ++tree_.symbols[symbol].writes;
  bindings_[symbol].assigned_elsewhere |= tree_.symbols[symbol].function != frame_.function;
}

void Analyzer::assigned_values(Operands& operands, NodeId statement, NodeId first) {
  const NodeId name = tree_[statement].first;
  if (tree_[name].next == first) assigned_ = {first, name};
  values(operands, first);
}

void Analyzer::assignment(NodeId id) {
  Operands operands;
  NodeId part = tree_[id].first;
  for (; tree_[part].has(kTarget); part = tree_[part].next) {
    target(part);
    gather(operands, part);
    ++operands.unsaved;
  }
  assigned_values(operands, id, part);
  facts_[id] = operands.fact;
  if (tree_[id].kind == Kind::Compound) facts_[id].set(kRewritten);
}

void Analyzer::local(NodeId id) {
  Operands operands;
  assigned_values(operands, id, tree_.after_names(id));
  facts_[id] = operands.fact;
  if (operands.inert) facts_[id].set(kInert);
  tree_.for_each_initialized(
      id, [&](SymbolId symbol, NodeId value) { bindings_[symbol].initial = value; });
  declare_names(id);
}

void Analyzer::destructuring(NodeId id) {
  expression(tree_.after_names(id));
  declare_names(id);
  for (NodeId name = tree_[id].first; tree_[name].kind == Kind::Declare; name = tree_[name].next) {
    if (tree_[name].first == 0) continue;
    expression(tree_[name].first);
    ++tree_.symbols[tree_[name].value].writes;
  }
  facts_[id].set(kRewritten);
}

// All but the function itself.
void Analyzer::function_statement(NodeId id, uint32_t start) {
  const NodeId path = tree_[id].first;
  if (tree_[id].kind == Kind::LocalFunction) {
    facts_[id].set(kInert);
    return declare_names(id);
  }
  if (is_hoisted_function(id)) {
    Binding& binding = bindings_[scope_.resolve(tree_[path].value)];
    facts_[id].set(kRewritten | kInert);
    if (binding.defined_at == UINT32_MAX) {
      binding.defined_at = start + 1;
      return name(path);
    }
  }
  target(path);
  facts_[id].set(facts_[path].traits & kRewritten);
}

void Analyzer::if_statement(NodeId id) {
  // Each such condition nests the rest of the chain one level deeper.
  constexpr int kMostPreceded = 8;
  int preceded = 0;
  bool decided = false;
  bool inert = true;
  for (const NodeId clause : tree_.children(id)) {
    const NodeId first = tree_[clause].first;
    const bool conditional = tree_[first].kind != Kind::Block;
    Fact& fact = facts_[clause];
    if (decided) {
      fact.set(kDropped | kRewritten);
    } else if (conditional) {
      expression(first);
      fact.set(facts_[first].traits & kRewritten);
      if (facts_[first].has(kPreceded) && ++preceded > kMostPreceded) facts_[first].set(kEnclosed);
      if (const Value* value = facts_[first].has(kBuildTime) ? constant(first) : nullptr) {
        decided = is_truthy(*value);
        fact.set(decided ? kCertain : kDropped);
      }
    }
    if (!fact.has(kDropped)) {
      const NodeId body = conditional ? tree_[first].next : first;
      block(body);
      fact.set(facts_[body].traits & kRewritten);
      inert = false;
    }
    facts_[id].set(fact.traits & kRewritten);
  }
  if (inert) facts_[id].set(kInert);
}

// A `while` too.
void Analyzer::for_statement(NodeId id) {
  Operands operands;
  NodeId body = tree_.after_names(id);
  values(operands, body);
  while (tree_[body].kind != Kind::Block) body = tree_[body].next;
  const size_t mark = scope_.active().size();
  declare_names(id);
  loop_body(body);
  scope_.shrink(mark);
  facts_[id] = operands.fact;
  facts_[id].set(facts_[body].traits & kRewritten);
}

void Analyzer::repeat_statement(NodeId id) {
  const NodeId body = tree_[id].first;
  const NodeId condition = tree_[body].next;
  const size_t mark = scope_.active().size();
  loop_body(body);
  const auto hide = [&](bool hidden) {
    for (size_t i = mark; i < scope_.active().size(); ++i) {
      bindings_[scope_.active()[i].symbol].hidden = hidden;
    }
  };
  const bool continues = facts_[body].has(kContinues);
  hide(continues);
  in_until_ += continues ? 1 : 0;
  expression(condition);
  in_until_ -= continues ? 1 : 0;
  hide(false);
  scope_.shrink(mark);
  facts_[id].set((facts_[body].traits | facts_[condition].traits) & kRewritten);
}

}  // namespace wowlua::lowering
