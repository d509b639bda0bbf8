#include "system/workers.h"

#include <atomic>
#include <condition_variable>
#include <thread>
#include <utility>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

namespace wowlua {
namespace {

constexpr size_t kMostJobs = 8;

// Outlives its for_each, for the helpers that only get to start after the work is done.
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
  size_t cores = std::max(1U, std::thread::hardware_concurrency());
  boost::asio::thread_pool pool{std::max<size_t>(cores - 1, 1)};
};

Workers::Workers() : state_(std::make_unique<State>()) {}

Workers::~Workers() = default;

void Workers::for_each(size_t jobs, size_t count, const std::function<void(size_t)>& work) {
  const std::shared_ptr<Batch> batch(new Batch{work, count});
  const size_t threads = std::min({jobs == 0 ? kMostJobs : jobs, state_->cores, count});
  for (size_t i = 1; i < threads; ++i) boost::asio::post(state_->pool, [batch] { batch->help(); });
  batch->help();
  std::unique_lock lock(batch->mutex);
  batch->finished.wait(lock, [&] { return batch->done == count; });
  // Taken out, so that a helper that outlives this call does not free it from its own thread.
  if (batch->failure) std::rethrow_exception(std::exchange(batch->failure, nullptr));
}

}  // namespace wowlua
