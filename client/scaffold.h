#pragma once

#include <string>
#include <utility>
#include <vector>

namespace wowlua {

struct NewPackage {
  std::string path;
  std::string kind = "addon";
  std::string name;  // empty: the folder's
  std::vector<std::string> flavors;
  std::string ci;
  bool no_git = false;
};

// `wowlua new`. It compiles nothing, so it needs no daemon. Gives a line for the user, or throws
// std::runtime_error.
std::string create_package(const NewPackage& package);

}  // namespace wowlua
