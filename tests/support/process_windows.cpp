#include <chrono>
#include <utility>

#include "native_windows.h"
#include "tests/support/process.h"

namespace wowlua::test {

using namespace system::windows;

struct Process::State {
  Pipe out;
  Pipe err;
  Owned process;
};

void Process::start(const Launch& launch) {
  state_ = std::make_shared<State>();
  const Pipe in;
  DWORD written = 0;
  WriteFile(in.write.get(), launch.input.data(), static_cast<DWORD>(launch.input.size()), &written,
            nullptr);
  state_->process = spawn({.arguments = launch.arguments,
                           .directory = launch.directory,
                           .environment = launch.environment,
                           .input = in.read.get(),
                           .output = state_->out.write.get(),
                           .errors = state_->err.write.get()});
  id_ = static_cast<int>(GetProcessId(state_->process.get()));
}

Process::~Process() {
  TerminateProcess(state_->process.get(), 1);
  wait_for_exit(state_->process.get());
  state_->err.take(result_.err);
  count_lost_daemon();
}

bool Process::pump(int timeout_ms) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(timeout_ms);
  for (bool ended = false;;) {
    // A summary comes after its diagnostics, so these are taken after it.
    const size_t taken = state_->out.take(result_.out);
    if (state_->err.take(result_.err) + taken > 0) return true;
    if (ended || std::chrono::steady_clock::now() > end) return false;
    ended = WaitForSingleObject(state_->process.get(), 5) != WAIT_TIMEOUT;
  }
}

Finished Process::wait() {
  while (pump(kHungMs)) {
  }
  TerminateProcess(state_->process.get(), 1);
  result_.exit = static_cast<int>(wait_for_exit(state_->process.get()));
  return result_;
}

void kill_process(int id) {
  ++daemon_deaths.intended;
  const Owned process(OpenProcess(PROCESS_TERMINATE | SYNCHRONIZE, FALSE, static_cast<DWORD>(id)));
  TerminateProcess(process.get(), 1);
  WaitForSingleObject(process.get(), INFINITE);
}

}  // namespace wowlua::test
