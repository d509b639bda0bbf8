#pragma once

#include "pipeline/image.h"

namespace wowlua {

// Where a file that is copied is on disk.
using SourceOf = std::function<std::string(const std::string&)>;

// Makes a new file. Gives the hash of what it wrote, which for a copy may be newer than the
// build's.
Hash write_content(const std::string& path, const Content& content, const SourceOf& source_of,
                   uint32_t umask);

}  // namespace wowlua
