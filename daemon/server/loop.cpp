#include "server/loop.h"

#include <atomic>
#include <condition_variable>
#include <optional>
#include <thread>
#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

#include "server/transport.h"

namespace wowlua {

namespace asio = boost::asio;

struct Loop::State {
  asio::io_context io{1};
  asio::executor_work_guard<asio::io_context::executor_type> busy{io.get_executor()};
  std::thread thread{[this] { io.run(); }};
};

Loop::Loop() : state_(std::make_unique<State>()) {}

Loop::~Loop() { finish(); }

void Loop::post(Task task) { asio::post(state_->io, std::move(task)); }

void Loop::on_readable(Native source, Task task) {
  call_when_ready(state_->io, source, std::move(task));
}

void Loop::finish() {
  if (!state_->thread.joinable()) return;
  post([this] { state_->io.stop(); });
  state_->thread.join();
}

struct Loop::Timer::State {
  asio::steady_timer timer;
  uint64_t generation = 0;  // a wait that has already expired can no longer be cancelled
  bool waiting = false;
};

Loop::Timer::Timer(Loop& loop) : state_(new State{asio::steady_timer(loop.state_->io)}) {}

Loop::Timer::~Timer() = default;

void Loop::Timer::start(std::chrono::milliseconds delay, Task task) {
  state_->waiting = true;
  state_->timer.expires_after(delay);
  state_->timer.async_wait([this, generation = ++state_->generation,
                            task = std::move(task)](boost::system::error_code error) {
    if (error || generation != state_->generation) return;
    state_->waiting = false;
    task();
  });
}

void Loop::Timer::cancel() {
  ++state_->generation;
  state_->waiting = false;
}

bool Loop::Timer::is_waiting() const { return state_->waiting; }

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
  asio::thread_pool pool{std::max<size_t>(cores - 1, 1)};
};

Workers::Workers() : state_(std::make_unique<State>()) {}

Workers::~Workers() = default;

void Workers::for_each(size_t jobs, size_t count, const std::function<void(size_t)>& work) {
  const std::shared_ptr<Batch> batch(new Batch{work, count});
  const size_t threads = std::min({jobs == 0 ? kMostJobs : jobs, state_->cores, count});
  for (size_t i = 1; i < threads; ++i) asio::post(state_->pool, [batch] { batch->help(); });
  batch->help();
  std::unique_lock lock(batch->mutex);
  batch->finished.wait(lock, [&] { return batch->done == count; });
  if (batch->failure) std::rethrow_exception(batch->failure);
}

}  // namespace wowlua
