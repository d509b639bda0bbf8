#pragma once

#include <condition_variable>
#include <mutex>
#include <vector>

#include "native_windows.h"

namespace wowlua::disk {

// Collects what ReadDirectoryChangesW reports of one folder and all below it. It does so on the
// system's threads, so that the kernel's buffer does not overflow during a long build.
class ChangeReader {
 public:
  struct Change {
    DWORD action;
    std::string path;  // from the folder
  };
  struct Changes {
    std::vector<Change> list;
    bool lost = false;  // anything may have changed
  };

  // Sets the event `signal` whenever there is something to take.
  ChangeReader(const std::string& folder, HANDLE signal);
  ChangeReader(const ChangeReader&) = delete;
  ~ChangeReader();

  // Where the folder is now, as it may be renamed. Empty if it is not being read.
  std::string place();
  // All that happened before this call.
  Changes take();

 private:
  struct Request : OVERLAPPED {
    ChangeReader* reader;
  };

  static void CALLBACK on_completion(DWORD status, DWORD size, OVERLAPPED* request);
  void complete(DWORD status, DWORD size);
  void ask();
  void interrupt(std::unique_lock<std::mutex>& lock);

  HANDLE signal_;
  std::mutex mutex_;
  std::condition_variable completed_;
  system::windows::Owned folder_;  // while it is open, a request is under way
  Request request_{};
  std::vector<DWORD> buffer_;
  uint64_t completions_ = 0;
  bool last_was_empty_ = false;
  bool closing_ = false;
  Changes changes_;
};

}  // namespace wowlua::disk
