#pragma once

#include <string>

namespace wowlua {

// Keeps what one command replaces in one addon's folder, in a new folder under `root`.
class Backups {
 public:
  Backups(std::string root, std::string_view addon) : root_(std::move(root)), addon_(addon) {}

  // Each gives where it now is. `path` is the place of `original` in the addon's folder.
  std::string copy(const std::string& original, std::string_view path);
  std::string move(const std::string& original, std::string_view path);

 private:
  std::string place_for(std::string_view path);

  std::string root_;
  std::string addon_;
  std::string folder_;
};

}  // namespace wowlua
