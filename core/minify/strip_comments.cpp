#include "minify/minify.h"

namespace wowlua {

void strip_comments(Tree& tree) {
  for (Comment& comment : tree.comments) comment.removed = !comment.license;
}

}  // namespace wowlua
