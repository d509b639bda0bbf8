#include "minify/minify.h"

namespace wowlua::minify {

void strip_comments(Tree& tree) {
  for (Comment& comment : tree.comments) comment.removed = !comment.license;
}

}  // namespace wowlua::minify
