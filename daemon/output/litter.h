#pragma once

#include <string>
#include <string_view>

#include "output/writer_disk.h"

// Finder and Explorer leave files of their own in a folder that someone has only looked at. These
// are nobody's work, so they neither make a folder someone else's nor keep it alive.
namespace wowlua::output {

bool is_litter(std::string_view name);
// Whether all below `folder` is folders, litter and temporary files.
bool is_bare(WriterDisk& disk, const std::string& folder);
// Deletes a folder that is empty but for litter, and says whether it did.
bool remove_if_only_litter(WriterDisk& disk, const std::string& folder);

}  // namespace wowlua::output
