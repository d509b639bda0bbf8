#include "server/live_project.h"

#include <algorithm>
#include <array>

#include "system/process.h"

namespace wowlua {
namespace {

using namespace std::chrono_literals;

// A save is built at once. These are for when the rest of a change is probably on its way: a file
// that an editor has moved aside, or has opened and not yet filled.
constexpr auto kUnsettledWait = 25ms;
constexpr auto kWritingWait = 300ms;
constexpr auto kPollInterval = 200ms;
constexpr auto kRetryInterval = 1000ms;
constexpr int kRestPerSweep = 3;
constexpr auto kTidyDelay = 1000ms;
constexpr size_t kSpareBytes = size_t{16} << 20;  // of results that no live build uses

struct Command {
  std::string_view name;
  bool (*run)(Workbench&, Session&);  // null for those that build
};

constexpr std::array<Command, 10> kCommands = {{{"build", nullptr},
                                                {"install", nullptr},
                                                {"dev", nullptr},
                                                {"package", nullptr},
                                                {"update", run_update},
                                                {"uninstall", run_uninstall},
                                                {"clean", run_clean},
                                                {"toc", run_toc},
                                                {"init", run_init},
                                                {"trace", run_trace}}};

auto find_command(std::string_view name) {
  return std::ranges::find_if(kCommands, [&](const Command& each) { return each.name == name; });
}

}  // namespace

LiveProject::LiveProject(const std::string& root, Shared& shared, bool watching)
    : bench_(root, shared, watching), settle_(loop_), poll_(loop_), retry_(loop_), tidy_(loop_) {
  if (watching && bench_.watcher()->descriptor() >= 0) {
    loop_.on_readable(bench_.watcher()->descriptor(), [this] { on_events(); });
  }
}

LiveProject::~LiveProject() { loop_.finish(); }

bool LiveProject::knows(std::string_view command) {
  return find_command(command) != kCommands.end();
}

void LiveProject::submit(std::shared_ptr<Session> session) {
  ++sessions_;
  loop_.post([this, session = std::move(session)] { run(session); });
}

void LiveProject::dismiss_watchers() {
  loop_.post([this] {
    for (const Watch& watch : std::exchange(watches_, {})) {
      watch.session->status("Stopped", "watching, as the daemon was told to stop");
      watch.session->finish(protocol::kSuccess);
    }
  });
}

void LiveProject::run(const std::shared_ptr<Session>& session) {
  const protocol::Request& request = session->request();
  const bool doubted = bench_.retry();
  const bool changed = bench_.catch_up() || doubted;
  bench_.serve(*session);
  const auto command = find_command(request.command)->run;
  WatchState state;
  const uint32_t exit = command != nullptr
                            ? session->attempt([&] { return command(bench_, *session); })
                            : run_build(bench_, *session, state);
  // An author can mend the sources while we watch, but not the command line.
  if (command == nullptr && request.watch && !state.hopeless) {
    session->status("Watching", bench_.root() + " (Ctrl-C stops)");
    session->flush();
    watches_.push_back({session, std::move(state)});
    follow_changes();
    retry_later();
  } else {
    --sessions_;
    session->finish(exit);
  }
  if (changed) rebuild();
  tidy_later();
}

void LiveProject::on_events() {
  bench_.watcher()->drain();
  if (!watches_.empty()) {
    using enum Monitor::Urgency;
    const Monitor::Urgency urgency = bench_.urgency();
    if (urgency == Saved) {
      follow_changes();
    } else if (urgency != None && std::exchange(waiting_for_, urgency) != urgency) {
      settle_.start(urgency == Writing ? kWritingWait : kUnsettledWait,
                    [this] { follow_changes(); });
    }
  } else if (bench_.urgency() != Monitor::Urgency::None) {
    // Only marks what is stale, so that a long day's events do not pile up.
    tidy_later();
  }
}

void LiveProject::follow_changes() {
  settle_.cancel();
  waiting_for_ = Monitor::Urgency::None;
  sessions_ -= watches_.remove_if([](const Watch& watch) { return !watch.session->is_open(); });
  if (watches_.empty()) return;
  const auto start = std::chrono::steady_clock::now();
  const bool changed = bench_.catch_up();
  // Sweeping a large project on a slow drive must not take up a core.
  poll_interval_ =
      std::max(kPollInterval, std::chrono::ceil<std::chrono::milliseconds>(
                                  kRestPerSweep * (std::chrono::steady_clock::now() - start)));
  if (changed) rebuild();
  if (!poll_.is_waiting()) poll();
}

// For all that events cannot cover, and to notice a client that has left.
void LiveProject::poll() {
  poll_.start(poll_interval_, [this] { settle_.is_waiting() ? poll() : follow_changes(); });
}

void LiveProject::rebuild() {
  for (Watch& watch : watches_) {
    if (!watch.session->is_open()) continue;
    bench_.serve(*watch.session);
    run_build(bench_, *watch.session, watch.state);
    watch.session->flush();
    tidy_later();
  }
  retry_later();
}

// No event tells that a disk has room again, or that the game's folder is back.
void LiveProject::retry_later() {
  const auto is_stuck = [](const Watch& watch) { return watch.state.stuck; };
  if (std::ranges::none_of(watches_, is_stuck)) return retry_.cancel();
  retry_.start(kRetryInterval, [this] {
    if (settle_.is_waiting()) return retry_later();
    bench_.retry();
    bench_.catch_up();
    rebuild();
  });
}

void LiveProject::tidy_later() {
  if (tidy_.is_waiting()) return;
  tidy_.start(kTidyDelay, [this] {
    if (watches_.empty()) bench_.catch_up();
    bench_.shared().cache.trim(kSpareBytes);
    release_free_memory();
  });
}

}  // namespace wowlua
