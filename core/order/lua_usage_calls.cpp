#include <algorithm>

#include "order/lua_usage.h"

// The part of LuaUsage that reads calls.
namespace wowlua {
namespace {

using TermKind = UsageTerm::Kind;

}  // namespace

LuaUsage::Operand LuaUsage::call(NodeId id, Operand callee) {
  use(callee);
  term_of(callee);
  const SummaryDraft::Term target = draft_[callee.term];
  const NodeId first = tree_.second(id);
  if (target.known == KnownCall::Type && first != 0 && tree_[first].next == 0) {
    Operand subject = evaluate(first);
    test(subject);
    return {};
  }
  const KnownCall known = target.known;
  const size_t start = operands_.size();
  for (NodeId child = first; child != 0; child = tree_[child].next) {
    operands_.push_back(used(child));
  }
  const CallSite site{first, tree_[tree_[id].first].kind == Kind::Method,
                      certainty_of(callee.term, callee.unsure),
                      std::span(operands_).subspan(start)};
  Operand result{.result = true};
  if (known > KnownCall::Table) {
    result = known_call(known, site);
  } else {
    const bool has_callback =
        std::ranges::any_of(site.arguments, [&](const Operand& a) { return may_be_function(a); });
    const bool defers = has_callback && target.kind == TermKind::Field &&
                        is_deferred_method(draft_.text(target.index));
    record_call(callee, site.method, defers ? std::span<Operand>() : site.arguments);
    if (target.root != kNoTerm && target.kind != TermKind::Parameter) result.callee = callee.term;
  }
  operands_.resize(start);
  return result;
}

bool LuaUsage::may_be_function(const Operand& value) const {
  const SummaryDraft::Term& term = draft_[value.term];
  return term.kind == TermKind::Function || term.kind == TermKind::Parameter ||
         (term.kind == TermKind::Field && !term.given);
}

void LuaUsage::record_call(const Operand& callee, bool method, std::span<Operand> arguments) {
  const bool is_nameless = draft_[callee.term].root == kNoTerm;
  callbacks_.clear();
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    // A field that goes to the method of some object is nearly always data.
    if (!may_be_function(arguments[i]) ||
        (is_nameless && draft_[arguments[i].term].kind == TermKind::Field)) {
      continue;
    }
    callbacks_.emplace_back(i + 1, arguments[i].term);
  }
  if (is_nameless && callbacks_.empty()) return;
  draft_.add(method ? FactKind::MethodCall : FactKind::Call,
             certainty_of(callee.term, callee.unsure), callee.term, kNoTerm, callbacks_);
}

LuaUsage::Operand LuaUsage::known_call(KnownCall known, const CallSite& site) {
  const std::span<Operand> all = site.arguments;
  const std::span<Operand> rest = all.subspan(all.empty() ? 0 : 1);
  Operand first = all.empty() ? Operand{} : all[0];
  const Node& first_node = tree_[site.first_argument];
  const auto first_is = [&](std::string_view number) {
    return first_node.kind == Kind::Number && tree_.text(first_node) == number;
  };
  switch (known) {
    case KnownCall::Protected:
      if (may_be_function(first)) record_call(first, false, rest);
      return {};
    case KnownCall::CallsBack:
      for (const Operand& callback : rest) {
        if (may_be_function(callback)) record_call(callback, false, {});
      }
      return {};
    case KnownCall::Select:
      if (function_ == 0 && first_is("2") && tree_[first_node.next].kind == Kind::Vararg) {
        return {.term = kAddonTerm};
      }
      return {};
    case KnownCall::Measure:
      if (all.size() > 2 && may_be_function(all[2])) record_call(all[2], false, all.subspan(3));
      return {};
    case KnownCall::Cast: return all.empty() ? first : all.back();
    case KnownCall::Wrap:
    case KnownCall::Assert: return first;
    case KnownCall::GetEnvironment: return {.term = first_is("0") ? kGlobalsTerm : kNoTerm};
    case KnownCall::SetEnvironment:
      if (!first_is("1")) return {};
      draft_.add(FactKind::SetEnvironment, site.when, kNoTerm);
      own_environment_ = own_environment_ || function_ == 0;
      return {};
    case KnownCall::SetMetatable:
      if (rest.empty()) return first;
      rest[0] = {.term = draft_.field(rest[0].term, "__index")};
      return mix(first, rest.first(1));
    case KnownCall::Mixin: return mix(first, rest);
    case KnownCall::CreateFromMixins: return mix({.term = draft_.table()}, all);
    case KnownCall::CreateFrame: return create_frame(site);
    default: return runtime_call(known, site);
  }
}

LuaUsage::Operand LuaUsage::mix(Operand target, std::span<Operand> mixins) {
  const SummaryDraft::Term table = draft_[term_of(target)];
  if (table.root == kNoTerm || table.via_self || table.kind == TermKind::Parameter) return target;
  for (const Operand& mixin : mixins) {
    const bool is_named = draft_[mixin.term].root != kNoTerm;
    draft_.add(FactKind::Inherit, Certainty::Sure, target.term, is_named ? mixin.term : kNoTerm);
  }
  return target;
}

LuaUsage::Operand LuaUsage::create_frame(const CallSite& site) {
  Operand frame{.result = true};
  if (const auto templates = literal(argument(site, 3))) draft_.instantiate(*templates, site.when);
  if (const auto name = literal(argument(site, 1)); name && is_identifier(*name)) {
    const TermId global = draft_.field(kGlobalsTerm, *name);
    term_of(frame);
    write(global, frame, false);
  }
  return frame;
}

LuaUsage::Operand LuaUsage::runtime_call(KnownCall known, const CallSite& site) {
  if (known == KnownCall::Decorate) return decorate(site.arguments);
  if (known == KnownCall::Class) {
    const TermId table = draft_.table();
    draft_.add(FactKind::Class, Certainty::Sure, table);
    return mix({.term = table}, site.arguments.subspan(site.arguments.empty() ? 0 : 1));
  }
  if (known == KnownCall::Runtime) {
    // The other helpers give back, or wrap, the table or function that they get.
    const auto kept = std::ranges::find_if(site.arguments, [&](const Operand& value) {
      const TermKind kind = draft_[value.term].kind;
      return kind == TermKind::Table || kind == TermKind::Function || kind == TermKind::Self;
    });
    return kept != site.arguments.end() ? *kept : Operand{};
  }
  if (known != KnownCall::Module && known != KnownCall::Require && known != KnownCall::Define) {
    return {};
  }
  const auto id = literal(site.first_argument);
  if (!id) return {};
  const TermId module = draft_.field(kModulesTerm, *id);
  if (known == KnownCall::Require) {
    draft_.require(*id);
    if (site.arguments.size() == 1) draft_.add(FactKind::Require, site.when, module);
    return {.term = module, .imported = true};
  }
  write(module, site.arguments.size() > 1 ? site.arguments[1] : Operand{}, false);
  return {.term = module};
}

// The arguments are a value, its context and the decorators. The value stands for the result.
LuaUsage::Operand LuaUsage::decorate(std::span<Operand> arguments) {
  if (arguments.empty()) return {};
  for (Operand& decorator : arguments.subspan(1)) {
    if (decorator.result || may_be_function(decorator)) {
      term_of(decorator);
      record_call(decorator, false, {});
    }
  }
  return arguments[0];
}

NodeId LuaUsage::argument(const CallSite& site, size_t index) const {
  NodeId id = site.first_argument;
  for (; id != 0 && index > 0; --index) id = tree_[id].next;
  return id;
}

}  // namespace wowlua
