#pragma once

#include <optional>
#include <string_view>

#include "support/diagnostic.h"

namespace wowlua::syntax {

// W5005, if expat refuses the text. `read_xml` forgives more than that parser does.
std::optional<Diagnostic> check_strict_xml(std::string_view bytes);

}  // namespace wowlua::syntax
