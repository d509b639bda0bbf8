#pragma once

#include <vector>

#include "syntax/tree.h"

namespace wowlua::minify {

using namespace syntax;

// All identifiers, shortest first, less `self`, `arg` and those marked in `taken` (by name).
class ShortNames {
 public:
  ShortNames(Tree& tree, std::vector<bool> taken) : tree_(tree), taken_(std::move(taken)) {}

  NameId operator[](size_t index);

 private:
  Tree& tree_;
  std::vector<bool> taken_;
  std::vector<NameId> names_;
  size_t tried_ = 0;
};

}  // namespace wowlua::minify
