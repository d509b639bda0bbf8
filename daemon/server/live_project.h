#pragma once

#include <list>

#include "commands/commands.h"
#include "server/loop.h"

namespace wowlua {

// One project and its thread, which runs its commands in turn and rebuilds for those that watch.
class LiveProject {
 public:
  LiveProject(const std::string& root, Shared& shared, bool watching);
  ~LiveProject();

  static bool knows(std::string_view command);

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
    WatchState state;
    bool failed = false;  // its last build
  };

  void run(const std::shared_ptr<Session>& session);
  void serve(const Session& session);
  bool catch_up(Watcher::Occasion occasion);
  void on_events();
  void follow_changes(Watcher::Occasion occasion);
  void poll();
  void rebuild();
  void report(Watch& watch);
  void watch_files_later();
  void retry_later();
  void tidy_later();

  Workbench bench_;
  std::list<Watch> watches_;
  std::atomic<size_t> sessions_ = 0;  // queued, running or watching
  Monitor::Urgency waiting_for_ = Monitor::Urgency::None;
  std::chrono::milliseconds poll_interval_{};
  std::chrono::system_clock::time_point caught_up_at_;
  bool will_watch_files_ = false;
  Loop loop_;
  Loop::Timer settle_;
  Loop::Timer poll_;
  Loop::Timer retry_;
  Loop::Timer tidy_;
};

}  // namespace wowlua
