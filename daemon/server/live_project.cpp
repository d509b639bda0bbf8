#include "server/live_project.h"

#include <algorithm>

#include "command.h"
#include "commands/handlers.h"
#include "own_process.h"

namespace wowlua::server {
namespace {

using namespace std::chrono_literals;
using Occasion = disk::Watcher::Occasion;

// A save is built at once. These are for when the rest of a change is probably on its way: a file
// that an editor has moved aside, or has opened and not yet filled.
constexpr auto kUnsettledWait = 25ms;
constexpr auto kWritingWait = 300ms;
constexpr auto kPollInterval = 200ms;
constexpr auto kRetryInterval = 1000ms;
constexpr int kRestPerSweep = 3;
constexpr auto kTidyDelay = 1000ms;
constexpr size_t kSpareBytes = size_t{16} << 20;  // of results that no live build uses

bool perform(Workbench& bench, Session& session) {
  bench.serve(session);
#define PROJECT_COMMAND(function, name, ...) \
  if (session.request().command == (name)) return commands::function(bench, session);
#include "command_table.h"
  return false;  // the server has refused every other name
}

}  // namespace

LiveProject::LiveProject(const std::string& root, workbench::Shared& shared, bool watching)
    : bench_(root, shared, watching), settle_(loop_), poll_(loop_), retry_(loop_), tidy_(loop_) {
  if (watching && bench_.watcher->descriptor() >= 0) {
    loop_.on_readable(bench_.watcher->descriptor(), [this] { on_events(); });
  }
}

LiveProject::~LiveProject() { loop_.finish(); }

void LiveProject::submit(std::shared_ptr<Session> session) {
  ++sessions_;
  loop_.post([this, session = std::move(session)] { run(session); });
}

void LiveProject::dismiss_watchers() {
  loop_.post([this] {
    for (const Watch& watch : std::exchange(watches_, {})) {
      watch.session->status("Stopped", "watching, as the daemon was told to stop");
      watch.session->finish(true);
    }
  });
}

void LiveProject::run(const std::shared_ptr<Session>& session) {
  const protocol::Request& request = session->request();
  const bool doubted = bench_.graph.retry();
  const bool changed = catch_up(Occasion::Command) || doubted;
  const bool succeeded = session->attempt([&] { return perform(bench_, *session); });
  // An author can mend the sources while we watch, but not the command line.
  if (request.watch && find_command(request.command)->has(Command::kWatches) &&
      !session->watch.hopeless) {
    session->status("Watching", bench_.root() + " (Ctrl-C stops)");
    session->flush();
    watches_.push_back({session});
    follow_changes(Occasion::Poll);
    retry_later();
  } else {
    --sessions_;
    session->finish(succeeded);
  }
  if (changed) rebuild();
  watch_files_later();
  tidy_later();
}

bool LiveProject::catch_up(Occasion occasion) {
  if (bench_.watcher != nullptr) bench_.watcher->set_occasion(occasion);
  caught_up_at_ = std::chrono::system_clock::now();
  return bench_.catch_up();
}

void LiveProject::on_events() {
  bench_.watcher->drain();
  if (!watches_.empty()) {
    using enum disk::Monitor::Urgency;
    const disk::Monitor::Urgency urgency = bench_.trees.urgency();
    if (urgency == Saved) {
      follow_changes(Occasion::Save);
    } else if (urgency != None && std::exchange(waiting_for_, urgency) != urgency) {
      settle_.start(urgency == Writing ? kWritingWait : kUnsettledWait,
                    [this] { follow_changes(Occasion::Poll); });
    }
  } else if (bench_.trees.urgency() != disk::Monitor::Urgency::None) {
    // Nobody is watching, so nothing is built. But the changes are taken in, or a long day's events
    // would pile up.
    tidy_later();
  }
}

void LiveProject::follow_changes(Occasion occasion) {
  settle_.cancel();
  waiting_for_ = disk::Monitor::Urgency::None;
  sessions_ -= watches_.remove_if([](const Watch& watch) { return !watch.session->is_open(); });
  if (watches_.empty()) return;
  const auto start = std::chrono::steady_clock::now();
  const bool changed = catch_up(occasion);
  // Sweeping a large project on a slow drive must not take up a core.
  poll_interval_ =
      std::max(kPollInterval, std::chrono::ceil<std::chrono::milliseconds>(
                                  kRestPerSweep * (std::chrono::steady_clock::now() - start)));
  if (changed) {
    rebuild();
  } else {
    for (Watch& watch : watches_) report(watch);
  }
  if (!poll_.is_waiting()) poll();
}

// For all that events cannot cover, and to notice a client that has left.
void LiveProject::poll() {
  poll_.start(poll_interval_,
              [this] { settle_.is_waiting() ? poll() : follow_changes(Occasion::Poll); });
}

void LiveProject::rebuild() {
  for (Watch& watch : watches_) {
    if (!watch.session->is_open()) continue;
    Session& session = *watch.session;
    // A standing note is said only once. If that was in the report which this one is about to
    // replace, the client will never get it, so it must be said again.
    if (session.is_holding() && session.is_behind()) session.watch.said.clear();
    watch.failed = !session.attempt([&] { return perform(bench_, session); });
    session.hold();
    report(watch);
    tidy_later();
  }
  watch_files_later();
  retry_later();
}

// Building never waits, but its report may: for a client that has stopped reading, and for git to
// finish a checkout, half of which is bound to have errors. Each poll tries again.
void LiveProject::report(Watch& watch) {
  if (!watch.session->is_holding() || watch.session->is_behind()) return;
  if (watch.failed && bench_.repositories.git_was_at_work(caught_up_at_)) return;
  watch.session->flush();
}

// Gives files the watches of their own that the build has put off. It adds a few at a time, so that
// a command or a save that comes meanwhile goes first.
void LiveProject::watch_files_later() {
  disk::Watcher* watcher = bench_.watcher.get();
  if (watcher == nullptr || !watcher->has_waiting_files()) return;
  if (std::exchange(will_watch_files_, true)) return;
  loop_.post([this, watcher] {
    will_watch_files_ = false;
    if (sessions_ > watches_.size()) return;  // that command starts this again
    watcher->watch_waiting_files();
    watch_files_later();
  });
}

// No event tells that a disk has room again, or that the game's folder is back.
void LiveProject::retry_later() {
  const auto is_stuck = [](const Watch& watch) { return watch.session->watch.stuck; };
  if (std::ranges::none_of(watches_, is_stuck)) return retry_.cancel();
  retry_.start(kRetryInterval, [this] {
    if (settle_.is_waiting()) return retry_later();
    bench_.graph.retry();
    catch_up(Occasion::Poll);
    rebuild();
  });
}

void LiveProject::tidy_later() {
  if (tidy_.is_waiting()) return;
  tidy_.start(kTidyDelay, [this] {
    if (watches_.empty()) catch_up(Occasion::Poll);
    bench_.shared.cache.trim(kSpareBytes);
    system::release_free_memory();
  });
}

}  // namespace wowlua::server
