#include <algorithm>

#include "order/rehearsal.h"

// The part of Rehearsal that makes calls.
namespace wowlua {
namespace {

using FactKind = UsageFact::Kind;
using TermKind = UsageTerm::Kind;

constexpr uint64_t kStepsForCall = 24;    // a new one costs memory too
constexpr size_t kMostLikelyCallees = 3;  // with more, the value is surely mixed up with others
constexpr size_t kMostPassed = 24;  // values for one parameter, beyond which only functions count

}  // namespace

void Rehearsal::call(const UsageFact& fact) {
  const UsageTerm& callee = term_at(fact.term);
  const bool method = fact.kind == FactKind::MethodCall || fact.kind == FactKind::MethodHandover;
  const bool hands_over = fact.kind >= FactKind::Handover;
  Arguments arguments = arguments_of(fact, method);
  if (hands_over && callee.kind == TermKind::Field && method) {
    for (Things& argument : arguments) argument = made_optional(std::move(argument));
  }
  std::vector<Callee>& callees = calls_[call_].callees;
  const Callee edge{0, fact.certainty, fact.term};
  Outcome outcome;
  // Each function gets only the `self` that has it. Getters are run first, and are not among
  // the callees of this fact.
  std::vector<std::pair<ThingId, Things>> targets;
  if (callee.kind == TermKind::Field) {
    const NameId key = word(callee.index);
    for (const ThingId table : tables(callee.of)) {
      Found found = look_up({&table, 1}, key, fact.term);
      const bool constructs = heap_.thing(table).is_class && !found.defined &&
                              (words_[key] == "new" || words_[key] == "adopt");
      targets.emplace_back(table, constructs ? Things{table} : std::move(found.things));
    }
  } else {
    targets.emplace_back(0, evaluate(fact.term));
  }
  const size_t start = callees.size();
  for (const auto& [table, functions] : targets) {
    if (method) arguments[0] = table != 0 ? Things{table} : Things{};
    apply(functions, arguments, edge, outcome);
  }

  const std::span<Callee> added = std::span(callees).subspan(start);
  const auto differs = [&](const Callee& each) { return each.call != added[0].call; };
  const bool several = std::ranges::any_of(added, differs);
  if (several || (callee.is_path() && !is_direct(fact.term))) {
    const bool many = several && added.size() > kMostLikelyCallees;
    for (Callee& each : added) {
      each.certainty = std::max(each.certainty, many ? Certainty::Faint : Certainty::Likely);
    }
  }
  const auto give = [&](TermId term, const Things& results) {
    if (term == kNoTerm || results.empty()) return;
    heap_.store(heap_.variable(call_, kTerms + term), results);
  };
  give(fact.value, outcome.first);
  if (!fact.arguments.empty() && fact.arguments.back().first == UsageFact::kLaterResults) {
    give(fact.arguments.back().second, outcome.later);
  }
  if (hands_over) return;
  if (!outcome.known) guess_callbacks(fact);
  if ((outcome.dropped || !outcome.known) && is_own(call_)) guess_methods(fact);
}

Rehearsal::Arguments Rehearsal::arguments_of(const UsageFact& fact, bool method) {
  Arguments arguments(method ? 1 : 0);
  const auto set = [&](uint32_t position, const Things& things) {
    const size_t index = std::min(method ? position : position - 1, kLastArgument);
    if (things.empty()) return;
    arguments.resize(std::max(arguments.size(), index + 1));
    heap_.join(arguments[index], things);
  };
  for (const auto& [position, id] : fact.arguments) {
    if (position == UsageFact::kLaterResults || is_deferred(fact.term, position)) continue;
    const UsageTerm& term = term_at(id);
    if (term.kind != TermKind::Rest) {
      set(position, evaluate(id));
      continue;
    }
    for (uint32_t i = 0; i < kMostArguments; ++i) {
      const uint32_t source = std::min(term.index + i, kLastArgument);
      set(position + i, content(heap_.variable(scope_of(term), source)));
    }
  }
  return arguments;
}

// Whether a declaration marks this parameter `@deferred`.
bool Rehearsal::is_deferred(TermId callee, uint32_t position) const {
  const UsageTerm& term = term_at(callee);
  return std::ranges::any_of(input_.deferred, [&](const auto& mark) {
    const std::string& path = mark.first;
    if (mark.second != position) return false;
    if (term.kind == TermKind::Function) return summary_->functions[term.index].name == path;
    const size_t separator = path.find_last_of(".:");
    return term.kind == TermKind::Field &&
           summary_->words[term.index] == std::string_view(path).substr(separator + 1) &&
           (separator == std::string::npos || path[separator] == ':' ||
            summary_->spell(callee) == path);
  });
}

// A callee that we cannot see counts as calling the functions that it gets.
void Rehearsal::guess_callbacks(const UsageFact& fact) {
  for (const auto& [position, id] : fact.arguments) {
    if (position == UsageFact::kLaterResults || is_deferred(fact.term, position)) continue;
    const Certainty guess =
        term_at(id).kind == TermKind::Function ? Certainty::Likely : Certainty::Faint;
    for (const ThingId function : evaluate(id)) {
      if (heap_.thing(function).kind != Thing::Kind::Function || !has_reached(Stage::Guesses)) {
        continue;
      }
      Outcome ignored;
      invoke(function, {}, {0, std::max(fact.certainty, guess), id}, ignored);
    }
  }
}

// Code that we do not follow may call any method of a table that it gets. Guesses do not build on
// each other.
void Rehearsal::guess_methods(const UsageFact& fact) {
  if (calls_[call_].certainty == Certainty::Guessed) return;
  for (const auto& [position, id] : fact.arguments) {
    if (position == UsageFact::kLaterResults || is_deferred(fact.term, position)) continue;
    for (const ThingId table : tables(id)) {
      Found found;
      search(table, everything_, found);
      if (found.things.empty() || !has_reached(Stage::Guesses)) continue;
      Outcome ignored;
      for (const ThingId function : found.things) {
        invoke(function, {{table}}, {0, Certainty::Guessed, id}, ignored);
      }
    }
  }
}

void Rehearsal::apply(const Things& callees, const Arguments& arguments, Callee edge,
                      Outcome& outcome) {
  for (const ThingId callee : callees) {
    const Thing& thing = heap_.thing(callee);
    if (thing.kind != Thing::Kind::Table) {
      invoke(callee, arguments, edge, outcome);
    } else if (thing.is_class) {
      construct(callee, arguments, edge, outcome);
    } else if (const NameId key = words_.find("__call"); key != kNoName) {
      for (const ThingId function : metamethods(callee, key)) {
        Arguments with_self = arguments;
        with_self.insert(with_self.begin(), Things{callee});
        invoke(function, with_self, edge, outcome);
      }
    }
  }
}

void Rehearsal::invoke(ThingId function, const Arguments& arguments, Callee edge,
                       Outcome& outcome) {
  const Thing& thing = heap_.thing(function);
  if (thing.kind != Thing::Kind::Function || only_looks_) return;
  outcome.known = true;
  const uint32_t file = calls_[call_].file;
  const uint32_t context = contexts_.insert(file, site_, context_count_ + 1);
  context_count_ = std::max(context_count_, context);
  const ThingId plain = thing.optional ? thing.twin : function;
  edge.call = call_ids_.find(context, plain);
  if (edge.call == 0) {
    if ((heap_.steps += kStepsForCall) > limit_) {
      cut_short_ = true;
      return;
    }
    edge.call = call_ids_.insert(context, plain, static_cast<uint32_t>(calls_.size()));
    calls_.push_back({.function = thing.id, .file = file, .outer = thing.scope});
    enqueue(edge.call);
  }
  if (thing.optional) edge.certainty = std::max(edge.certainty, Certainty::Faint);
  calls_[call_].callees.push_back(edge);
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].empty()) continue;
    // A library's function that walks through nested tables would otherwise be given all of them.
    const SlotId parameter = heap_.variable(edge.call, std::min(i, kLastArgument));
    const Things& held = heap_.slot(parameter).things;
    size_t count = held.size();
    Things passed;
    for (const ThingId each : arguments[i]) {
      if (std::ranges::binary_search(held, each)) continue;
      if (heap_.thing(each).kind == Thing::Kind::Function || count++ < kMostPassed ||
          is_own(edge.call)) {
        passed.push_back(each);
      } else {
        outcome.dropped = true;
      }
    }
    heap_.store(parameter, passed);
  }
  heap_.join(outcome.first, content(heap_.variable(edge.call, kFirstResult)));
  heap_.join(outcome.later, content(heap_.variable(edge.call, kLaterResults)));
}

