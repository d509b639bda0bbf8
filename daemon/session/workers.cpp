#include "session/workers.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

namespace wowlua::session {
namespace {

using LoopClock = std::chrono::steady_clock;

constexpr size_t kMostJobs = 8;
constexpr size_t kWorthThreads = 16;  // items of quick work
constexpr auto kFirstProgress = std::chrono::milliseconds(300);
constexpr auto kNextProgress = std::chrono::milliseconds(80);

// The state of one loop. It is shared, since a pool thread may get to it only after the loop has
// returned; it then finds no item left, and does not touch `work`.
struct Batch {
  const std::function<void(size_t)>& work;
  const size_t count;
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::condition_variable finished;
  size_t done = 0;
  size_t failed_at = 0;
  std::exception_ptr failure;

  void help() {
    size_t mine = 0;
    for (size_t index = next++; index < count; index = next++, ++mine) {
      try {
        work(index);
      } catch (...) {
        const std::lock_guard lock(mutex);
        if (failure && failed_at < index) continue;
        failed_at = index;
        failure = std::current_exception();
      }
    }
    const std::lock_guard lock(mutex);
    done += mine;
    if (done == count) finished.notify_one();
  }
};

}  // namespace

struct Workers::State {
  size_t threads;
  boost::asio::thread_pool pool{std::max<size_t>(threads, 2) - 1};
};

Workers::Workers(size_t threads) : state_(new State{threads}) {}

Workers::~Workers() = default;

void Workers::for_each(size_t jobs, size_t count, const std::function<void(size_t)>& work) {
  const std::shared_ptr<Batch> batch(new Batch{work, count});
  const size_t threads = std::min({jobs == 0 ? kMostJobs : jobs, state_->threads, count});
  for (size_t i = 1; i < threads; ++i) boost::asio::post(state_->pool, [batch] { batch->help(); });
  batch->help();
  std::unique_lock lock(batch->mutex);
  batch->finished.wait(lock, [&] { return batch->done == count; });
  // Taken out, so that a pool thread that outlives this call is not the one to free it.
  if (batch->failure) std::rethrow_exception(std::exchange(batch->failure, nullptr));
}

ForEach Workers::loop_for(const Session& session) {
  const auto due =
      std::make_shared<std::atomic<LoopClock::time_point>>(LoopClock::now() + kFirstProgress);
  return [this, &session, due](std::string_view what, size_t count, const auto& work) {
    const size_t jobs = what.empty() && count < kWorthThreads ? 1 : session.request().jobs;
    if (!session.request().progress || count < kWorthThreads) {
      return for_each(jobs, count, work);
    }
    for_each(jobs, count, [&](size_t index) {
      LoopClock::time_point next = *due;
      if (LoopClock::now() > next &&
          due->compare_exchange_strong(next, LoopClock::now() + kNextProgress)) {
        session.progress({what.empty() ? "writing" : std::string(what), index, count});
      }
      work(index);
    });
  };
}

}  // namespace wowlua::session
