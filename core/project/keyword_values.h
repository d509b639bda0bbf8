#pragma once

#include "project/keywords.h"
#include "project/project.h"

// What the packager's keywords mean in one build.
namespace wowlua {

// Empty if it has none here. The `build-…` values have none: they are the build time's.
std::string keyword_value(Snapshot& snapshot, const KeywordRules& rules, std::string_view name,
                          const std::string& path = "");
// `name` is `date`, `date-iso`, `date-integer` or `timestamp`.
std::string time_value(std::string_view name, int64_t seconds);

// `alpha`, `beta` or `release`.
std::string release_type(Snapshot& snapshot, const KeywordRules& rules);

// In the file at `path`. Those that name a game are on.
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

}  // namespace wowlua
