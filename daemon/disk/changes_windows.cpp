#include "disk/changes_windows.h"

#include <cstring>
#include <utility>

namespace wowlua::disk {
namespace {

constexpr DWORD kBufferBytes = 1 << 16;
constexpr size_t kNameOffset = offsetof(FILE_NOTIFY_INFORMATION, FileName);
constexpr size_t kMostChanges = 1 << 16;
constexpr DWORD kFilter = FILE_NOTIFY_CHANGE_FILE_NAME | FILE_NOTIFY_CHANGE_DIR_NAME |
                          FILE_NOTIFY_CHANGE_SIZE | FILE_NOTIFY_CHANGE_LAST_WRITE |
                          FILE_NOTIFY_CHANGE_ATTRIBUTES | FILE_NOTIFY_CHANGE_SECURITY;
// The callback gets it as either kind of code, depending on the version of Windows.
constexpr DWORD kStatusCancelled = 0xC0000120;

}  // namespace

ChangeReader::ChangeReader(const std::string& folder, HANDLE signal)
    : signal_(signal),
      folder_(system::windows::open_shared(folder, FILE_LIST_DIRECTORY, FILE_FLAG_OVERLAPPED)),
      buffer_(kBufferBytes / sizeof(DWORD)) {
  const std::lock_guard lock(mutex_);
  if (folder_ && BindIoCompletionCallback(folder_.get(), on_completion, 0) != 0) {
    ask();
  } else {
    folder_.reset();
  }
}

ChangeReader::~ChangeReader() {
  std::unique_lock lock(mutex_);
  closing_ = true;
  if (folder_) interrupt(lock);
}

std::string ChangeReader::place() {
  const std::lock_guard lock(mutex_);
  return folder_ ? system::windows::final_path(folder_.get()) : "";
}

// This is the barrier. The file system reports a change before the call that made it returns, so a
// request that is still there to be cancelled proves that nothing is waiting. If it has completed
// instead, the one after it brings all that had piled up behind it.
ChangeReader::Changes ChangeReader::take() {
  std::unique_lock lock(mutex_);
  if (folder_) interrupt(lock);
  if (folder_ && !last_was_empty_) interrupt(lock);
  changes_.lost = changes_.lost || !folder_;
  return std::exchange(changes_, {});
}

void ChangeReader::interrupt(std::unique_lock<std::mutex>& lock) {
  CancelIoEx(folder_.get(), &request_);
  completed_.wait(lock, [this, before = completions_] { return completions_ != before; });
}

void ChangeReader::ask() {
  request_ = {{}, this};
  if (ReadDirectoryChangesW(folder_.get(), buffer_.data(), kBufferBytes, TRUE, kFilter, nullptr,
                            &request_, nullptr) == 0) {
    folder_.reset();
  }
}

void ChangeReader::on_completion(DWORD status, DWORD size, OVERLAPPED* request) {
  static_cast<Request*>(request)->reader->complete(status, size);
}

void ChangeReader::complete(DWORD status, DWORD size) {
  const std::lock_guard lock(mutex_);
  last_was_empty_ = status == ERROR_OPERATION_ABORTED || status == kStatusCancelled;
  if (status == 0 && size != 0 && changes_.list.size() < kMostChanges) {
    for (size_t offset = 0, step = 1; step != 0; offset += step) {
      // Wine does not align the entries.
      const char* start = reinterpret_cast<const char*>(buffer_.data()) + offset;
      FILE_NOTIFY_INFORMATION entry{};
      std::memcpy(&entry, start, kNameOffset);
      std::wstring name(entry.FileNameLength / sizeof(wchar_t), L'\0');
      std::memcpy(name.data(), start + kNameOffset, entry.FileNameLength);
      changes_.list.push_back({entry.Action, system::windows::our_path(name)});
      step = entry.NextEntryOffset;
    }
  } else if (!last_was_empty_) {
    changes_.lost = true;
  }
  // A folder that has been deleted keeps its name until the last handle to it is closed.
  if (closing_ || (status != 0 && !last_was_empty_)) {
    folder_.reset();
  } else {
    ask();
  }
  if (!last_was_empty_) SetEvent(signal_);
  ++completions_;
  completed_.notify_all();
}

}  // namespace wowlua::disk
