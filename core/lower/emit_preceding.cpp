// The statements that `?.` and `??` need ahead of the one that holds them. Whatever is evaluated
// before them is saved first, which keeps both the order and the lines.
#include <algorithm>

#include "lower/emitter.h"
#include "syntax/operators.h"

namespace wowlua::lowering {

std::vector<NodeId> Emitter::siblings(NodeId first) const {
  std::vector<NodeId> result;
  for (NodeId id = first; id != 0 && tree_[id].kind != Kind::Block; id = tree_[id].next) {
    if (tree_[id].kind == Kind::NamedItem || tree_[id].kind == Kind::KeyedItem) {
      for (const NodeId part : tree_.children(id)) result.push_back(part);
    } else {
      result.push_back(id);
    }
  }
  return result;
}

// Whether it may be written later, or twice, and be the same.
bool Emitter::is_stable(NodeId id) const {
  const Node& node = tree_[id];
  const Fact& fact = facts_[id];
  if (fact.temporary != 0 || node.kind == Kind::Vararg || fact.has(kSuper) ||
      in_.meaning(id).is == Meaning::Is::Redirected ||
      (fact.has(kRewritten) && in_.folded(id) != nullptr)) {
    return true;
  }
  if (node.kind != Kind::Variable) return is_literal(node.kind) && !node.has(kMultiline);
  return tree_.symbols[node.value].writes == 0 && !in_.bindings[node.value].lazy &&
         tree_.symbols[node.value].name != kArg;
}

void Emitter::hold(NodeId id, uint32_t& held) {
  if (facts_[id].temporary != 0) {
    held = facts_[id].temporary;
    return;
  }
  if (held == 0) out_.move_to(in_.start_of(id));
  out_.statement() << (held == 0 ? "local " : "");
  const uint32_t number = held != 0 ? held : new_temporary();
  out_ << temporary(number) << " = ";
  expression(id);
  out_.end_statement();
  out_.move_to(in_.end_of(id));
  facts_[id].temporary = held = number;
}

void Emitter::save(NodeId id) {
  uint32_t held = 0;
  if (!is_stable(id)) hold(id, held);
}

void Emitter::assign(std::string_view target, NodeId id) {
  const uint32_t outer = temporaries_;
  prepare(id);
  out_.move_to(in_.start_of(id));
  out_.statement() << target << " = ";
  expression(id);
  out_.end_statement();
  temporaries_ = outer;
}

void Emitter::fill_if_nil(std::string_view target, NodeId id) {
  out_.statement() << "if " << target << " == nil then";
  assign(target, id);
  out_.keyword("end").end_statement();
}

void Emitter::prepare(NodeId id) {
  if (!facts_[id].needs_statements()) return;
  const Node& node = tree_[id];
  if (leans_left(node.kind)) return prepare_chain(id, false);
  prepare_all(siblings(node.first), node.kind == Kind::Template);
}

void Emitter::prepare_all(const std::vector<NodeId>& operands, bool holes) {
  size_t count = operands.size();
  while (count > 0 && !facts_[operands[count - 1]].needs_statements()) --count;
  for (size_t i = 0; i < count; ++i) {
    const NodeId id = operands[i];
    prepare(id);
    if (i + 1 == count) break;
    if (!holes) {
      save(id);
    } else if (!is_literal(tree_[id].kind) || tree_[id].has(kMultiline)) {
      // `__tostring` runs in its turn too.
      const uint32_t number = new_temporary();
      out_.statement() << "local " << temporary(number) << " = ";
      hole(id);
      out_.end_statement();
      facts_[id].temporary = number;
      facts_[id].set(kStringified);
    }
  }
}

// Goes along operators and links from left to right, with the result so far in one temporary.
void Emitter::prepare_chain(NodeId top, bool is_statement) {
  std::vector<NodeId> links;
  NodeId id = top;
  for (; leans_left(tree_[id].kind) && facts_[id].needs_statements(); id = tree_[id].first) {
    links.push_back(id);
  }
  prepare(id);
  uint32_t held = 0;
  uint32_t guarded = 0;  // the temporary that an open `if` tests
  uint32_t outer = 0;
  const auto close_guard = [&](NodeId last, bool discard) {
    if (guarded == 0) return;
    if (discard) {
      out_.statement();
      expression(last);
    } else {
      held = guarded;
      hold(last, held);
    }
    out_.keyword("end").end_statement();
    temporaries_ = outer;
    guarded = 0;
  };
  std::ranges::reverse(links);
  for (const NodeId link : links) {
    const Node& node = tree_[link];
    if (node.kind == Kind::Binary || node.has(kOptional)) close_guard(node.first, false);
    if (node.has(kOptional)) {
      hold(node.first, held);
      out_.move_to(node.at);
      out_.statement() << "if " << temporary(held) << " ~= nil then";
      guarded = held;
      outer = temporaries_;
    }
    if (node.kind == Kind::Binary && short_circuits(node.op)) {
      prepare_short_circuit(link, held);
    } else if (node.kind != Kind::Field && node.kind != Kind::Method) {
      prepare_operands(link, held);
    }
  }
  close_guard(top, is_statement);
}

void Emitter::prepare_short_circuit(NodeId id, uint32_t& held) {
  const Node& node = tree_[id];
  const NodeId right = tree_[node.first].next;
  if (facts_[id].has(kForwards)) return prepare(right);
  if (node.op != Op::Coalesce && !facts_[right].needs_statements()) return;
  hold(node.first, held);
  const std::string name = temporary(held);
  out_.statement() << (node.op == Op::Or ? "if not " : "if ") << name
                   << (node.op == Op::Coalesce ? " == nil then" : " then");
  assign(name, right);
  out_.keyword("end").end_statement();
  facts_[id].temporary = held;
}

void Emitter::prepare_operands(NodeId id, uint32_t& held) {
  const NodeId left = tree_[id].first;
  const std::vector<NodeId> rest = siblings(tree_[left].next);
  if (std::ranges::none_of(rest, [&](NodeId each) { return facts_[each].needs_statements(); }))
    return;
  const NodeId object = tree_[left].kind == Kind::Method ? tree_[left].first : left;
  if (!is_stable(object)) hold(object, held);
  if (object != left) {
    // Lua looks the method up before it evaluates the arguments.
    const uint32_t number = new_temporary();
    out_.move_to(tree_[left].at);
    out_.statement() << "local " << temporary(number) << " = ";
    if (facts_[object].has(kSuper)) {
      out_ << super_method(left);
    } else {
      expression(object, Position::Prefix);
      out_ << "." << member_name(left);
    }
    out_.end_statement();
    facts_[left].temporary = number;
  }
  prepare_all(rest);
}

}  // namespace wowlua::lowering
