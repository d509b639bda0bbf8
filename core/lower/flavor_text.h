#pragma once

#include "lower/analysis.h"

// `flavor` only ever holds a flavor's id, while authors also write its aliases. These keep
// `flavor == "classic"` and `sizes[flavor]` from silently never matching.
namespace wowlua::lower {

// Whether an expression is the flavor. A local counts as the value that it was declared with; with
// `surely`, only if nothing assigns it.
bool is_flavor(const Analysis& analysis, NodeId id, bool surely);

// For an `==` or `~=` with the flavor on one side: replaces constant text on the other by the id
// that it names, or has the runtime do so if the text is not constant.
void resolve_flavor_text(Analysis& analysis, NodeId comparison);

// For `table[flavor]`: warns of keys that are aliases. They stay, as other code may read them.
void check_flavor_keys(Analysis& analysis, NodeId index);

}  // namespace wowlua::lower
