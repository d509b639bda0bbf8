#include "child.h"
#include "native_windows.h"

namespace wowlua::system {

using namespace windows;

namespace {

// Whether the job's processes end when its handle closes, as it does if we are killed.
void end_with_us(HANDLE job, bool ends) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  if (ends) limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

}  // namespace

ChildResult run_child(const ChildCommand& command) try {
  constexpr DWORD kPollMs = 5;
  Pipe out;
  Pipe err;
  const Owned job(CreateJobObjectW(nullptr, nullptr));
  end_with_us(job.get(), true);
  // With no console at all, each program that git starts could open a window of its own.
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
    if (command.is_wanted && !command.is_wanted()) {
      TerminateJobObject(job.get(), 1);
      TerminateProcess(child.get(), 1);  // in case it could not join the job
      result.cancelled = true;
      break;
    }
    const size_t taken = out.take(result.out) + err.take(result.err);
    if (taken > 0) continue;
    if (ended) break;
    ended = WaitForSingleObject(child.get(), kPollMs) != WAIT_TIMEOUT;
  }
  result.ok = wait_for_exit(child.get()) == 0 && !result.cancelled;
  // What it has left running, such as a credential cache, is meant to stay.
  end_with_us(job.get(), false);
  return result;
} catch (const std::system_error& failure) {
  return {.err = failure.what()};
}

}  // namespace wowlua::system
