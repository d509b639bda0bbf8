#pragma once

#include <functional>
#include <set>
#include <vector>

#include "workbench/delivery.h"
#include "workbench/insight.h"

namespace wowlua::workbench {

// One build of a command, or one rebuild of a watch. It holds what all commands that build have in
// common, so that each of them says only what is to become of the result.
//
// A round ends with exactly one summary, whatever fails, unless it is a rebuild with no news.
// Nothing is written unless every selected build has succeeded.
class Round {
 public:
  Round(Workbench& bench, Session& session)
      : bench_(bench), session_(session), request_(session.request()), state_(session.watch) {}

  // Selects and compiles, calls `then` if all went well, and reports. `then` may throw Failure, and
  // should make all its checks before its first write. Says whether the round succeeded.
  bool run(Purpose purpose, const std::function<void()>& then);

  // These are for `then`.
  const Selection& selection() const { return selection_; }
  // Writes the builds to their folders. Gives the summary's counts, to which more may be added.
  Written& deliver(Installing installing);

 private:
  bool build(Purpose purpose, const std::function<void()>& then);
  void record_delivery();
  bool conclude();
  void count_passes();
  void tell(bool first);

  Workbench& bench_;
  Session& session_;
  const protocol::Request& request_;
  session::WatchState& state_;
  Selection selection_;
  bool compiled_ = false;
  std::set<const Selected*> failed_;
  Delivered delivered_;
  protocol::Summary summary_;
  std::vector<PassRun> runs_;
  std::vector<CellWork> work_;
};

}  // namespace wowlua::workbench