void Rehearsal::construct(ThingId type, Arguments arguments, Callee edge, Outcome& outcome) {
  outcome.known = true;
  // One instance for each place in a call that makes them. Its number lies above those of terms.
  const ThingId instance = made_once(call_, UINT32_MAX - site_, {.opaque = true});
  heap_.store(heap_.field(instance, bases_), {type});
  heap_.store(heap_.field(instance, metatables_), {type});
  heap_.join(outcome.first, {instance});
  arguments.insert(arguments.begin(), Things{instance});
  Found found;
  search(type, words_.intern("__init"), found);
  Outcome ignored;
  for (const ThingId function : found.things) invoke(function, arguments, edge, ignored);
}

// A summary does not say which operator it is, so that changing one changes no facts.
void Rehearsal::operate(const UsageFact& fact) {
  if (operators_.empty()) return;
  for (const ThingId table : tables(fact.term)) {
    Things functions;
    for (const NameId key : operators_) heap_.join(functions, metamethods(table, key));
    const Certainty certainty = functions.size() > 1 ? Certainty::Faint : Certainty::Likely;
    Outcome ignored;
    for (const ThingId function : functions) {
      invoke(function, {{table}, {table}}, {0, certainty, fact.term}, ignored);
    }
  }
}

}  // namespace wowlua
