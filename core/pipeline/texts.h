#pragma once

#include "pipeline/per_flavor.h"
#include "pipeline/stage.h"

namespace wowlua::pipeline {

struct PreparedText {
  PerFlavor<std::string> text;  // for every flavor of the project; no line has moved
  Diagnostics diagnostics;      // without the file's name
};

// The text of a Lua, XML or `.wowlua` file, with the packager's keywords applied. For use inside a
// node.
PreparedText prepared_text(const Stage& stage, const std::string& path);
// What a source adds to the build id: its bytes, and the values of its keywords other than times.
Hash source_identity(const Stage& stage, const std::string& path);

}  // namespace wowlua::pipeline
