#include <malloc.h>

#include <cstdio>

#include "native_windows.h"
#include "own_process.h"

namespace wowlua::system {

int64_t process_id() { return GetCurrentProcessId(); }

void prepare_process() {
  // With nobody to see it, a dialog about an empty drive or a crash would wait for ever.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  // A folder cannot be renamed or deleted while a process is in it.
  std::wstring system(MAX_PATH, L'\0');
  GetSystemDirectoryW(system.data(), MAX_PATH);
  SetCurrentDirectoryW(system.c_str());
}

void detach() { std::freopen("NUL", "w", stderr); }

void tune_memory() {}

void release_free_memory() { _heapmin(); }

}  // namespace wowlua::system
