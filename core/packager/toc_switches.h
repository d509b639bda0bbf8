#pragma once

#include "packager/keyword_values.h"
#include "toc/directives.h"
#include "toc/toc_file.h"

// A manifest has no `#@debug@` blocks. It says the same of each line with a condition of our own,
// such as `[LoadIf debug]` or `[LoadIf non-alpha]`, which never reaches a TOC.
namespace wowlua::packager {

// As one flavor reads it, with the blocks of `switches` turned into such conditions. Those of the
// other switches are as in a release with libraries, and values stay keywords.
toc::TocFile with_switch_conditions(const toc::TocFile& toc, FlavorId flavor,
                                    const std::vector<std::string>& switches);

// Takes those conditions out of a line. False if one of them does not hold.
bool decide_switches(Snapshot& snapshot, const KeywordRules& rules, std::string& line,
                     const Place& place);
// The same for each of them, of which those stay that hold.
void decide_switches(Snapshot& snapshot, const KeywordRules& rules,
                     std::vector<toc::TocField>& fields, const Place& place);
bool is_only_for_debug(std::string_view line);

}  // namespace wowlua::packager
