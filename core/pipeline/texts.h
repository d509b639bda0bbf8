#pragma once

#include "pipeline/per_flavor.h"
#include "pipeline/stage.h"

namespace wowlua {

struct PreparedText {
  PerFlavor<std::string> text;  // has every flavor of the project; all on the source's own lines
  Diagnostics diagnostics;      // without the file's name
};

// The text of a Lua, XML or `.wowlua` file, as every later pass sees it. For use inside a node.
PreparedText prepared_text(const Stage& stage, const std::string& path);
// Covers its bytes and the values of its keywords, but for the time.
Hash source_identity(const Stage& stage, const std::string& path);

}  // namespace wowlua
