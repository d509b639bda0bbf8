#include <utility>

#include "lower/emitter.h"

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
