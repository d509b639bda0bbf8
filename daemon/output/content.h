#pragma once

#include "pipeline/image.h"

namespace wowlua {

// Makes a new file. Gives the hash of what it wrote, which for a copy may be newer than the
// build's.
Hash write_content(const std::string& path, const Content& content, const std::string& source_root,
                   uint32_t umask);

}  // namespace wowlua
