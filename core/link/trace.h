#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "link/map_file.h"

namespace wowlua::link {

// A build whose maps are at hand.
struct KnownBuild {
  using Read = std::function<std::optional<std::string>(const std::string& path)>;

  std::string id;
  BuildRecord record;
  Read read_map;  // a file of its maps folder
  // For a file that has no map: its named functions, if the file itself is at hand.
  std::function<std::vector<FunctionSpan>(const std::string& path)> functions;
};

struct Traced {
  std::string text;
  std::vector<std::string> unknown_builds;  // ids that were asked for and are not known
};

// Echoes an error report, adding the source position after each line that names a file of one of
// `builds` (newest first). The build is `wanted_id`, or else the one that the text names, or else
// the newest that has the file.
Traced trace(std::string_view text, const std::vector<KnownBuild>& builds,
             std::string_view wanted_id);

}  // namespace wowlua::link
