#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "hash.h"
#include "protocol.h"
#include "session/channel.h"
#include "support/excerpt.h"

namespace wowlua::session {

// What a watch keeps from one build to the next, so that it speaks only when there is news.
struct WatchState {
  bool started = false;
  bool hopeless = false;          // the first build failed for a reason that no edit can mend
  bool stuck = false;             // the last one failed for a reason that may pass with no edit
  uint64_t edits = 0;             // Trees::edits() at the last build
  Hash outcome;                   // of what the last build reported and made
  std::unordered_set<Hash> said;  // the standing notes that have been shown
  Hash installs;                  // of what the record of installs was last brought up to date with
  std::set<std::string> linked;   // the folders in the game that have been links to ours
};

// One request, from its arrival to its answer; for a watch, that is many builds. It is a command's
// only way to speak. Replies are gathered and go out in one write, which also lets a watch drop the
// report of a build that changed nothing. A notification, whose `id` is empty, gets no replies.
//
// For one thread at a time, except where a function says otherwise.
class Session {
 public:
  Session(protocol::Request request, std::string id, std::shared_ptr<Channel> channel)
      : request_(std::move(request)), id_(std::move(id)), channel_(std::move(channel)) {}

  const protocol::Request& request() const { return request_; }
  bool is_open() const { return channel_->is_open(); }
  bool is_behind() const { return channel_->is_behind(); }

  void reply(const protocol::Reply& reply);
  void status(std::string verb, std::string text);
  void report(const Diagnostic& diagnostic, const Excerpt& excerpt = {});
  void report(const Diagnostics& diagnostics);
  void report(const Findings& findings);
  // At once, from any thread.
  void progress(const protocol::Progress& progress) const;

  // Says whether `work` succeeded. Whatever it throws is reported: an exception that reached the
  // thread's loop would end the daemon, and with it every other project's watch.
  bool attempt(const std::function<bool()>& work);

  // Whether an error since the last call was about the disk or the game, and not the addon.
  bool take_obstacle() { return std::exchange(obstacle_, false); }

  // Sets aside the replies so far, which are the report of one build, until the next flush(). They
  // take the place of an earlier report that still waits. Only its notes are kept, as a note may
  // tell of something that happened once, such as a backup.
  void hold();
  bool is_holding() const { return !held_.lines.empty(); }

  void flush();
  const std::string& pending() const { return pending_.lines; }
  void discard() { pending_ = {}; }
  // Sends the answer, with the exit status.
  void finish(bool succeeded);

  WatchState watch;

 private:
  struct Replies {
    std::string lines;
    std::vector<std::string> notes;  // these are among the lines too
  };

  protocol::Request request_;
  std::string id_;
  std::shared_ptr<Channel> channel_;
  Replies pending_;
  Replies held_;
  std::set<std::string> earlier_notes_;
  bool obstacle_ = false;
  protocol::Exit failure_exit_ = protocol::kUserError;
};

}  // namespace wowlua::session

namespace wowlua {
using session::Session;
}
