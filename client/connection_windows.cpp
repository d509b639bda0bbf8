#include <cstdio>
#include <random>

#include "connection.h"
#include "native_windows.h"

namespace wowlua::client {
namespace {

using namespace system::windows;

Owned open_pipe(const std::string& name, DWORD flags) {
  // Whoever is at the other end may learn who we are, but not act as us.
  return own(CreateFileA(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING,
                         flags | SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION, nullptr));
}

// A terminal or an editor ends its whole job when it closes, and other clients may still need the
// daemon. Not every job lets a process go.
DWORD leave_job() {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION job{};
  QueryInformationJobObject(nullptr, JobObjectExtendedLimitInformation, &job, sizeof job, nullptr);
  const bool allowed = (job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_BREAKAWAY_OK) != 0;
  return allowed ? CREATE_BREAKAWAY_FROM_JOB : 0;
}

}  // namespace

std::unique_ptr<Connection> Connection::open(const std::string& endpoint) {
  constexpr DWORD kBusyMs = 1000;
  for (;; WaitNamedPipeA(endpoint.c_str(), kBusyMs)) {
    if (Owned pipe = open_pipe(endpoint, 0)) {
      return std::make_unique<Connection>(release(std::move(pipe)));
    }
    if (GetLastError() != ERROR_PIPE_BUSY) return nullptr;
  }
}

bool Connection::start_daemon(const std::string& home) {
  Pipe errors;
  const Owned daemon = spawn({.arguments = {daemon_program(), home, "daemon"},
                              .errors = errors.write.get(),
                              .flags = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP | leave_job()});
  errors.write.reset();
  const std::string complaint = read_some(errors.read.get());
  std::fputs(complaint.c_str(), stderr);
  const DWORD status = wait_for_exit(daemon.get(), 0);
  return complaint.empty() && (status == 0 || status == STILL_ACTIVE);
}

std::unique_ptr<Connection> Connection::start_child(const std::string& home, const char* mode) {
  // Asio needs overlapped reads, and only a pipe with a name has them.
  const std::string name = system::endpoint(home, std::to_string(std::random_device()()));
  Owned ours = create_pipe(name, FILE_FLAG_FIRST_PIPE_INSTANCE);
  const Owned theirs = open_pipe(name, FILE_FLAG_OVERLAPPED);
  if (!theirs) throw std::system_error(last_error(), name);
  Owned child = spawn({.arguments = {daemon_program(), home, mode},
                       .input = theirs.get(),
                       .errors = GetStdHandle(STD_ERROR_HANDLE)});
  return std::make_unique<Connection>(release(std::move(ours)), release(std::move(child)));
}

Connection::~Connection() {
  CloseHandle(handle_of(stream_));
  if (const Owned child = own(handle_of(child_))) wait_for_exit(child.get());
}

void Connection::send(std::string_view bytes) const {
  DWORD sent = 0;
  WriteFile(handle_of(stream_), bytes.data(), static_cast<DWORD>(bytes.size()), &sent, nullptr);
}

std::string Connection::receive() const { return read_some(handle_of(stream_)); }

}  // namespace wowlua::client
