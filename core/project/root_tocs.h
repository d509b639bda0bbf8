#pragma once

#include <string>
#include <vector>

#include "project/toc_file.h"

namespace wowlua {

struct FlavorToc {
  FlavorId id = 0;
  size_t toc = 0;  // index in RootTocs::files
  std::vector<uint32_t> interfaces;
};

// An existing addon's TOC files, and which of them each flavor's clients read.
struct RootTocs {
  std::string name;
  std::vector<TocFile> files;
  std::vector<FlavorToc> flavors;  // in the table's order; never empty
  std::string fallback;
};

// Throws Failure if the root is no addon.
RootTocs read_root_tocs(Snapshot& snapshot, const std::string& folder_name,
                        const std::string& package_as, Diagnostics& diagnostics);

// Whether the key is `Interface` or the packager's `Interface-<Game>`.
bool is_interface_key(std::string_view key);

}  // namespace wowlua
