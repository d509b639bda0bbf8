#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "endpoint.h"

namespace wowlua::server {

// A thread that runs tasks one at a time.
class Loop {
 public:
  using Task = std::function<void()>;

  class Timer {
   public:
    explicit Timer(Loop& loop);
    ~Timer();
    // Replaces the task that it was waiting to run. Only from the loop's thread.
    void start(std::chrono::milliseconds delay, Task task);
    void cancel();
    bool is_waiting() const;

   private:
    struct State;
    std::unique_ptr<State> state_;
  };

  Loop();
  ~Loop();

  void post(Task task);
  // Runs `task` whenever `source`, which stays the caller's, has something to read or is set.
  void on_readable(system::Native source, Task task);
  // Runs what has been posted, then ends the thread.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wowlua::server
