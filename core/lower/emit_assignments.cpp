// Statements that give values to names and fields.
#include "lower/emitter.h"
#include "syntax/operators.h"

namespace wowlua::lowering {

void Emitter::names(NodeId owner) {
  for (NodeId id = tree_[owner].first; tree_[id].kind == Kind::Declare; id = tree_[id].next) {
    out_ << (id != tree_[owner].first ? ", " : "") << name_of(id);
  }
}

void Emitter::local(NodeId id) {
  const NodeId first = tree_.after_names(id);
  const bool preceded = facts_[id].has(kPreceded);
  // Declared first, they let the temporaries go out of scope.
  const bool early =
      preceded && !mentions_any(tree_[id].first, in_.start_of(first), tree_[id].value);
  if (early) {
    out_.statement() << "local ";
    names(id);
    out_.end_statement();
  }
  open_scope(early);
  if (preceded) prepare_all(siblings(first));
  out_.statement() << (early ? "" : "local ");
  names(id);
  if (first != 0) out_ << " = ";
  values(first);
  close_scope(early);
}

void Emitter::destructuring(NodeId id) {
  const NodeId source = tree_.after_names(id);
  const uint32_t last_line = tree_.line_of(tree_[id].value);
  bool spread = false;  // a default is written on a line before that of the source
  bool vararg = false;
  for (NodeId name = tree_[id].first; name != source; name = tree_[name].next) {
    const NodeId fallback = tree_[name].first;
    if (fallback == 0) continue;
    if (in_.folded(fallback) != nullptr) facts_[fallback].set(kRewritten);
    spread |= !is_stable(fallback) && tree_.line_of(tree_[name].at) < last_line;
    vararg |= uses_vararg(fallback);
  }
  const auto defaults = [&] {
    for (NodeId name = tree_[id].first; name != source; name = tree_[name].next) {
      if (tree_[name].first != 0) fill_if_nil(name_of(name), tree_[name].first);
    }
  };
  const bool direct = tree_[source].kind == Kind::Variable && is_stable(source);
  const bool early =
      (spread || !direct) && !mentions_any(tree_[id].first, in_.start_of(source), tree_[id].value);
  if (early) {
    out_.statement() << "local ";
    names(id);
    out_.end_statement();
  }
  open_scope(early);
  // If the names do not exist yet, this function takes their values and returns them.
  const std::string later = spread ? temporary(new_temporary()) : "";
  const auto arguments = [&] {
    out_ << "(";
    if (!early) names(id);
    out_ << (!vararg ? ")" : early ? "...)" : ", ...)");
  };
  if (spread) {
    out_.statement() << "local " << later << " = function";
    arguments();
    defaults();
    if (!early) out_.statement() << "return ";
    if (!early) names(id);
    out_.keyword("end").end_statement();
  }
  prepare(source);
  uint32_t held = 0;
  if (!direct) hold(source, held);
  out_.statement() << (early ? "" : "local ");
  names(id);
  for (NodeId name = tree_[id].first; name != source; name = tree_[name].next) {
    out_ << (name == tree_[id].first ? " = " : ", ");
    expression(source, Position::Prefix);
    out_ << "." << name_of(name);
  }
  out_.end_statement();
  if (spread) {
    out_.statement();
    if (!early) names(id);
    out_ << (early ? "" : " = ") << later;
    arguments();
  }
  close_scope(early);
  if (!spread) defaults();
}

void Emitter::assignment(NodeId id) {
  NodeId first_value = tree_[id].first;
  while (tree_[first_value].has(kTarget)) first_value = tree_[first_value].next;
  const bool scoped = open_scope(facts_[id].has(kPreceded));
  if (scoped) {
    std::vector<NodeId> operands;
    for (const NodeId part : tree_.children(id)) {
      if (!tree_[part].has(kTarget)) {
        operands.push_back(part);
      } else if (leans_left(tree_[part].kind)) {
        facts_[part].set(kRewritten);
        for (const NodeId inner : tree_.children(part)) operands.push_back(inner);
      }
    }
    prepare_all(operands);
  }
  out_.statement();
  for (NodeId target = tree_[id].first; target != first_value; target = tree_[target].next) {
    if (target != tree_[id].first) out_ << ", ";
    value(target);
  }
  out_ << " = ";
  values(first_value);
  close_scope(scoped);
}

void Emitter::compound_assignment(NodeId id) {
  const Op op = tree_[id].op;
  const NodeId target = tree_[id].first;
  const NodeId right = tree_[target].next;
  // Lua would read a local only after the call on the right, which may have assigned it.
  const bool may_change = tree_[target].kind == Kind::Variable && !facts_[right].has(kInert) &&
                          in_.bindings[tree_[target].value].assigned_elsewhere;
  const bool reads_first = op != Op::Coalesce && (facts_[right].needs_statements() || may_change);
  bool needed = reads_first;
  for (const NodeId part : tree_.children(target)) needed |= !is_stable(part);
  const bool scoped = open_scope(needed);
  for (const NodeId part : tree_.children(target)) {
    prepare(part);
    save(part);
  }
  facts_[target].set(kRewritten);
  uint32_t old = 0;
  if (op == Op::Coalesce) {
    out_.statement() << "if ";
    value(target);
    out_ << " == nil then";
  } else if (reads_first) {
    hold(target, old);
    facts_[target].temporary = 0;
  }
  prepare(right);
  out_.statement();
  value(target);
  out_ << " = ";
  if (op == Op::Coalesce) {
    value(right);
    out_.keyword("end");
    return close_scope(scoped);
  }
  if (op >= Op::FloorDivide) open_operation(op);
  facts_[target].temporary = old;
  expression(target);
  if (is_bitwise(op)) {
    out_ << ", ";
    single_value(right);
  } else {
    const bool enclose = tree_[right].kind == Kind::Binary && facts_[right].temporary == 0;
    out_ << " " << (op == Op::FloorDivide ? "/" : operator_of(op).text) << (enclose ? " (" : " ");
    value(right, enclose ? Position::Free : Position::Operand);
    if (enclose) out_ << ")";
  }
  if (op >= Op::FloorDivide) out_ << ")";
  close_scope(scoped);
}

}  // namespace wowlua::lowering
