#include <unistd.h>

#include <algorithm>

#include "own_process.h"

namespace wowlua::system {

void close_inherited_descriptors() {
  // The limit may be in the billions.
  const int end = std::min(getdtablesize(), 4096);
  for (int descriptor = STDERR_FILENO + 1; descriptor < end; ++descriptor) close(descriptor);
}

// POSIX has no way to do either, so the system's allocator decides.
void tune_memory() {}

void release_free_memory() {}

}  // namespace wowlua::system
