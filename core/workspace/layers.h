#pragma once

#include <string>
#include <vector>

// An addon's tree is a stack of folders from the project and from its libraries' repositories. No
// file is ever moved: a path is looked up in each layer that covers it, the first one first.
namespace wowlua::workspace {

// One folder of that stack.
struct Layer {
  std::string at;      // where it appears
  std::string base;    // the absolute folder of a library's tree; empty for the project's
  std::string folder;  // in that tree
  std::vector<std::string> holes;  // folders of that tree that are elsewhere
  std::string origin;              // where it was before any move
  bool library = false;

  // The path in its tree; false if the layer does not cover `path`.
  bool locate(std::string_view path, std::string& real) const;
  bool hides(std::string_view real) const;
};

using Layers = std::vector<Layer>;

// The globs that say in an addon's tree what `patterns` say of the folder `prefix`, which appears
// there at `at`.
std::vector<std::string> move_patterns(const std::vector<std::string>& patterns,
                                       const std::string& prefix, const std::string& at);

}  // namespace wowlua::workspace
