#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "order/linked_names.h"

namespace wowlua {

// Finds the functions that run while a file loads.
class CallReach {
 public:
  struct Visit {
    uint32_t function;
    uint32_t caller;  // a position in the same list; the top level is first
    Certainty certainty;
  };
  struct Reached {
    std::vector<Visit> visits;
    bool cut_short = false;
  };

  CallReach(const SortInput& input, const LinkedNames& names);

  // Surest first, then nearest first. It stops after about `limit` facts of other files.
  Reached from(uint32_t file, size_t limit);
  uint64_t steps() const { return steps_; }

 private:
  // Functions are callables, and so are parameters, numbered after them. To run a parameter is to
  // run what was passed for it.
  struct Step {
    uint32_t callable;
    Certainty certainty;
    uint32_t if_run = 0;  // a parameter that has to run first
  };
  struct Pending {
    uint32_t callable;
    uint32_t caller;
    Certainty certainty;
  };
  struct State {
    uint32_t file = UINT32_MAX;  // the rest is about the search from this file
    std::optional<Certainty> run;
    uint32_t waiting = 0;  // the first of a list in waiters_
  };
  struct Waiter {
    Pending pending;
    uint32_t next;
  };

  const std::vector<Step>& steps_of(uint32_t function);
  void add_call(uint32_t file, const UsageFact& call, std::vector<Step>& steps) const;
  void add_value(uint32_t file, TermId value, Step step, std::vector<Step>& steps) const;
  bool is_deferred(uint32_t file, const UsageFact& call, uint32_t position) const;
  State& state(uint32_t callable, uint32_t file);
  void enqueue(Pending pending, Certainty at_best);

  const SortInput& input_;
  const LinkedNames& names_;
  PairTable parameters_;      // from a function and an index to a callable
  PairTable deferred_keys_;   // from a word and a position
  PairTable deferred_slots_;  // from a slot and a position
  std::vector<std::optional<std::vector<Step>>> compiled_;
  std::vector<State> states_;
  std::vector<Waiter> waiters_;
  std::array<std::vector<Pending>, 3> queues_;  // by certainty
  uint64_t steps_ = 0;
};

}  // namespace wowlua
