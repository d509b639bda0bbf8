#pragma once

#include <optional>
#include <string>
#include <vector>

#include "toc/toc_file.h"

namespace wowlua::toc {

struct FlavorToc {
  FlavorId id = 0;
  size_t toc = 0;  // index in RootTocs::files
  std::vector<uint32_t> interfaces;
};

// An existing addon's TOC files, and which of them each flavor's clients read. A client picks one
// TOC by its suffix, and a build must give each flavor the lines of the TOC that its client would
// have picked from the sources.
struct RootTocs {
  std::string name;
  std::vector<TocFile> files;
  std::vector<FlavorToc> flavors;  // in the table's order; never empty
  std::string fallback;            // a plain TOC that fits no flavor, if there is one
};

// Throws Failure if the root is no addon.
RootTocs read_root_tocs(Snapshot& snapshot, const std::string& folder_name,
                        const std::string& package_as, Diagnostics& diagnostics);

std::vector<DirEntry> list_tocs(Snapshot& snapshot, const std::string& folder);
// The name that the root's TOCs give their addon; empty if there are none.
std::string infer_name(Snapshot& snapshot, const std::string& folder_name,
                       const std::string& package_as);
// The first-level folders that have a TOC.
std::vector<std::string> addon_folders(Snapshot& snapshot);
// The TOC that a flavor's client would read, if the root's TOCs are those of one library.
std::optional<std::string> library_toc(Snapshot& snapshot, FlavorId flavor);

// By any of the packager's names for a game, or of ours.
std::optional<FlavorId> packager_game(std::string_view name);
// Whether the key is `Interface` or the packager's `Interface-<Game>`.
bool is_interface_key(std::string_view key);

}  // namespace wowlua::toc
