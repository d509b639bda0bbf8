#include <algorithm>
#include <utility>

#include "lower/emitter.h"
#include "syntax/operators.h"

namespace wowlua::lowering {

// `followed`: by generated statements, so that it cannot end in `return` or `break`.
void Emitter::block(NodeId id, bool followed) {
  for (NodeId each = tree_[id].first; each != 0; each = tree_[each].next) {
    const Kind kind = tree_[each].kind;
    const uint32_t at = tree_[each].at;
    const bool enclose = followed && kind >= Kind::Return && kind <= Kind::Continue;
    out_.move_to(at);
    if (enclose) out_.statement() << "do";
    if (facts_[each].has(kRewritten)) {
      const uint32_t outer = temporaries_;
      statement(each);
      temporaries_ = outer;
      out_.skip_to(in_.end_of(each));
    } else {
      while (!followed && tree_[each].next != 0 && !facts_[tree_[each].next].has(kRewritten)) {
        each = tree_[each].next;
      }
      out_.statement().copy(at, tree_[each].value);
      out_.end_statement();
    }
    if (enclose) out_.keyword("end").end_statement();
  }
}

void Emitter::close_block(NodeId id, std::string_view closer) {
  out_.move_to(tree_[id].value);
  out_.keyword(closer).end_statement();
}

bool Emitter::open_scope(bool needed) {
  if (needed) out_.statement() << "do";
  return needed;
}

void Emitter::close_scope(bool opened) {
  if (opened) out_.keyword("end");
  out_.end_statement();
}

void Emitter::statement(NodeId id) {
  const Node& node = tree_[id];
  if (facts_[id].has(kDropped)) return;
  switch (node.kind) {
    case Kind::Local: return local(id);
    case Kind::Destructure: return destructuring(id);
    case Kind::Assign: return assignment(id);
    case Kind::Compound: return compound_assignment(id);
    case Kind::CallStatement: return call_statement(id);
    case Kind::LocalFunction:
    case Kind::FunctionStatement: return function_statement(id, nullptr);
    case Kind::If: return if_statement(id);
    case Kind::While: return while_statement(id);
    case Kind::Repeat: return repeat_statement(id);
    case Kind::NumericFor:
    case Kind::GenericFor: return for_statement(id);
    case Kind::Declared: return declaration(in_.syntax.declarations[node.value]);
    case Kind::Do:
      out_.statement() << "do";
      block(node.first);
      return close_block(node.first, "end");
    case Kind::Return:
      if (facts_[id].has(kPreceded)) prepare_all(siblings(node.first));
      out_.statement() << "return ";
      values(node.first);
      return out_.end_statement();
    default:
      if (node.kind == Kind::Break && loop_.flag != 0) line(temporary(loop_.flag) + " = true");
      line("break");
  }
}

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
  bool needed = op != Op::Coalesce && facts_[right].needs_statements();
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
  } else if (facts_[right].needs_statements()) {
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

void Emitter::call_statement(NodeId id) {
  const NodeId call = tree_[id].first;
  if (member_ != nullptr && id == in_.plan(*member_).super_call) return super_call(call);
  const bool scoped = open_scope(facts_[call].has(kPreceded));
  if (scoped) prepare_chain(call, true);
  if (!facts_[call].has(kChained)) {
    out_.statement();
    expression(call);
  }
  close_scope(scoped);
}

void Emitter::if_statement(NodeId id) {
  int ends = 0;
  bool open = false;  // an `if` has been written
  for (const NodeId clause : tree_.children(id)) {
    const NodeId first = tree_[clause].first;
    const bool conditional = tree_[first].kind != Kind::Block;
    const NodeId body = conditional ? tree_[first].next : first;
    if (facts_[clause].has(kDropped)) {
      out_.skip_to(tree_[body].value);
      continue;
    }
    if (!conditional || facts_[clause].has(kCertain)) {
      open ? out_.keyword("else") : out_.statement() << "do";
      ends += open ? 0 : 1;
    } else {
      if (facts_[first].needs_statements()) {
        open ? out_.keyword("else") : out_.statement() << "do";
        ends += open ? 0 : 1;
        open = false;
        prepare(first);
      }
      open ? out_.keyword("elseif ") : out_.statement() << "if ";
      ends += open ? 0 : 1;
      open = true;
      value(first);
      out_.keyword("then");
    }
    block(body);
    out_.move_to(tree_[body].value);
  }
  for (; ends > 0; --ends) out_.keyword("end").end_statement();
}

// `continue` leaves a loop that runs once, so a real `break` must be passed on.
void Emitter::loop_body(NodeId id, bool followed) {
  const bool wrapped = facts_[id].has(kContinues);
  const uint32_t flag = wrapped && facts_[id].has(kBreaks) ? new_temporary() : 0;
  const Loop outer = std::exchange(loop_, {flag});
  if (flag != 0) line("local " + temporary(flag));
  if (wrapped) out_.statement() << "repeat";
  block(id, followed && !wrapped);
  loop_ = outer;
  if (wrapped) close_block(id, "until true");
  if (flag != 0) line("if " + temporary(flag) + " then break end");
}

void Emitter::for_statement(NodeId id) {
  NodeId body = tree_.after_names(id);
  const bool scoped = open_scope(facts_[id].has(kPreceded));
  if (scoped) prepare_all(siblings(body));
  out_.statement() << "for ";
  names(id);
  out_ << (tree_[id].kind == Kind::NumericFor ? " = " : " in ");
  values(body);
  while (tree_[body].kind != Kind::Block) body = tree_[body].next;
  out_.keyword("do");
  loop_body(body, false);
  close_block(body, "end");
  close_scope(scoped);
}

void Emitter::while_statement(NodeId id) {
  const NodeId condition = tree_[id].first;
  const NodeId body = tree_[condition].next;
  if (facts_[condition].needs_statements()) {
    out_.statement() << "while true do do";
    prepare(condition);
    out_.statement() << "if not (";
    value(condition);
    (out_ << ") then break end end").end_statement();
  } else {
    out_.statement() << "while ";
    value(condition);
    out_.keyword("do");
  }
  loop_body(body, false);
  close_block(body, "end");
}

void Emitter::repeat_statement(NodeId id) {
  const NodeId body = tree_[id].first;
  const NodeId condition = tree_[body].next;
  out_.statement() << "repeat";
  loop_body(body, facts_[condition].needs_statements());
  out_.move_to(tree_[body].value);
  prepare(condition);
  out_.keyword("until ");
  value(condition);
  out_.end_statement();
}

// From its parameters on.
void Emitter::function(NodeId id, bool explicit_self, const std::function<void()>& on_entry) {
  out_ << "(";
  NodeId body = tree_[id].first;
  for (bool first = true; tree_[body].kind != Kind::Block; body = tree_[body].next) {
    if (tree_[body].has(kImplicit) && !explicit_self) continue;
    out_ << (std::exchange(first, false) ? "" : ", ")
         << (tree_[body].kind == Kind::Vararg ? "..." : name_of(body));
  }
  out_ << ")";
  const bool is_member = member_ != nullptr && member_->node == id && member_->form != Form::Field;
  if (is_member && in_.plan(*member_).super_call == 0) alias_self();
  for (NodeId name = tree_[id].first; tree_[name].kind == Kind::Declare; name = tree_[name].next) {
    if (tree_[name].first == 0) continue;
    out_.move_to(tree_[name].at);
    fill_if_nil(name_of(name), tree_[name].first);
  }
  check_arguments(id);
  if (on_entry) on_entry();
  block(body);
  out_.move_to(tree_[body].value);
  out_.keyword("end");
}

}  // namespace wowlua::lowering
