#pragma once

#include <set>
#include <string>
#include <unordered_set>

#include "commands/workbench.h"

// Each reports to the session and says whether it succeeded, or throws Failure.
namespace wowlua {

// What a watch keeps from one build to the next, so that it speaks only when there is news.
struct WatchState {
  bool started = false;
  bool hopeless = false;  // the first build failed for a reason that no edit can mend
  bool stuck = false;     // the last one failed for a reason that may pass with no edit
  uint64_t edits = 0;
  Hash outcome;
  std::unordered_set<Hash> said;  // notes that need saying once
  Hash installs;                  // of what the record of installs was last brought up to date with
  std::set<std::string> linked;   // the folders in the game that have been links to ours
};

// `build`, `install`, `dev` and `package`. Never throws; gives the exit status.
uint32_t run_build(Workbench& bench, Session& session, WatchState& state);

bool run_toc(Workbench& bench, Session& session);
bool run_init(Workbench& bench, Session& session);
bool run_update(Workbench& bench, Session& session);
bool run_clean(Workbench& bench, Session& session);
bool run_uninstall(Workbench& bench, Session& session);
bool run_trace(Workbench& bench, Session& session);

}  // namespace wowlua
