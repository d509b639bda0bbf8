#pragma once

#include "syntax/tree.h"

namespace wowlua {

void strip_comments(Tree& tree);

}  // namespace wowlua
