#pragma once

#include <atomic>
#include <list>

#include "server/loop.h"
#include "workbench/workbench.h"

namespace wowlua::server {

// One project and its thread, which runs its commands in turn and rebuilds for those that watch.
//
// With a thread for each project, a long build of one addon does not hold up a save in another, and
// the Workbench needs no locks. So all that touches it is a task on `loop_`: commands, file events
// and the timers.
class LiveProject {
 public:
  LiveProject(const std::string& root, workbench::Shared& shared, bool watching);
  ~LiveProject();

  // These may be called from any thread.
  void submit(std::shared_ptr<Session> session);
  // Tells the watching clients to end. Otherwise they take its end for a crash, and reconnect.
  void dismiss_watchers();
  // Ends its thread, once the commands that were submitted are done.
  void finish() { loop_.finish(); }
  bool is_idle() const { return sessions_ == 0; }

 private:
  struct Watch {
    std::shared_ptr<Session> session;
    bool failed = false;  // its last build
  };

  void run(const std::shared_ptr<Session>& session);
  bool catch_up(disk::Watcher::Occasion occasion);
  void on_events();
  void follow_changes(disk::Watcher::Occasion occasion);
  void poll();
  void rebuild();
  void report(Watch& watch);
  void watch_files_later();
  void retry_later();
  void tidy_later();

  Workbench bench_;
  std::list<Watch> watches_;
  std::atomic<size_t> sessions_ = 0;  // queued, running or watching
  disk::Monitor::Urgency waiting_for_ = disk::Monitor::Urgency::None;
  std::chrono::milliseconds poll_interval_{};
  std::chrono::system_clock::time_point caught_up_at_;
  bool will_watch_files_ = false;
  Loop loop_;
  Loop::Timer settle_;  // waits for the rest of a change
  Loop::Timer poll_;    // looks for what events miss, while a command watches
  Loop::Timer retry_;   // builds again for a watch that is stuck
  Loop::Timer tidy_;    // gives back memory after work
};

}  // namespace wowlua::server
