#include "child.h"
#include "native_windows.h"

namespace wowlua {

using namespace windows;

ChildResult run_child(const ChildCommand& command) try {
  constexpr DWORD kPollMs = 5;
  Pipe out;
  Pipe err;
  const Owned job(CreateJobObjectW(nullptr, nullptr));
  const Owned child = spawn({.arguments = command.arguments,
                             .directory = command.directory,
                             .environment = command.environment,
                             .output = out.write.get(),
                             .errors = err.write.get(),
                             .job = job.get(),
                             .flags = CREATE_NO_WINDOW});
  // Its end is what counts: a shared ssh connection holds the pipes long after git has gone.
  ChildResult result;
  for (bool ended = false;;) {
    if (command.is_wanted && !command.is_wanted()) TerminateJobObject(job.get(), 1);
    const size_t taken = out.take(result.out) + err.take(result.err);
    if (taken > 0) continue;
    if (ended) break;
    ended = WaitForSingleObject(child.get(), kPollMs) != WAIT_TIMEOUT;
  }
  result.ok = wait_for_exit(child.get()) == 0;
  return result;
} catch (const std::system_error& failure) {
  return {.err = failure.what()};
}

}  // namespace wowlua
