#include <malloc.h>
#include <unistd.h>

#include "own_process.h"

namespace wowlua::system {

void close_inherited_descriptors() { closefrom(STDERR_FILENO + 1); }

void tune_memory() {
  // Page faults are a large part of a cold build, so freed memory is kept for the next file and
  // given back only when idle.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  // Beyond this much, a thread's heap grows by a system call for every page.
  mallopt(M_TOP_PAD, 32 << 20);
}

void release_free_memory() { malloc_trim(0); }

}  // namespace wowlua::system
