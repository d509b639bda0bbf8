#pragma once

#include <string>

#include "output/writer_disk.h"

namespace wowlua::output {

// Keeps what one command replaces in one addon's folder, in a new folder under `root`.
class Backups {
 public:
  Backups(std::string root, std::string_view addon, WriterDisk& disk = WriterDisk::system())
      : root_(std::move(root)), addon_(addon), disk_(disk) {}

  // Each gives where it now is. `path` is the place of `original` in the addon's folder.
  std::string copy(const std::string& original, std::string_view path);
  // To another drive, nothing is deleted before the whole copy is safe, nor is what has changed
  // since it was copied. A Failure from then on names the copy.
  std::string move(const std::string& original, std::string_view path);

 private:
  std::string place_for(std::string_view path);
  void remove_copied(const std::string& original, const std::string& copy);

  std::string root_;
  std::string addon_;
  WriterDisk& disk_;
  std::string folder_;
};

}  // namespace wowlua::output
