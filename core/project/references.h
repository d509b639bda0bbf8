#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "project/project.h"
#include "toc/conditions.h"

// Where TOC lines and XML references lead. A build, `init` and a workspace all decide it here.
namespace wowlua::project {

// The path that the client makes of a reference that stands in `folder` of the addon `name`. It
// starts with `../` if it is in another addon.
std::string path_in_addon(std::string_view name, std::string_view folder, std::string_view written);

// The paths in the project that a reference may stand for; the first that has a file is the one.
// `xml` is the file that holds it, or empty for a TOC line. One that leads into another addon gives
// that path alone.
std::vector<std::string> reference_paths(const Project& project, std::string_view written,
                                         std::string_view xml);

// How a walk looks at an addon's tree.
struct ReferenceSource {
  std::function<std::optional<std::string>(const std::string&)> find;      // as Snapshot::find()
  std::function<std::vector<std::string>(const std::string&)> references;  // of an XML file
};

struct ReachedFiles {
  std::set<std::string> own;
  std::set<std::string> outside;  // `../Other/File.lua`, with its variables
};

// Adds all that `entries` reach for one flavor, through XML too.
void walk_references(const Project& project, const ReferenceSource& source,
                     const std::vector<LoadEntry>& entries, FlavorId flavor, ReachedFiles& reached);

// The `file` attributes of an XML file, with those that a packager block may switch on.
std::vector<std::string> possible_references(Snapshot& snapshot, const std::string& path);

}  // namespace wowlua::project
