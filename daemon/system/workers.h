#pragma once

#include <functional>
#include <memory>

namespace wowlua {

// Threads that help any project's loop with work that can be split.
class Workers {
 public:
  Workers();
  ~Workers();

  // As ForEach, on at most `jobs` threads (0: one for each core). The caller is one of them, so it
  // never waits for another project's work.
  void for_each(size_t jobs, size_t count, const std::function<void(size_t)>& work);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wowlua
