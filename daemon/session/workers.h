#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "graph.h"
#include "session/session.h"

namespace wowlua::session {

// The one parallel loop. The thread that calls it works too, and takes every item that no other
// has taken. So loops may nest, and a project never waits for threads that are busy with another.
class Workers {
 public:
  // `threads` counts the caller's.
  explicit Workers(size_t threads);
  ~Workers();

  // As ForEach, on at most `jobs` threads, or 8 if that is 0.
  void for_each(size_t jobs, size_t count, const std::function<void(size_t)>& work);
  // A loop with the session's number of threads, which sends it progress if the work takes long.
  ForEach loop_for(const Session& session);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wowlua::session
