#pragma once

#include <cstdint>

// The daemon's own process.
namespace wowlua::system {

int64_t process_id();
// Makes new files private, closes what the starting program left open, and keeps a client's broken
// pipe from ending the process.
void prepare_process();
// Goes on in the background. The starter sees this process exit, or on Windows close its standard
// error, and so knows that it is ready.
void detach();

void close_inherited_descriptors();  // POSIX only
// Has the allocator keep freed memory for the next file, until release_free_memory().
void tune_memory();
void release_free_memory();

}  // namespace wowlua::system
