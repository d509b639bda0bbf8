#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "protocol.h"
#include "session/channel.h"
#include "support/excerpt.h"

namespace wowlua {

// One request, and the replies to it, which are gathered so that they go out in one write. A
// notification, whose `id` is empty, gets none.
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

  // Runs `work`, and reports it if it throws. Gives the exit status.
  uint32_t attempt(const std::function<bool()>& work);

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
  void finish(uint32_t exit);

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
};

}  // namespace wowlua
