#pragma once

#include <optional>

#include "packager/keywords.h"
#include "toc/toc_file.h"

// What the packager's keywords mean in one build.
namespace wowlua::packager {

// What decides the packager's keywords, besides the flavor and version control.
struct KeywordRules {
  bool enabled = false;
  bool release = false;  // values are filled in
  bool debug = false;
  bool nolib = false;
  bool packager = false;       // tags alone say what kind of release it is
  bool released_tocs = false;  // TOC blocks are as in a release, whatever `debug` is
  std::string version;         // empty if it is version control's to say
  std::string localization;
  std::vector<std::string> foreign;  // folders that come from another repository

  bool operator==(const KeywordRules&) const = default;
};

// Empty if the keyword has no value here. The `build-…` values have none: they are the build
// time's.
std::string keyword_value(Snapshot& snapshot, const KeywordRules& rules, std::string_view name,
                          const std::string& path = "");
// `name` is `date`, `date-iso`, `date-integer` or `timestamp`.
std::string time_value(std::string_view name, int64_t seconds);

// `alpha`, `beta` or `release`.
std::string release_type(Snapshot& snapshot, const KeywordRules& rules);

// Whether the blocks of a switch are kept in the file at `path`. Switches that name a game are left
// to add_flavor_changes().
bool is_switch_on(Snapshot& snapshot, const KeywordRules& rules, std::string_view name,
                  const std::string& path);

// For the file at `path`, less what depends on the flavor or the time. Notes what has no value.
KeywordChanges keyword_changes(Snapshot& snapshot, const KeywordRules& rules, const KeywordUse& use,
                               const std::string& path, Diagnostics& diagnostics);
// The file of `compat.localization` that has the phrases of `locale`, if there is one.
std::optional<std::string> find_phrases(Snapshot& snapshot, const KeywordRules& rules,
                                        const std::string& locale);
void add_flavor_changes(const KeywordUse& use, FlavorId flavor, KeywordChanges& changes);

// The text of a TOC, or of a value that goes into one, as a flavor reads it.
std::string toc_keywords(Snapshot& snapshot, const KeywordRules& rules, std::string_view text,
                         const std::string& path, FlavorId flavor, Diagnostics& diagnostics);

// As one flavor of a build reads it, with the packager's keywords applied.
toc::TocFile with_keywords(Snapshot& snapshot, const KeywordRules& rules, const toc::TocFile& toc,
                           FlavorId flavor, Diagnostics& diagnostics);

}  // namespace wowlua::packager
