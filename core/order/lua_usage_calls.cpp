#include <algorithm>
#include <format>

#include "order/lua_usage.h"

// The part of LuaUsage that reads calls, and spells out as facts what the known ones do.
namespace wowlua {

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

}  // namespace wowlua
