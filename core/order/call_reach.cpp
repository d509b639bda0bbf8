#include "order/call_reach.h"

#include <algorithm>

#include "support/text.h"

namespace wowlua {
namespace {

using TermKind = UsageTerm::Kind;

}  // namespace

CallReach::CallReach(const SortInput& input, const LinkedNames& names)
    : input_(input),
      names_(names),
      parameters_(0),
      deferred_keys_(0),
      deferred_slots_(0),
      compiled_(names.function_count()) {
  uint32_t callables = names.function_count();
  for (uint32_t file = 0; file < input.files.size(); ++file) {
    const UsageSummary* summary = input.files[file].summary;
    if (summary == nullptr) continue;
    for (const UsageTerm& term : summary->terms) {
      if (term.kind != TermKind::Parameter) continue;
      parameters_.insert(names.function(file, summary->terms[term.of].index), term.index,
                         callables++);
    }
  }
  states_.resize(callables);
  for (const auto& [path, position] : input.deferred) {
    const std::vector<std::string_view> keys = split(path, ".:");
    if (keys.empty()) continue;
    if (keys.size() == 1 || path.contains(':')) {
      deferred_keys_.insert(names.find_word(keys.back()), position, 1);
      continue;
    }
    const bool in_addon = keys[0] == "ns";
    LinkedNames::Object table = names.root(in_addon ? kAddonTerm : kGlobalsTerm);
    LinkedNames::Slot slot = 0;
    for (size_t i = in_addon ? 1 : 0; i < keys.size(); ++i) {
      slot = names.find_slot(table, keys[i]);
      table = names.object_in(slot);
    }
    if (slot != 0) deferred_slots_.insert(slot, position, 1);
  }
}

bool CallReach::is_deferred(uint32_t file, const UsageFact& call, uint32_t position) const {
  const uint32_t callee = names_.term(file, call.term);
  const NameId key = names_.key(callee);
  const UsageSummary& summary = *input_.files[file].summary;
  if (const UsageTerm& term = summary.terms[call.term]; term.kind == TermKind::Function) {
    const std::string& name = summary.functions[term.index].name;
    return std::ranges::any_of(input_.deferred, [&](const auto& mark) {
      return mark.second == position && mark.first == name;
    });
  }
  return (key != kNoName && deferred_keys_.find(key, position) != 0) ||
         deferred_slots_.find(names_.slot(callee), position) != 0;
}

// Adds `step` once for each callable that `value` may be.
void CallReach::add_value(uint32_t file, TermId value, Step step, std::vector<Step>& steps) const {
  const std::vector<UsageTerm>& terms = input_.files[file].summary->terms;
  if (const UsageTerm& term = terms[value]; term.kind == TermKind::Parameter) {
    step.callable = parameters_.find(names_.function(file, terms[term.of].index), term.index);
    steps.push_back(step);
    return;
  }
  const LinkedNames::Callees found = names_.callees(file, value);
  // A class that is passed along is rarely there to be called.
  if (found.constructs) return;
  for (const uint32_t function : found.functions) {
    steps.push_back({function, std::max(step.certainty, found.certainty), step.if_run});
  }
}

void CallReach::add_call(uint32_t file, const UsageFact& call, std::vector<Step>& steps) const {
  const std::vector<UsageTerm>& terms = input_.files[file].summary->terms;
  const LinkedNames::Callees callees = names_.callees(file, call.term);
  const Certainty certainty = std::max(call.certainty, callees.certainty);
  for (const uint32_t function : callees.functions) steps.push_back({function, certainty});
  if (terms[call.term].kind == TermKind::Parameter) {
    add_value(file, call.term, {0, certainty}, steps);
  }
  const bool has_self = callees.constructs || call.kind == UsageFact::Kind::MethodCall;
  for (const auto& [position, value] : call.arguments) {
    if (is_deferred(file, call, position)) continue;
    if (callees.functions.empty() && !callees.constructs) {
      // A callee that we cannot see counts as calling it, but that is a guess.
      const bool is_function = terms[value].kind == TermKind::Function;
      const Certainty guess = is_function ? Certainty::Likely : Certainty::Faint;
      add_value(file, value, {0, std::max(certainty, guess)}, steps);
    }
    for (const uint32_t function : callees.functions) {
      const uint32_t parameter = parameters_.find(function, has_self ? position : position - 1);
      if (parameter != 0) add_value(file, value, {0, certainty, parameter}, steps);
    }
  }
}

const std::vector<CallReach::Step>& CallReach::steps_of(uint32_t function) {
  std::optional<std::vector<Step>>& known = compiled_[function];
  if (known) return *known;
  std::vector<Step>& steps = known.emplace();
  for (const UsageFact& fact : names_.body(function).facts) {
    if (fact.kind == UsageFact::Kind::Call || fact.kind == UsageFact::Kind::MethodCall) {
      add_call(names_.file_of(function), fact, steps);
    }
  }
  return steps;
}

CallReach::State& CallReach::state(uint32_t callable, uint32_t file) {
  if (states_[callable].file != file) states_[callable] = {.file = file};
  return states_[callable];
}

void CallReach::enqueue(Pending pending, Certainty at_best) {
  pending.certainty = std::max(pending.certainty, at_best);
  queues_[static_cast<size_t>(pending.certainty)].push_back(pending);
}

CallReach::Reached CallReach::from(uint32_t file, size_t limit) {
  Reached reached;
  const UsageSummary* summary = input_.files[file].summary;
  if (summary == nullptr || summary->functions.empty()) return reached;
  waiters_.resize(1);
  size_t spent = 0;
  enqueue({names_.function(file, 0), 0, Certainty::Sure}, Certainty::Sure);
  for (std::vector<Pending>& queue : queues_) {
    for (size_t i = 0; i < queue.size(); ++i) {
      const Pending next = queue[i];
      State& current = state(next.callable, file);
      if (current.run) continue;
      current.run = next.certainty;
      if (next.callable >= names_.function_count()) {
        for (uint32_t at = current.waiting; at != 0; at = waiters_[at].next) {
          enqueue(waiters_[at].pending, next.certainty);
        }
        continue;
      }
      const size_t cost = 1 + names_.body(next.callable).facts.size();
      if (names_.file_of(next.callable) != file && (spent += cost) > limit) {
        reached.cut_short = true;
        continue;
      }
      steps_ += cost;
      const auto visit = static_cast<uint32_t>(reached.visits.size());
      reached.visits.push_back({next.callable, next.caller, next.certainty});
      for (const Step& step : steps_of(next.callable)) {
        const Pending call{step.callable, visit, std::max(step.certainty, next.certainty)};
        if (step.if_run == 0) {
          enqueue(call, Certainty::Sure);
        } else if (State& parameter = state(step.if_run, file); parameter.run) {
          enqueue(call, *parameter.run);
        } else {
          waiters_.push_back({call, parameter.waiting});
          parameter.waiting = static_cast<uint32_t>(waiters_.size() - 1);
        }
      }
    }
    queue.clear();
  }
  return reached;
}

}  // namespace wowlua
