#pragma once

#include <cstdint>
#include <string>

// The daemon's own process.
namespace wowlua {

int64_t process_id();
// Private files, none of the starter's descriptors, and no death by a client's broken pipe.
void prepare_process();
// Goes on in the background. The starter sees this process exit, or on Windows close its standard
// error, and so knows that it is ready.
void detach();

void close_inherited_descriptors();  // POSIX only
void tune_memory();
void release_free_memory();

}  // namespace wowlua
