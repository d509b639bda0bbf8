#include "server/loop.h"

#include <thread>
#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "server/transport.h"

namespace wowlua::server {

namespace asio = boost::asio;

struct Loop::State {
  asio::io_context io{1};
  asio::executor_work_guard<asio::io_context::executor_type> busy{io.get_executor()};
  std::thread thread{[this] { io.run(); }};
};

Loop::Loop() : state_(std::make_unique<State>()) {}

Loop::~Loop() { finish(); }

void Loop::post(Task task) { asio::post(state_->io, std::move(task)); }

void Loop::on_readable(system::Native source, Task task) {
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

}  // namespace wowlua::server
