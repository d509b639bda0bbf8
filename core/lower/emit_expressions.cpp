#include <format>
#include <utility>

#include "lower/constants.h"
#include "lower/emitter.h"
#include "syntax/literals.h"
#include "syntax/operators.h"

namespace wowlua::lowering {

// On the line where it starts.
void Emitter::value(NodeId id, Position position) {
  out_.move_to(in_.start_of(id));
  expression(id, position);
}

void Emitter::single_value(NodeId id) {
  const bool enclose = is_multiple(tree_[id].kind) && facts_[id].temporary == 0 && !in_.folded(id);
  out_.move_to(in_.start_of(id));
  if (enclose) out_ << "(";
  expression(id);
  if (enclose) out_ << ")";
}

void Emitter::values(NodeId first) {
  for (NodeId id = first; id != 0 && tree_[id].kind != Kind::Block; id = tree_[id].next) {
    if (id != first) out_ << ", ";
    value(id);
  }
}

bool Emitter::has_own_receiver(NodeId id) const {
  const NodeId callee = tree_[id].first;
  return tree_[id].kind == Kind::Call && tree_[callee].kind == Kind::Method &&
         (facts_[callee].temporary != 0 || facts_[tree_[callee].first].has(kSuper));
}

// Whether it is written as its left operand and then the rest.
bool Emitter::is_spliced(NodeId id) const {
  const Fact& fact = facts_[id];
  if (!leans_left(tree_[id].kind) || fact.temporary != 0 ||
      (fact.traits & (kRewritten | kEnclosed | kForwards | kChecked)) != kRewritten) {
    return false;
  }
  using enum Meaning::Is;
  const Meaning::Is is = fact.meaning != 0 ? in_.meaning(id).is : Unknown;
  return is != Constant && is != Setting && is != EmptyTable && !has_own_receiver(id) &&
         !is_redirected(id);
}

// `a | b | c` is one call.
bool Emitter::continues_run(NodeId id, NodeId parent) const {
  const Op op = tree_[id].op;
  return tree_[parent].op == op && op >= Op::BitOr && op <= Op::BitAnd;
}

void Emitter::open_operation(Op op) {
  out_ << global(is_bitwise(op) ? "bit" : "math") << "." << operator_of(op).text << "(";
}

void Emitter::expression(NodeId id, Position position) {
  const size_t base = spine_.size();
  for (NodeId parent = 0; is_spliced(id); parent = id, id = tree_[id].first) {
    const Node& node = tree_[id];
    spine_.push_back(id);
    position = node.kind != Kind::Binary ? Position::Prefix
               : node.op == Op::Power    ? Position::PowerBase
               : is_bitwise(node.op)     ? Position::Free
                                         : Position::Operand;
    if (node.op >= Op::FloorDivide && !continues_run(id, parent)) open_operation(node.op);
    if (facts_[id].has(kComparesFlavor)) out_ << runtime("flavorId", "flavor") << "(";
  }
  leaf(id, position);
  while (spine_.size() > base) {
    id = spine_.back();
    spine_.pop_back();
    continuation(id, spine_.size() > base ? spine_.back() : 0);
  }
}

void Emitter::continuation(NodeId id, NodeId parent) {
  const Node& node = tree_[id];
  const NodeId right = tree_[node.first].next;
  const uint32_t from = in_.end_of(node.first);
  if (node.kind == Kind::Field || node.kind == Kind::Method) {
    out_.copy(from, node.at);
    out_ << member_name(id);
    out_.move_to(in_.end_of(id));
  } else if (node.kind != Kind::Binary) {
    const bool enclose = node.has(kBare) && facts_[right].has(kEnclosed);
    if (enclose) out_ << "(";
    splice(id, from, right);
    if (enclose) out_ << ")";
  } else if (facts_[id].has(kComparesFlavor)) {
    out_ << ") " << operator_of(node.op).text << " " << runtime("flavorId", "flavor") << "(";
    value(right);
    out_ << ")";
  } else if (node.op < Op::FloorDivide) {
    out_.copy(from, in_.start_of(right));
    expression(right, Position::Operand);
  } else {
    if (node.op == Op::FloorDivide) {
      out_ << " / ";
      value(right, Position::Operand);
    } else {
      out_ << ", ";
      single_value(right);
    }
    if (!continues_run(id, parent)) out_ << ")";
  }
}

// Copies the rest of a node from `from` on, but for `child` and its siblings.
void Emitter::splice(NodeId id, uint32_t from, NodeId child) {
  const Position position = tree_[id].kind == Kind::Unary ? Position::Operand : Position::Free;
  const auto write = [&](NodeId part) {
    if (!facts_[part].has(kRewritten) && facts_[part].temporary == 0) return;
    out_.copy(from, in_.start_of(part));
    expression(part, position);
    from = in_.end_of(part);
  };
  for (; child != 0; child = tree_[child].next) {
    if (tree_[child].kind == Kind::NamedItem || tree_[child].kind == Kind::KeyedItem) {
      for (const NodeId part : tree_.children(child)) write(part);
    } else {
      write(child);
    }
  }
  out_.copy(from, in_.end_of(id));
}

void Emitter::leaf(NodeId id, Position position) {
  const Node& node = tree_[id];
  const Fact& fact = facts_[id];
  if (fact.temporary != 0) {
    out_ << temporary(fact.temporary);
  } else if (!fact.has(kRewritten)) {
    out_.copy(in_.start_of(id), in_.end_of(id));
  } else if (in_.folded(id) != nullptr) {
    constant(id, position);
  } else if (fact.has(kEnclosed)) {
    enclosed(id);
  } else if (fact.has(kChecked)) {
    checked_cast(id);
  } else if (fact.has(kForwards)) {
    const NodeId right = tree_.second(id);
    is_multiple(tree_[right].kind) ? single_value(right) : value(right, position);
  } else if (in_.meaning(id).is == Meaning::Is::Setting) {
    out_.move_to(in_.end_of(id));
    out_ << setting_text(in_.meaning(id).path);
  } else if (in_.meaning(id).is == Meaning::Is::EmptyTable) {
    out_.move_to(in_.end_of(id));
    out_ << (position == Position::Prefix ? "({})" : "{}");
  } else if (fact.has(kCopied) && in_.bindings[node.value].assigned_elsewhere) {
    // `or` makes Lua copy the value here and now.
    out_.move_to(node.at);
    out_ << std::format("({0} or {0})", variable(node.value));
  } else if (fact.has(kSuper)) {
    out_.move_to(node.at);
    out_ << super_text(id);
  } else if (node.kind == Kind::Variable || node.kind == Kind::Global) {
    out_.move_to(node.at);
    out_ << (node.kind == Kind::Variable ? variable(node.value) : path_text(id));
  } else if (node.kind == Kind::Call) {
    is_redirected(id) ? redirected_call(id) : call_with_receiver(id);
  } else if (node.kind == Kind::Template) {
    backtick_string(id, position);
  } else if (node.kind == Kind::Function) {
    out_.move_to(node.at);
    const auto [before, after] = wrappers(id);
    out_ << before << "function";
    function(id);
    out_ << after;
  } else if (node.op == Op::BitNot) {
    open_operation(node.op);
    single_value(node.first);
    out_ << ")";
  } else if (node.has(kRespelled)) {
    out_ << tree_.text(node);
  } else {
    splice(id, node.at, node.first);
  }
}

void Emitter::constant(NodeId id, Position position) {
  const Value& known = *in_.folded(id);
  const bool enclose =
      position == Position::Prefix || (position == Position::PowerBase && known.number < 0);
  // A `(` that follows must not start a line.
  if (position == Position::Prefix) out_.move_to(in_.end_of(id));
  out_ << (enclose ? "(" + lua_text(known) + ")" : lua_text(known));
}

void Emitter::enclosed(NodeId id) {
  const std::string_view rest = uses_vararg(id) ? "(...)" : "()";
  const uint32_t outer = temporaries_;
  facts_[id].clear(kEnclosed);
  out_ << "(function" << rest;
  prepare(id);
  out_.statement() << "return ";
  expression(id);
  out_.keyword("end)") << rest;
  temporaries_ = outer;
  facts_[id].temporary = 0;
  facts_[id].set(kEnclosed);
}

void Emitter::hole(NodeId id) {
  if (facts_[id].has(kStringified)) return expression(id);
  out_.move_to(in_.start_of(id));
  const std::optional<Value> literal =
      is_literal(tree_[id].kind) ? literal_value(tree_, tree_[id]) : std::nullopt;
  if (const Value* known = literal ? &*literal : in_.folded(id)) {
    out_ << quote_string(display(*known));
  } else {
    out_ << global("tostring") << "(";
    single_value(id);
    out_ << ")";
  }
}

void Emitter::backtick_string(NodeId id, Position position) {
  // Each `..` takes one of Lua's 200 levels of nesting, and a register.
  constexpr size_t kGroup = 40;
  const std::vector<NodeId> parts = siblings(tree_[id].first);
  const auto write = [&](const auto& self, size_t from, size_t count, bool enclose) -> void {
    if (count == 1) return hole(parts[from]);
    size_t step = 1;
    while (step * kGroup < count) step *= kGroup;
    if (enclose) out_ << "(";
    for (size_t done = 0; done < count; done += step) {
      if (done > 0) out_ << " .. ";
      self(self, from + done, std::min(step, count - done), true);
    }
    if (enclose) out_ << ")";
  };
  write(write, 0, parts.size(), position != Position::Free);
}

void Emitter::call_with_receiver(NodeId id) {
  const NodeId callee = tree_[id].first;
  const NodeId object = tree_[callee].first;
  const bool is_super = facts_[object].has(kSuper);
  out_.move_to(tree_[id].at);
  out_ << (facts_[callee].temporary != 0 ? temporary(facts_[callee].temporary)
                                         : super_method(callee))
       << "(";
  const bool has_receiver = !is_super || (member_ != nullptr && !member_->has(dialect::kStatic));
  if (!is_super) {
    expression(object);
  } else if (has_receiver) {
    out_ << self();
  }
  if (has_receiver && tree_[callee].next != 0) out_ << ", ";
  values(tree_[callee].next);
  out_.move_to(in_.end_of(id) - (tree_[id].has(kBare) ? 0 : 1));
  out_ << ")";
}

std::string Emitter::member_name(NodeId id) const {
  std::string name(name_of(id));
  const auto found = in_.context->renames.find(name);
  return found != in_.context->renames.end() ? found->second : name;
}

std::string Emitter::self() const {
  return member_ != nullptr && in_.plan(*member_).aliases_self ? fresh("__wl_self") : "self";
}

std::string Emitter::super_text(NodeId use) {
  if (facts_[use].has(kThroughSelf))
    return std::format("{}({}, {})", runtime("super", "super"), class_.base, self());
  if (in_.plan(*class_.declared).base != Treatment::Base::Native) return class_.base;
  return global("getmetatable") + "(" + self() + ").__index";
}

std::string Emitter::super_method(NodeId method) {
  const std::string name = "." + member_name(method);
  const ClassShape* base = in_.plan(*class_.declared).inherited;
  if (base == nullptr || base->widget.empty() || member_ == nullptr ||
      member_->has(dialect::kStatic) || (base->kinds(name_of(method)) & ClassShape::kMethod) != 0) {
    return super_text(tree_[method].first) + name;
  }
  // No ancestor has such a method, so it is most likely the game's own.
  const std::string native = global("getmetatable") + "(" + self() + ").__index" + name;
  if (base->kinds(name_of(method), true) != 0) return native;
  return "(" + super_text() + name + " or " + native + ")";
}

}  // namespace wowlua::lowering
